//! Replies in words. Whatever a page or an agent wrote is escaped, so it cannot forge a line.

mod page;
mod policy;

use std::io::{self, Write};

use reins_shared::{
    reply::Reply,
    text::{one_line, printable},
};

pub fn reply(out: &mut dyn Write, reply: &Reply) -> io::Result<()> {
    match reply {
        Reply::Done { message } => line(out, "", message),
        Reply::Tabs { tabs } => page::tabs(out, tabs),
        Reply::Report(report) => page::report(out, report),
        Reply::Snapshot(snapshot) => page::snapshot(out, snapshot),
        Reply::Text { text, .. } | Reply::Body { body: text, .. } => block(out, text),
        Reply::Capture { legend, .. } => lines(out, "", legend),
        Reply::Saved { file, legend } => line(out, "", file).and_then(|()| lines(out, "", legend)),
        Reply::Console { entries, .. } => each(out, entries, page::console_entry),
        Reply::Network { entries, .. } => each(out, entries, page::network_entry),
        Reply::Value { value: json, .. } | Reply::Cdp { result: json, .. } => {
            line(out, "", json.get())
        }
        Reply::Policy(info) => policy::info(out, info),
        Reply::Tightened(tightened) => policy::tightened(out, tightened),
        Reply::Explained(explained) => policy::explained(out, explained),
        Reply::Applied(applied) => policy::applied(out, applied),
        Reply::NewAgent(added) => policy::new_agent(out, added),
        Reply::Agents { agents } => each(out, agents, policy::agent),
        Reply::Whoami(agent) => policy::agent(out, agent),
        Reply::NewSession(session) => line(out, "", &session.session),
        Reply::Session(session) => policy::session(out, session),
        Reply::Sessions { sessions } => each(out, sessions, policy::session),
        Reply::Requested { granted: true, host, tier, .. } => {
            line(out, "", &format!("you have {tier} access to {host}"))
        }
        Reply::Requested { host, tier, .. } => {
            let asked = format!("asked for {tier} access to {host}");
            line(out, "", &format!("{asked} — the person answers in the reins extension popup"))
        }
        Reply::Requests { requests } => each(out, requests, policy::request),
        Reply::Identity(_) | Reply::Overview(_) => line(out, "", &serde_json::to_string(reply)?),
    }
}

/// What is said about a reply. It is kept apart, so that the reply itself can be piped.
pub fn asides(reply: &Reply) -> Vec<String> {
    let if_empty = |empty: bool, what: &str| empty.then(|| format!("no {what}"));
    match reply {
        Reply::Text { next_offset: Some(next), total_chars, .. } => vec![format!(
            "capped at character {next} of {total_chars} — go on with --offset {next}, or pass --all"
        )],
        Reply::Snapshot(snapshot) => Vec::from_iter(if_empty(
            snapshot.content.is_empty(),
            "lines match, or the page is empty",
        )),
        Reply::Body { base64: true, .. } => vec!["the body is binary, and shown in base64".into()],
        Reply::Value { notes, .. } | Reply::Cdp { notes, .. } => notes.clone(),
        Reply::Console { entries, gap } => {
            if_empty(entries.is_empty(), "messages").into_iter().chain(gap.clone()).collect()
        }
        Reply::Network { entries, gap } => {
            if_empty(entries.is_empty(), "requests").into_iter().chain(gap.clone()).collect()
        }
        Reply::Tabs { tabs } => Vec::from_iter(if_empty(tabs.is_empty(), "tabs")),
        Reply::Sessions { sessions } => Vec::from_iter(if_empty(sessions.is_empty(), "sessions")),
        Reply::Requests { requests } => {
            Vec::from_iter(if_empty(requests.is_empty(), "pending requests"))
        }
        _ => Vec::new(),
    }
}

fn line(out: &mut dyn Write, label: &str, text: &str) -> io::Result<()> {
    writeln!(out, "{label}{}", one_line(text))
}

fn lines(out: &mut dyn Write, label: &str, texts: &[String]) -> io::Result<()> {
    texts.iter().try_for_each(|text| line(out, label, text))
}

/// Text that keeps its own lines.
fn block(out: &mut dyn Write, text: &str) -> io::Result<()> {
    let line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    write!(out, "{}{line_end}", printable(text))
}

fn each<T>(
    out: &mut dyn Write,
    items: &[T],
    render: fn(&mut dyn Write, &T) -> io::Result<()>,
) -> io::Result<()> {
    items.iter().try_for_each(|item| render(out, item))
}
