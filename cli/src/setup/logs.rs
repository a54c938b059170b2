//! `reins logs`.

use reins_host::{Home, log};
use reins_shared::{failure::Outcome, text::one_line};
use serde_json::json;

use crate::output;

pub fn run(json: bool) -> Outcome<()> {
    let home = Home::locate()?;
    let lines = log::lines(&home)?;
    let folder = home.logs();
    output::emit(json, &json!({ "folder": folder.to_string_lossy(), "lines": lines }), |out| {
        if lines.is_empty() {
            writeln!(out, "No host has written to {} yet", folder.display())?;
        }
        lines.iter().try_for_each(|line| writeln!(out, "{}", one_line(line)))
    })
}
