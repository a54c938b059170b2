//! Follows the audit log, keeping the entries that the caller may see.

use std::{collections::VecDeque, sync::Arc, thread, time::Duration};

use reins_host::{
    Home,
    audit::{Filter, Reader, Viewer},
};
use reins_shared::{
    audit::Entry,
    dashboard::{MAX_ENTRIES, ToPage},
    failure::Outcome,
    reply::Identity,
};
use tokio::sync::watch;

use super::browsers::Browsers;
use crate::output;

const READ_INTERVAL: Duration = Duration::from_millis(200);
/// Few enough that a page takes them in without a visible stall.
const BATCH_ENTRIES: usize = 4000;

#[derive(Default)]
pub struct Log {
    /// Differs whenever the entries were replaced.
    edition: u64,
    /// How many of this edition's oldest entries have been dropped.
    dropped: usize,
    entries: VecDeque<Entry>,
}

/// How far a page has read.
#[derive(Default, PartialEq)]
pub struct Cursor {
    edition: u64,
    next: usize,
}

impl Log {
    pub fn is_read_by(&self, cursor: &Cursor) -> bool {
        *cursor == Cursor { edition: self.edition, next: self.dropped + self.entries.len() }
    }

    pub fn next_batch(&self, cursor: &mut Cursor) -> ToPage {
        let replaces = cursor.edition != self.edition;
        let start = if replaces { 0 } else { cursor.next.saturating_sub(self.dropped) };
        let entries: Vec<_> =
            self.entries.iter().skip(start).take(BATCH_ENTRIES).cloned().collect();
        *cursor = Cursor { edition: self.edition, next: self.dropped + start + entries.len() };
        ToPage::Activity { replaces, entries }
    }

    fn extend(&mut self, entries: Vec<Entry>) {
        self.entries.extend(entries);
        self.dropped += self.entries.drain(..self.entries.len().saturating_sub(MAX_ENTRIES)).len();
    }
}

pub fn follow(home: &Home, browsers: Arc<Browsers>) -> watch::Receiver<Log> {
    let (log, receiver) = watch::channel(Log::default());
    let home = home.clone();
    thread::spawn(move || {
        let (mut reader, mut audience, mut complaint) = (Reader::new(&home), Vec::new(), None);
        loop {
            let identities = browsers.identities();
            let now: Vec<_> = identities.iter().map(standing).collect();
            if now != audience {
                (reader, audience) = (Reader::new(&home), now);
                log.send_modify(|log| *log = Log { edition: log.edition + 1, ..Log::default() });
            }
            match read(&mut reader, identities, &browsers) {
                Ok(entries) if entries.is_empty() => {}
                Ok(entries) => log.send_modify(|log| log.extend(entries)),
                Err(failure) if complaint.as_ref() == Some(&failure) => {}
                Err(failure) => output::warn(&complaint.insert(failure).message),
            }
            thread::sleep(READ_INTERVAL);
        }
    });
    receiver
}

/// What decides which of a browser's entries the caller sees.
fn standing(identity: &Identity) -> (String, Option<(String, bool)>) {
    let caller = identity.caller.as_ref().map(|caller| (caller.name.clone(), caller.admin));
    (identity.browser_id.clone(), caller)
}

fn read(
    reader: &mut Reader,
    identities: Vec<Identity>,
    browsers: &Browsers,
) -> Outcome<Vec<Entry>> {
    if identities.is_empty() {
        return Ok(Vec::new());
    }
    let credentials = &browsers.context.credentials;
    let shown: Vec<_> = identities.iter().map(|identity| identity.browser_id.clone()).collect();
    let viewer = Viewer::new(identities, credentials.token.as_deref())?;
    let filter = Filter { session: credentials.session.clone(), ..Filter::default() };
    let found = reader.read(MAX_ENTRIES, |entry| {
        shown.contains(&entry.browser) && viewer.may_see(entry) && filter.accepts(entry)
    })?;
    found.warnings.iter().for_each(|warning| output::warn(warning));
    Ok(found.entries)
}
