//! Key names and chords, as a US keyboard sends them.

use std::str::FromStr;

use crate::{
    failure::{Code, Failure},
    text::excerpt,
};

pub const ALT: u8 = 1;
pub const CONTROL: u8 = 2;
pub const META: u8 = 4;
pub const SHIFT: u8 = 8;

/// Each modifier's name, other names, virtual key code and bit.
const MODIFIERS: &[(&str, &[&str], u8, u8)] = &[
    ("Alt", &["Option"], 18, ALT),
    ("Control", &["Ctrl"], 17, CONTROL),
    ("Meta", &["Cmd", "Command", "Super"], 91, META),
    ("Shift", &[], 16, SHIFT),
];

const NAMED: &[(&str, &[&str], u8)] = &[
    ("Backspace", &[], 8),
    ("Tab", &[], 9),
    ("Enter", &["Return"], 13),
    ("Pause", &[], 19),
    ("CapsLock", &[], 20),
    ("Escape", &["Esc"], 27),
    ("PageUp", &[], 33),
    ("PageDown", &[], 34),
    ("End", &[], 35),
    ("Home", &[], 36),
    ("ArrowLeft", &["Left"], 37),
    ("ArrowUp", &["Up"], 38),
    ("ArrowRight", &["Right"], 39),
    ("ArrowDown", &["Down"], 40),
    ("Insert", &[], 45),
    ("Delete", &["Del"], 46),
    ("ContextMenu", &[], 93),
];

/// Each key's plain and shifted character, code and virtual key code.
const PUNCTUATION: &[(char, char, &str, u8)] = &[
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Key {
    /// As in a `KeyboardEvent`.
    pub key: String,
    pub code: String,
    pub virtual_code: u8,
    /// What it inserts.
    pub text: String,
    /// The modifier that it is, or that its character needs.
    pub modifier: u8,
}

/// Every key that inserts a character, in the form of [`PUNCTUATION`].
fn character_keys() -> impl Iterator<Item = (char, char, String, u8)> {
    let letters = (b'A'..=b'Z').map(|upper| {
        let letter = char::from(upper);
        (letter.to_ascii_lowercase(), letter, format!("Key{letter}"), upper)
    });
    let digits = (b'0'..=b'9').zip(SHIFTED_DIGITS.chars()).map(|(digit, shifted)| {
        (char::from(digit), shifted, format!("Digit{}", char::from(digit)), digit)
    });
    let others =
        PUNCTUATION.iter().map(|&(plain, shifted, code, key)| (plain, shifted, code.into(), key));
    letters.chain(digits).chain(others)
}

impl Key {
    /// The key that types a character. One that the keyboard lacks has no code.
    pub fn typing(c: char) -> Self {
        let name = match c {
            '\n' => "Enter",
            '\t' => "Tab",
            _ => "",
        };
        Self::named(name).unwrap_or_else(|| {
            let found =
                character_keys().find(|(plain, shifted, ..)| [*plain, *shifted].contains(&c));
            let (plain, _, code, virtual_code) = found.unwrap_or((c, c, String::new(), 0));
            let modifier = if c == plain { 0 } else { SHIFT };
            Self { key: c.into(), code, virtual_code, text: c.into(), modifier }
        })
    }

    fn modifier(name: &str) -> Option<Self> {
        let &(key, _, virtual_code, modifier) =
            MODIFIERS.iter().find(|m| is_called(name, m.0, m.1))?;
        Some(Self {
            key: key.into(),
            code: format!("{key}Left"),
            virtual_code,
            text: String::new(),
            modifier,
        })
    }

    fn named(name: &str) -> Option<Self> {
        let function =
            (1..=24).map(|n| (format!("F{n}"), 111 + n)).find(|(f, _)| is_called(name, f, &[]));
        let named = NAMED.iter().find(|key| is_called(name, key.0, key.1));
        let (key, virtual_code) = named.map(|key| (key.0.into(), key.2)).or(function)?;
        let text = if key == "Enter" { "\r" } else { "" }.into();
        Some(Self { code: key.clone(), key, virtual_code, text, modifier: 0 })
    }

    fn parse(name: &str) -> Option<Self> {
        let by_code = || character_keys().find(|key| is_called(name, &key.2, &[])).map(|key| key.0);
        let character = name.parse().ok().filter(|c: &char| !c.is_control()).or_else(by_code);
        character.map(Self::typing).or_else(|| Self::named(name)).or_else(|| Self::modifier(name))
    }
}

fn is_called(given: &str, name: &str, aliases: &[&str]) -> bool {
    aliases.iter().chain([&name]).any(|name| name.eq_ignore_ascii_case(given))
}

/// A key pressed while others are held.
#[derive(Clone, Debug, PartialEq)]
pub struct Chord {
    pub held: Vec<Key>,
    pub key: Key,
}

impl From<Key> for Chord {
    fn from(key: Key) -> Self {
        Self { held: Vec::new(), key }
    }
}

impl FromStr for Chord {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        let unknown = || {
            Code::Usage.because(format!(
                "{} is not a key — use a character or a name such as Enter, Tab, Escape, ArrowDown \
                 or F5, after any of Control+, Alt+, Shift+ and Meta+",
                excerpt(text)
            ))
        };
        let (mut held, mut rest) = (Vec::new(), text);
        while let Some((name, after)) = rest.split_once('+').filter(|(name, _)| !name.is_empty()) {
            let modifier = Key::modifier(name.trim()).filter(|key| !held.contains(key));
            held.push(modifier.ok_or_else(unknown)?);
            rest = after;
        }
        let mut key = Key::parse(rest).or_else(|| Key::parse(rest.trim())).ok_or_else(unknown)?;
        let modifiers = held.iter().fold(0, |all, key| all | key.modifier);
        if let Some((plain, shifted, ..)) = character_keys().find(|known| known.2 == key.code) {
            if modifiers & SHIFT != 0 {
                key = Key::typing(shifted);
            } else if modifiers != 0 && plain.is_ascii_alphabetic() {
                // People write Control+A and mean no Shift.
                key = Key::typing(plain);
            }
        }
        if modifiers & !SHIFT != 0 {
            key.text.clear();
        }
        Ok(Self { held, key })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> (Vec<String>, String, String, String) {
        let Chord { held, key } = text.parse().unwrap();
        (held.into_iter().map(|key| key.key).collect(), key.key, key.code, key.text)
    }

    #[test]
    fn chords_are_read_as_people_write_them() {
        assert_eq!(read("ctrl+A"), (vec!["Control".into()], "a".into(), "KeyA".into(), "".into()));
        assert_eq!(
            read("Shift+1"),
            (vec!["Shift".into()], "!".into(), "Digit1".into(), "!".into())
        );
        assert_eq!(read("Control++").1, "+");
        assert_eq!(read("return"), (vec![], "Enter".into(), "Enter".into(), "\r".into()));
        assert_eq!(read("Space").3, " ");
        assert_eq!(read("é").3, "é");
    }

    #[test]
    fn unknown_keys_are_refused() {
        for text in ["", "Entre", "Control+", "a+b", "Alt+Alt+a", "F25", "\u{1b}"] {
            assert_eq!(text.parse::<Chord>().unwrap_err().code, Code::Usage, "{text:?}");
        }
    }
}
