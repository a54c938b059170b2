//! Replies about tabs and pages.

use std::io::{self, Write};

use reins_shared::{
    TabId,
    policy::Tier,
    reply::{ConsoleEntry, NetworkEntry, Report, Snapshot, TabInfo},
    text::{one_line, quoted, shortened},
};

use super::{block, line, lines};

/// A page can make its address and title as long as it likes. `--json` has them whole.
const MAX_URL_CHARS: usize = 500;
const MAX_TITLE_CHARS: usize = 200;

fn address(url: &str) -> String {
    one_line(&shortened(url, MAX_URL_CHARS)).into_owned()
}

fn titled(title: &str) -> String {
    quoted(&shortened(title, MAX_TITLE_CHARS))
}

pub fn tabs(out: &mut dyn Write, tabs: &[TabInfo]) -> io::Result<()> {
    let by_browser: Vec<_> = tabs.chunk_by(|a, b| a.browser_id == b.browser_id).collect();
    for tabs in &by_browser {
        if let ([first, ..], 2..) = (tabs, by_browser.len()) {
            line(out, "browser ", &first.browser_id)?;
        }
        for tab in *tabs {
            write!(out, "{} {}  ", if tab.active { '*' } else { ' ' }, tab.tab_id)?;
            if tab.blocked {
                writeln!(out, "(blocked by policy)")?;
            } else {
                let tier = if tab.tier == Tier::Read { "  (read-only)" } else { "" };
                writeln!(out, "{}  {}{tier}", address(&tab.url), titled(&tab.title))?;
            }
        }
    }
    Ok(())
}

fn whereabouts(
    out: &mut dyn Write,
    tab: TabId,
    url: &str,
    status: Option<u16>,
    title: Option<&str>,
) -> io::Result<()> {
    let status = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
    let title = title.filter(|title| !title.is_empty()).map(|title| format!(" {}", titled(title)));
    writeln!(out, "tab {tab}: {}{status}{}", address(url), title.unwrap_or_default())
}

pub fn snapshot(out: &mut dyn Write, snapshot: &Snapshot) -> io::Result<()> {
    whereabouts(out, snapshot.tab_id, &snapshot.url, None, Some(&snapshot.title))?;
    block(out, &snapshot.content)
}

pub fn report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    line(out, "", &report.did)?;
    if let Some(url) = &report.url {
        whereabouts(out, report.tab_id, url, report.status, report.title.as_deref())?;
    }
    lines(out, "+ ", &report.added)?;
    lines(out, "- ", &report.removed)?;
    if let Some(dialog) = &report.dialog {
        let (kind, message) = (one_line(&dialog.kind), quoted(&dialog.message));
        writeln!(
            out,
            "dialog: {kind} {message} — answer with `reins dialog --accept` or `--dismiss`"
        )?;
    }
    lines(out, "file: ", report.file.as_slice())?;
    report
        .new_tabs
        .iter()
        .try_for_each(|tab| writeln!(out, "new tab: {tab} — reach it with --tab {tab}"))?;
    lines(out, "error: ", &report.errors)?;
    lines(out, "blocked: ", &report.blocked)?;
    lines(out, "note: ", &report.notes)?;
    block(out, report.snapshot.as_deref().unwrap_or_default())
}

pub fn console_entry(out: &mut dyn Write, entry: &ConsoleEntry) -> io::Result<()> {
    writeln!(out, "{} {}: {}", entry.timestamp, entry.level, one_line(&entry.text))
}

pub fn network_entry(out: &mut dyn Write, entry: &NetworkEntry) -> io::Result<()> {
    let status = match (entry.status, &entry.error) {
        (Some(status), _) => &status.to_string(),
        (None, Some(_)) => "failed",
        (None, None) => "pending",
    };
    let error = entry.error.as_ref().map(|error| format!("  ({})", one_line(error)));
    let (id, method, url) = (entry.id, one_line(&entry.method), address(&entry.url));
    writeln!(out, "{id} {method} {status} {url}{}", error.unwrap_or_default())?;
    for (mark, headers) in [("  > ", &entry.request_headers), ("  < ", &entry.response_headers)] {
        for (name, value) in headers.iter().flatten() {
            line(out, mark, &format!("{name}: {value}"))?;
        }
    }
    Ok(())
}
