//! Keeps text from pages, agents and users from acting as anything but text.

use std::borrow::Cow;

/// Whether a character could move the cursor, end a line or reorder what is shown.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape_where(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if needs_escape(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// The text on one line, with control characters spelled out.
pub fn one_line(text: &str) -> Cow<'_, str> {
    escape_where(text, is_unsafe)
}

/// The text with its lines and tabs kept, and other control characters spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape_where(text, |c| is_unsafe(c) && c != '\n' && c != '\t')
}

/// The text on one line, in quotes that it cannot close.
pub fn quoted(text: &str) -> String {
    ["\"", &escape_where(text, |c| is_unsafe(c) || c == '"' || c == '\\'), "\""].concat()
}

/// The first `limit` characters, and the rest.
pub fn split_at_chars(text: &str, limit: usize) -> (&str, &str) {
    text.char_indices().nth(limit).map_or((text, ""), |(at, _)| text.split_at(at))
}

/// At most `limit` characters, with an ellipsis if some were dropped.
pub fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    match split_at_chars(text, limit) {
        (whole, "") => Cow::Borrowed(whole),
        (start, _) => Cow::Owned(format!("{start}…")),
    }
}

/// Someone's input, fit to repeat in an error.
pub fn excerpt(text: &str) -> String {
    quoted(&shortened(text, 80))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_forge_a_line_or_close_its_quotes() {
        assert_eq!(quoted("a\"\ne9: \u{1b}[2J\u{202e}\\"), r#""a\"\ne9: \u{1b}[2J\u{202e}\\""#);
        assert_eq!(printable("a\n\tb\r\u{9b}é"), "a\n\tb\\r\\u{9b}é");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shortened("ééé", 2), "éé…");
        assert_eq!(shortened("éé", 2), "éé");
    }
}
