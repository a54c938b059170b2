//! What `reins web` and its page say to each other, as JSON text on a WebSocket at [`PATH`].

use serde::{Deserialize, Serialize};

use crate::{audit::Entry, failure::Outcome, policy::Tier, reply::Overview};

pub const PATH: &str = "/live";
/// How many of the newest entries of the audit log a dashboard keeps.
pub const MAX_ENTRIES: usize = 200_000;

/// All that a page can have done. None of it grants anything.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum Order {
    DenyRequest { id: u64 },
    Deny { pattern: String },
    Readonly { pattern: String },
    LowerDefault { tier: Tier },
    EndSession { id: String },
    Pause,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum FromPage {
    /// Always first. Without a credential, it asks to be paired.
    Hello {
        credential: Option<String>,
    },
    Focus(bool),
    Order {
        browser: String,
        order: Order,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToPage {
    /// The code to compare with the terminal's.
    Code(String),
    /// Why the page is not paired. Nothing follows.
    Refused(String),
    Paired(Pairing),
    Browsers(Vec<Browser>),
    /// Entries, oldest first, that follow those sent before or else replace them.
    Activity {
        replaces: bool,
        entries: Vec<Entry>,
    },
    /// How an order went, in words.
    Done(Outcome<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    pub credential: String,
    /// The session that the dashboard is limited to.
    pub session: Option<String>,
    /// Whether the browser is reached through `--socket`, and so may keep its audit log elsewhere.
    pub is_forwarded: bool,
}

/// A connected browser profile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Browser {
    pub id: String,
    /// Its state, or why that cannot be shown.
    pub overview: Outcome<Overview>,
}
