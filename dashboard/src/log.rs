//! The entries that the page holds, and which of them pass its filters.

use std::collections::VecDeque;

use reins_shared::{
    Millis,
    audit::{Entry, OK},
    dashboard::MAX_ENTRIES,
};

/// An empty text matches everything. Texts are in lower case.
#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    pub browser: String,
    pub agent: String,
    pub session: String,
    pub command: String,
    pub site: String,
    pub outcomes: Outcomes,
    pub since: Millis,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Outcomes {
    #[default]
    Any,
    Refused,
    Failed,
}

impl Filter {
    fn accepts(&self, entry: &Entry) -> bool {
        let has = |text: Option<&String>, part: &str| {
            part.is_empty() || text.is_some_and(|text| text.to_ascii_lowercase().contains(part))
        };
        let has_outcome = match self.outcomes {
            Outcomes::Any => true,
            Outcomes::Refused => entry.is_denied(),
            Outcomes::Failed => entry.outcome != OK && !entry.is_denied(),
        };
        has_outcome
            && entry.time >= self.since
            && (self.browser.is_empty() || self.browser == entry.browser)
            && has(Some(&entry.caller), &self.agent)
            && has(entry.session.as_ref(), &self.session)
            && has(Some(&entry.command), &self.command)
            && has(entry.host.as_ref(), &self.site)
    }
}

/// Entries are numbered as they arrive, and no number is used twice.
#[derive(Default)]
pub struct Log {
    first: usize,
    entries: VecDeque<Entry>,
    filter: Filter,
    /// The numbers of the entries that pass the filter, in order.
    matches: VecDeque<usize>,
}

impl Log {
    pub fn clear(&mut self) {
        self.first = self.end();
        self.entries.clear();
        self.matches.clear();
    }

    pub fn extend(&mut self, entries: Vec<Entry>) {
        for entry in entries {
            if self.filter.accepts(&entry) {
                self.matches.push_back(self.end());
            }
            self.entries.push_back(entry);
        }
        self.first += self.entries.drain(..self.total().saturating_sub(MAX_ENTRIES)).len();
        self.matches.drain(..self.matches.partition_point(|number| *number < self.first));
    }

    pub fn set_filter(&mut self, filter: Filter) {
        let numbered = (self.first..).zip(&self.entries);
        self.matches = numbered.filter(|(_, it)| filter.accepts(it)).map(|(at, _)| at).collect();
        self.filter = filter;
    }

    /// The number that the next entry will get.
    pub fn end(&self) -> usize {
        self.first + self.total()
    }

    pub fn total(&self) -> usize {
        self.entries.len()
    }

    /// How many entries from this number on pass the filter.
    pub fn matching_from(&self, number: usize) -> usize {
        self.matches.len() - self.matches.partition_point(|other| *other < number)
    }

    /// Some of the entries that pass the filter, newest first, with their numbers.
    pub fn window(&self, skip: usize, count: usize) -> Vec<(usize, Entry)> {
        let numbers = self.matches.iter().rev().skip(skip).take(count);
        numbers.filter_map(|at| Some((*at, self.entries.get(at - self.first)?.clone()))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by(caller: &str, count: usize) -> Vec<Entry> {
        vec![Entry { caller: caller.into(), ..Entry::default() }; count]
    }

    #[test]
    fn a_filter_holds_as_entries_arrive_and_the_oldest_are_dropped() {
        let mut log = Log::default();
        log.extend(by("Docs", 3));
        log.set_filter(Filter { agent: "docs".into(), ..Filter::default() });
        log.extend(by("shop", MAX_ENTRIES - 2));
        log.extend(by("Docs", 1));
        assert_eq!((log.total(), log.matching_from(0)), (MAX_ENTRIES, 2));
        let numbers: Vec<_> = log.window(0, 9).into_iter().map(|(number, _)| number).collect();
        assert_eq!(numbers, [MAX_ENTRIES + 1, 2]);
    }
}
