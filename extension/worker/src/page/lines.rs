//! Writes snapshot lines, and compares them.

use std::{collections::HashSet, fmt::Write};

use reins_shared::{
    command::Ref,
    failure::Failure,
    text::{one_line, quoted, shortened},
};
use serde_json::Value;

use super::{
    protocol::{Line, LineState},
    refs,
};
use crate::gate::Permit;

const FOCUSED: &str = " [focused]";
const MAX_LISTED_CHARS: usize = 160;

#[derive(Clone, Debug)]
pub struct Shown {
    pub name: Ref,
    pub text: String,
}

pub fn show(permit: &Permit, line: &Line) -> Shown {
    let name = refs::name(permit, line.id);
    Shown { name, text: write(name, line) }
}

/// A line without its state, to say what was acted on.
pub fn label(permit: &Permit, line: &Line) -> String {
    let name = shortened(&line.name, 80).into_owned();
    show(permit, &Line { name, state: None, ..line.clone() }).text
}

fn write(name: Ref, line: &Line) -> String {
    let mut text = format!("{name}: {}", one_line(&line.role));
    if !line.name.is_empty() {
        text.push(' ');
        text.push_str(&quoted(&line.name));
    }
    if line.role == "more" {
        _ = write!(text, " [left out; see --from {name}]");
    }
    if let Some(state) = &line.state {
        write_state(&mut text, state);
    }
    text
}

fn write_state(text: &mut String, state: &LineState) {
    if state.masked {
        text.push_str(" value=(masked)");
    } else if let Some(value) = &state.value {
        _ = write!(text, " value={}", quoted(value));
    }
    if !state.options.is_empty() {
        let options: Vec<_> = state.options.iter().map(|option| quoted(option)).collect();
        _ = write!(text, " options={}", options.join(","));
        if let Some(more @ 1..) = state.option_count.checked_sub(options.len()) {
            _ = write!(text, " and {more} more");
        }
    }
    if let Some(near) = &state.near {
        _ = write!(text, " near={}", quoted(near));
    }
    let toggle = |value: &Option<Value>, on| match value {
        Some(Value::Bool(true)) => Some(on),
        Some(Value::String(_)) => Some("mixed"),
        _ => None,
    };
    let level = state.level.map(|level| format!("level={level}"));
    let expanded = state.expanded.map(|open| if open { "expanded" } else { "collapsed" });
    let known = [
        level.as_deref(),
        toggle(&state.checked, "checked"),
        toggle(&state.pressed, "pressed"),
        expanded,
    ];
    let flags = state.flags.iter().map(String::as_str).filter(|flag| *flag != "focused");
    for flag in known.into_iter().flatten().chain(flags) {
        _ = write!(text, " [{}]", one_line(flag));
    }
    // Last, so that a comparison can leave it out.
    if state.flags.iter().any(|flag| flag == "focused") {
        text.push_str(FOCUSED);
    }
}

/// The lines that are new or differ, and those that are gone. A move of the focus is no change.
pub fn diff<'a>(before: &'a [Shown], after: &'a [Shown]) -> (Vec<&'a Shown>, Vec<&'a Shown>) {
    let key = |line: &'a Shown| line.text.strip_suffix(FOCUSED).unwrap_or(&line.text);
    let old: HashSet<_> = before.iter().map(key).collect();
    let remaining: HashSet<_> = after.iter().map(|line| line.name.0).collect();
    (
        after.iter().filter(|line| !old.contains(key(line))).collect(),
        before.iter().filter(|line| !remaining.contains(&line.name.0)).collect(),
    )
}

/// Adds elements to a failure: to its one line, and as a list for programs.
pub fn listing(mut failure: Failure, elements: Vec<String>) -> Failure {
    if !elements.is_empty() {
        let short: Vec<_> = elements.iter().map(|line| shortened(line, MAX_LISTED_CHARS)).collect();
        _ = write!(failure.message, ": {}", short.join("; "));
    }
    failure.detail.elements = elements;
    failure
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(json: &str) -> Shown {
        let line: Line = serde_json::from_str(json).unwrap();
        Shown { name: Ref(line.id.into()), text: write(Ref(line.id.into()), &line) }
    }

    #[test]
    fn a_line_keeps_page_text_inside_its_quotes() {
        let line = shown(
            r#"[5, 0, "textbox", "a\"\ne6: b", {"value": "x", "flags": ["focused", "required"]}]"#,
        );
        assert_eq!(line.text, r#"e5: textbox "a\"\ne6: b" value="x" [required] [focused]"#);
    }

    #[test]
    fn a_diff_lists_changed_and_gone_lines_but_not_the_focus() {
        let before =
            [r#"[1,0,"button","A"]"#, r#"[2,0,"text","old"]"#, r#"[3,0,"text","gone"]"#].map(shown);
        let after =
            [r#"[1,0,"button","A",{"flags":["focused"]}]"#, r#"[2,0,"text","new"]"#].map(shown);
        let (added, removed) = diff(&before, &after);
        let names = |lines: Vec<&Shown>| lines.iter().map(|line| line.name.0).collect::<Vec<_>>();
        assert_eq!((names(added), names(removed)), (vec![2], vec![3]));
    }
}
