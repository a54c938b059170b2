//! Writes a page's outline as Markdown.

use super::protocol::Part;

/// Elements nested deeper than this keep their text but lose their markup, which bounds the work.
const MAX_DEPTH: usize = 100;

#[derive(Default)]
struct Element {
    tag: String,
    detail: String,
    content: String,
    /// A list's items, a table's rows or a row's cells so far.
    children: usize,
    /// Whether it is code or inside code, where nothing is markup.
    is_literal: bool,
}

pub fn write(parts: Vec<Part>) -> String {
    let (mut open, mut current, mut skipped) = (Vec::new(), Element::default(), 0_usize);
    for part in parts {
        match part {
            Part::Text(text) if current.is_literal => current.content.push_str(&text),
            Part::Text(text) => current.push_text(&text),
            Part::Open(_) if open.len() == MAX_DEPTH => skipped += 1,
            Part::Open(words) => {
                let mut words = words.into_iter();
                let (tag, detail) =
                    (words.next().unwrap_or_default(), words.next().unwrap_or_default());
                let is_literal = current.is_literal || ["pre", "code"].contains(&tag.as_str());
                open.push(std::mem::replace(
                    &mut current,
                    Element { tag, detail, is_literal, ..Element::default() },
                ));
            }
            Part::Close if skipped > 0 => skipped -= 1,
            Part::Close => {
                let Some(parent) = open.pop() else { continue };
                let child = std::mem::replace(&mut current, parent);
                current.push(&child);
            }
            Part::Frame(_) => {}
        }
    }
    current.content.trim().to_owned()
}

impl Element {
    fn push_text(&mut self, text: &str) {
        let is_at_a_gap = self.content.ends_with([' ', '\n']);
        self.content.push_str(if is_at_a_gap { text.trim_start_matches(' ') } else { text });
    }

    fn push_block(&mut self, block: &str, gap: &str) {
        if block.is_empty() {
            return;
        }
        self.content.truncate(self.content.trim_end().len());
        self.content.extend([gap, block, gap]);
    }

    /// Marks go around the words, and the spaces at the edges stay outside them.
    fn push_inline(&mut self, child: &Self, start: &str, end: &str) {
        let (whole, words) = (&child.content, child.content.trim());
        if words.is_empty() {
            return self.push_text(whole);
        }
        self.push_text(if whole.starts_with(char::is_whitespace) { " " } else { "" });
        self.content.extend([start, &words.split_whitespace().collect::<Vec<_>>().join(" "), end]);
        self.push_text(if whole.ends_with(char::is_whitespace) { " " } else { "" });
    }

    fn push(&mut self, child: &Self) {
        let text = child.content.trim();
        let flat = || text.split_whitespace().collect::<Vec<_>>().join(" ");
        match child.tag.as_str() {
            "br" => self.content.push('\n'),
            "p" if self.is_literal && !child.content.ends_with('\n') => {
                self.content.extend([&child.content, "\n"])
            }
            _ if self.is_literal => self.content.push_str(&child.content),
            "hr" => self.push_block("---", "\n\n"),
            "strong" => self.push_inline(child, "**", "**"),
            "em" => self.push_inline(child, "*", "*"),
            "code" if text.contains('`') => self.push_inline(child, "`` ", " ``"),
            "code" => self.push_inline(child, "`", "`"),
            "a" => {
                self.push_inline(child, "[", &format!("]({})", child.detail.replace(')', "%29")))
            }
            "img" if !child.detail.is_empty() => self.push_text(&format!("![{}]", child.detail)),
            "pre" => {
                let longest = child.content.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(longest.max(2) + 1);
                self.push_block(
                    &format!("{fence}\n{}\n{fence}", child.content.trim_matches('\n')),
                    "\n\n",
                );
            }
            "blockquote" => self.push_block(&format!("> {}", text.replace('\n', "\n> ")), "\n\n"),
            "li" => {
                self.children += 1;
                let bullet =
                    if self.tag == "ol" { format!("{}. ", self.children) } else { "- ".into() };
                let indented = text.replace('\n', &format!("\n{}", " ".repeat(bullet.len())));
                self.push_block(&(bullet + &indented), "\n");
            }
            "ul" | "ol" if self.tag == "li" => self.push_block(text, "\n"),
            "td" => {
                self.children += 1;
                self.content.truncate(self.content.trim_end().len());
                self.content.extend([" ", &flat().replace('|', "\\|"), " |"]);
            }
            "tr" => {
                self.children += 1;
                self.push_block(&format!("| {text}"), "\n");
                if self.children == 1 {
                    self.push_block(&format!("|{}", " --- |".repeat(child.children)), "\n");
                }
            }
            tag => match tag.strip_prefix('h').and_then(|level| level.parse::<u8>().ok()) {
                Some(level) => {
                    self.push_block(&format!("{} {}", "#".repeat(level.into()), flat()), "\n\n")
                }
                None => self.push_block(text, "\n\n"),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn structure_survives() {
        let parts = r#"[["h2"], "Title", null, ["p"], "See", ["a", "http://a/"], " this ", null, "and ",
            ["code"], "x", null, null, ["ol"], ["li"], "one", ["ul"], ["li"], "deep", null, null, null,
            ["li"], "two", null, null, ["pre"], "a\n ", ["strong"], "b", null, null,
            ["table"], ["tr"], ["td"], "h|1", null, ["td"], "h2", null, null, ["tr"], ["td"], "c", null, null, null]"#;
        assert_eq!(
            super::write(serde_json::from_str(parts).unwrap()),
            "## Title\n\nSee [this](http://a/) and `x`\n\n1. one\n   - deep\n2. two\n\n```\na\n b\n```\n\n\
             | h\\|1 | h2 |\n| --- | --- |\n| c |"
        );
    }
}
