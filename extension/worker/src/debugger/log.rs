//! A tab's console messages and requests, each with where it was seen.

use std::collections::VecDeque;

use reins_shared::{
    Millis,
    policy::{Place, Policy, Tier},
    reply::{ConsoleEntry, NetworkEntry},
};

const MAX_MESSAGES: usize = 1000;
const MAX_EXCHANGES: usize = 2000;

/// The frame that something came from, and the page that was around it.
#[derive(Clone, Debug)]
pub struct Seen {
    pub frame: Place,
    pub top: Place,
    /// Other frames that it may have come from instead.
    pub or_else: Vec<Place>,
}

impl Seen {
    pub fn is_readable(&self, policy: &Policy) -> bool {
        self.has(policy, Tier::Read)
    }

    pub fn has(&self, policy: &Policy, need: Tier) -> bool {
        // A frame of no origin is no one's secret while no site is restricted.
        let allows = |place: &Place| match place {
            Place::Unknown => !policy.restricts_sites(),
            place => policy.tier(place) >= need,
        };
        allows(&self.top) && allows(&self.frame) && self.or_else.iter().all(allows)
    }
}

pub struct Exchange {
    pub entry: NetworkEntry,
    pub place: Place,
    pub seen: Seen,
    /// The debugger's name for it, and the session that has its body.
    pub request_id: String,
    pub session: Option<String>,
    pub kind: String,
    pub is_done: bool,
}

#[derive(Default)]
pub struct Log {
    pub messages: VecDeque<(ConsoleEntry, Seen)>,
    pub exchanges: VecDeque<Exchange>,
    /// Each record is whole from this time on. `None` is from the tab's start.
    pub messages_whole_since: Option<Millis>,
    pub exchanges_whole_since: Option<Millis>,
    /// Messages up to this time are here already.
    replayed_until: f64,
    last_message_time: f64,
    pub last_exchange_id: u64,
    pub last_network_activity: Millis,
}

impl Log {
    pub fn note_gap(&mut self, until: Millis) {
        (self.messages_whole_since, self.exchanges_whole_since) = (Some(until), Some(until));
        self.expect_replay();
    }

    /// A new session repeats a page's messages, and so does a page that comes back from the cache.
    pub fn expect_replay(&mut self) {
        self.replayed_until = self.last_message_time;
    }

    pub fn has_message_from(&self, time: f64) -> bool {
        time <= self.replayed_until
    }

    pub fn add_message(&mut self, time: f64, entry: ConsoleEntry, seen: Seen) {
        self.last_message_time = self.last_message_time.max(time);
        if self.messages.len() == MAX_MESSAGES {
            let dropped = self.messages.pop_front().map(|(entry, _)| entry.timestamp + 1);
            self.messages_whole_since = self.messages_whole_since.max(dropped);
        }
        self.messages.push_back((entry, seen));
    }

    pub fn add_exchange(&mut self, mut exchange: Exchange) {
        if self.exchanges.len() == MAX_EXCHANGES {
            let dropped = self.exchanges.pop_front().map(|old| old.entry.timestamp + 1);
            self.exchanges_whole_since = self.exchanges_whole_since.max(dropped);
        }
        self.last_exchange_id += 1;
        exchange.entry.id = self.last_exchange_id;
        self.exchanges.push_back(exchange);
    }

    /// The last exchange of a request, which has one for each redirect.
    pub fn exchange(&mut self, request_id: &str) -> Option<&mut Exchange> {
        self.exchanges.iter_mut().rfind(|exchange| exchange.request_id == request_id)
    }

    pub fn since(&self, id: u64) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter().rev().take_while(move |exchange| exchange.entry.id > id)
    }

    /// Whether a request after the one with this id is under way, among those that matter.
    pub fn is_busy(&self, id: u64, matters: impl Fn(&Exchange) -> bool) -> bool {
        self.since(id).any(|exchange| !exchange.is_done && matters(exchange))
    }

    /// Nothing more will be heard of the requests so far.
    pub fn finish_all(&mut self) {
        self.exchanges.iter_mut().for_each(|exchange| exchange.is_done = true);
    }
}
