//! What the popup and the worker say to each other, as JSON text on a port named [`PORT_NAME`].

use serde::{Deserialize, Serialize};

use crate::{
    TabId, audit,
    failure::Outcome,
    policy::{Pattern, Tier},
    reply::{Overview, RuleInfo},
    state::Answer,
};

pub const PORT_NAME: &str = "popup";

/// A change to the policy.
#[derive(Clone, Debug, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "kebab-case")]
pub enum Edit {
    /// `pattern` is as the person typed it.
    SetRule {
        pattern: String,
        tier: Tier,
        replaces: Option<Pattern>,
    },
    RemoveRule {
        pattern: Pattern,
    },
    SetDefault {
        tier: Tier,
    },
    /// Replaces the default and all rules with those of a [`RulesFile`].
    Import {
        text: String,
    },
    Answer {
        id: u64,
        answer: Answer,
    },
    EndGrant {
        id: u64,
    },
    RemoveFileLayer,
    RemoveAgent {
        name: String,
    },
    IssueToken {
        name: String,
    },
    /// Lifts what policy files put on an agent that cannot be removed.
    ClearLimits {
        name: String,
    },
    SetTokenless {
        open: bool,
    },
    EndSession {
        id: String,
    },
    SetPaused {
        paused: bool,
    },
    Rename {
        name: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "kebab-case")]
pub enum Action {
    Edit(Edit),
    /// Ends a tab's guard, and with it its owner and its limits.
    Release {
        tab: TabId,
    },
    HandOver {
        tab: TabId,
        agent: String,
    },
    /// Replaces an unreadable store with one that denies everything.
    Repair,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FromPopup {
    pub id: u32,
    pub action: Action,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToPopup {
    /// Sent on connecting and after every change.
    View(Box<View>),
    /// The answer to an action, after the view that shows it. See `State::edit` for the text.
    Done { id: u32, outcome: Outcome<Option<String>> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Link {
    Connecting,
    Connected,
    NotRegistered,
    /// The host runs another version than the extension.
    Mismatch {
        host: String,
    },
    Failed {
        why: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct View {
    pub link: Link,
    pub overview: Overview,
    /// Why the store cannot be read, if it cannot.
    pub damage: Option<String>,
    /// Why the managed policy is invalid, if it is.
    pub managed_error: Option<String>,
    pub current: Option<CurrentTab>,
    pub guarded: Vec<GuardedTab>,
    /// The newest first.
    pub recent: Vec<audit::Entry>,
}

/// The tab under the popup.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurrentTab {
    pub tab: TabId,
    /// What "This site" writes a rule for. A page that belongs to no site has none.
    pub pattern: Option<Pattern>,
    /// The profile's tier for it, and the rule that gives it.
    pub tier: Tier,
    pub rule: String,
    /// Set if a layer that binds everyone holds it lower, or if it is protected.
    pub limit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GuardedTab {
    pub tab: TabId,
    pub title: String,
    pub host: Option<String>,
    pub owner: Option<String>,
    pub session: Option<String>,
}

/// The profile's rules, as the popup exports and imports them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RulesFile {
    pub default: Tier,
    pub rules: Vec<RuleInfo>,
}
