//! A line of the audit log.

use serde::{Deserialize, Serialize};

use crate::{Millis, TabId, policy::Tier};

pub const FORMAT: u32 = 1;
/// The caller of an edit in the popup. No agent can have this name.
pub const PERSON: &str = "(popup)";
pub const OK: &str = "ok";

/// It never holds a typed value, a script, a token, a title or a URL's path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub version: u32,
    pub time: Millis,
    /// The browser profile's id.
    pub browser: String,
    /// An agent's name, [`PERSON`], or `(unknown)` for a token that was refused.
    pub caller: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// A command's name, `guard` for a request that the guard blocked, or `gap` for lost entries.
    pub command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabId>,
    pub host: Option<String>,
    pub tier: Option<Tier>,
    /// [`OK`], or an error code.
    pub outcome: String,
    /// What a change of policy changed, or how many entries a gap lost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Entry {
    pub fn is_denied(&self) -> bool {
        ["policy_denied", "unauthorized"].contains(&self.outcome.as_str())
    }
}
