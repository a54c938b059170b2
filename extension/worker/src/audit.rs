//! Makes audit entries. The host writes them.

use std::{cell::RefCell, collections::VecDeque};

use reins_shared::{
    audit::{Entry, FORMAT, OK},
    failure::{Code, Outcome},
    wire::ToHost,
};
use serde::{Deserialize, Serialize};

use crate::{
    chrome::{self, Storage},
    link, popup, store,
};

const BACKLOG_KEY: &str = "auditBacklog";
const MAX_BACKLOG: usize = 1000;
const MAX_RECENT: usize = 30;

/// Entries made while no host was there to write them.
#[derive(Default, Serialize, Deserialize)]
struct Backlog {
    entries: Vec<Entry>,
    lost: u64,
}

thread_local! {
    static BACKLOG: RefCell<Backlog> = RefCell::default();
    static RECENT: RefCell<VecDeque<Entry>> = RefCell::default();
}

pub async fn load() {
    BACKLOG.set(Storage::Local.get(BACKLOG_KEY).await.unwrap_or_default());
}

pub fn entry(caller: &str, command: &str) -> Entry {
    Entry {
        version: FORMAT,
        time: chrome::now(),
        browser: store::browser_id(),
        caller: caller.into(),
        command: command.into(),
        outcome: OK.into(),
        ..Entry::default()
    }
}

pub fn code_name(code: Code) -> String {
    <&str>::from(code).into()
}

pub fn outcome_of<T>(outcome: &Outcome<T>) -> String {
    outcome.as_ref().map_or_else(|failure| code_name(failure.code), |_| OK.into())
}

/// Shows an entry in the popup. Whoever calls this also gets the entry to the host.
pub fn show(entry: &Entry) {
    RECENT.with_borrow_mut(|recent| {
        recent.truncate(MAX_RECENT - 1);
        recent.push_front(entry.clone());
    });
    popup::refresh();
}

pub fn recent() -> Vec<Entry> {
    RECENT.with_borrow(|recent| recent.iter().cloned().collect())
}

/// Records something that no response carries.
pub fn record(entry: Entry) {
    show(&entry);
    deliver(entry);
}

pub fn deliver(entry: Entry) {
    if link::post(&ToHost::Audit { entry: entry.clone() }) {
        return;
    }
    BACKLOG.with_borrow_mut(|backlog| {
        if backlog.entries.len() < MAX_BACKLOG {
            backlog.entries.push(entry);
        } else {
            backlog.lost += 1;
        }
        Storage::Local.put(BACKLOG_KEY, backlog);
    });
}

pub fn deliver_backlog() {
    let Backlog { entries, lost } = BACKLOG.take();
    if entries.is_empty() {
        return;
    }
    Storage::Local.remove(BACKLOG_KEY);
    entries.into_iter().for_each(deliver);
    if lost > 0 {
        let detail = Some(format!("{lost} entries were lost while the host was not running"));
        deliver(Entry { detail, outcome: code_name(Code::Io), ..entry("(extension)", "gap") });
    }
}
