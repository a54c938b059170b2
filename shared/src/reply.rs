//! What commands answer. `--json` prints a variant's content as it is.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    Millis, TabId,
    command::{Level, Ref},
    policy::{Layer, Pattern, Rule, Tier, Verdict},
    state::{Expiry, Pause},
};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Reply {
    Done {
        message: String,
    },
    Tabs {
        tabs: Vec<TabInfo>,
    },
    Report(Box<Report>),
    Snapshot(Snapshot),
    Text {
        text: String,
        truncated: bool,
        total_chars: usize,
        next_offset: Option<usize>,
    },
    /// Bytes for the face to save or show. `legend` names the marks drawn on a screenshot.
    Capture {
        mime: String,
        base64: String,
        legend: Vec<String>,
    },
    /// A capture, once the face has saved it.
    Saved {
        file: String,
        #[serde(skip_serializing_if = "Vec::is_empty", default)]
        legend: Vec<String>,
    },
    Console {
        entries: Vec<ConsoleEntry>,
        gap: Option<String>,
    },
    Network {
        entries: Vec<NetworkEntry>,
        gap: Option<String>,
    },
    Body {
        body: String,
        base64: bool,
    },
    Value {
        value: Box<RawValue>,
        #[serde(skip_serializing_if = "Vec::is_empty", default)]
        notes: Vec<String>,
    },
    Cdp {
        result: Box<RawValue>,
        #[serde(skip_serializing_if = "Vec::is_empty", default)]
        notes: Vec<String>,
    },
    Policy(PolicyInfo),
    Tightened(Tightened),
    Explained(Explained),
    Applied(Applied),
    NewAgent(NewAgent),
    Agents {
        agents: Vec<AgentInfo>,
    },
    Whoami(AgentInfo),
    NewSession(SessionInfo),
    Session(SessionInfo),
    Sessions {
        sessions: Vec<SessionInfo>,
    },
    Requested {
        granted: bool,
        id: Option<u64>,
        host: String,
        tier: Tier,
    },
    Requests {
        requests: Vec<RequestInfo>,
    },
    Identity(Identity),
    Overview(Box<Overview>),
}

impl Reply {
    pub fn done(message: impl Into<String>) -> Self {
        Self::Done { message: message.into() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TabInfo {
    pub browser_id: String,
    pub tab_id: TabId,
    /// Empty, like `url`, if the tab is blocked.
    pub title: String,
    pub url: String,
    pub active: bool,
    pub blocked: bool,
    pub tier: Tier,
}

/// What an action did, and what changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Report {
    pub did: String,
    pub tab_id: TabId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Snapshot lines that are new or differ.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<String>,
    /// The start of a new page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Dialog>,
    /// Where a finished download is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_tabs: Vec<TabId>,
    /// What the page threw, and what its forms refused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// The guard's refusals.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocked: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl From<Report> for Reply {
    fn from(report: Report) -> Self {
        Self::Report(Box::new(report))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialog {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub tab_id: TabId,
    pub url: String,
    pub title: String,
    pub content: String,
    pub refs: Vec<RefInfo>,
    pub truncated: bool,
    /// Where `--from` goes on.
    pub next: Option<Ref>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RefInfo {
    pub r#ref: Ref,
    pub role: String,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConsoleEntry {
    pub level: Level,
    pub text: String,
    pub timestamp: Millis,
}

pub type Headers = std::collections::BTreeMap<String, String>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NetworkEntry {
    pub id: u64,
    pub method: String,
    /// Only the host, if the site is denied.
    pub url: String,
    pub status: Option<u16>,
    pub timestamp: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_headers: Option<Headers>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_headers: Option<Headers>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleInfo {
    pub pattern: String,
    pub tier: Tier,
}

impl From<(&Pattern, &Rule)> for RuleInfo {
    fn from((pattern, rule): (&Pattern, &Rule)) -> Self {
        Self { pattern: pattern.to_string(), tier: rule.tier }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PolicyInfo {
    pub default: Tier,
    pub rules: Vec<RuleInfo>,
    /// The other layers on the caller, and on the tab if one is named.
    pub layers: Vec<Layer>,
    pub tabs: Vec<TabTier>,
    pub paused: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TabTier {
    pub tab_id: TabId,
    /// Absent if the tab is denied.
    pub host: Option<String>,
    pub tier: Tier,
    pub guarded: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tightened {
    pub default: Tier,
    /// The rules stored, in their stored form.
    pub rules: Vec<RuleInfo>,
    /// More specific rules that give more, and keep winning.
    pub looser: Vec<RuleInfo>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Explained {
    pub host: Option<String>,
    #[serde(flatten)]
    pub decided: LayerAnswer,
    pub layers: Vec<LayerAnswer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LayerAnswer {
    pub tier: Tier,
    pub layer: String,
    /// The layer in words, with its agent's or session's name.
    pub source: String,
    pub rule: String,
}

impl From<&Verdict> for LayerAnswer {
    fn from(verdict: &Verdict) -> Self {
        Self {
            tier: verdict.tier,
            layer: verdict.source.kind().into(),
            source: verdict.source.to_string(),
            rule: verdict.rule(),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Applied {
    pub dry_run: bool,
    pub changes: Vec<String>,
    /// The agents that are new.
    pub agents: Vec<NewAgent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub admin_token: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewAgent {
    #[serde(flatten)]
    pub agent: AgentInfo,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    /// For `default`, when this agent closed access without a token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub admin_token: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentInfo {
    pub name: String,
    pub admin: bool,
    pub scripts: bool,
    pub rules: Vec<Layer>,
}

impl AgentInfo {
    pub fn new(name: &str, admin: bool, rules: Vec<Layer>) -> Self {
        Self { name: name.into(), admin, scripts: rules.iter().all(|l| l.scope.scripts), rules }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionInfo {
    pub session: String,
    pub agent: String,
    pub parent: Option<String>,
    pub layers: Vec<Layer>,
    pub started: Millis,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestInfo {
    pub id: u64,
    pub agent: String,
    pub session: Option<String>,
    /// A pattern, always in ASCII, so that a lookalike shows as `xn--…`.
    pub host: String,
    pub tier: Tier,
    pub command: String,
    /// The agent's own words, unverified.
    pub reason: Option<String>,
    pub count: u32,
    pub expires: Millis,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GrantInfo {
    pub id: u64,
    pub agent: String,
    pub session: Option<String>,
    pub host: String,
    pub tier: Tier,
    pub expiry: Expiry,
}

/// Which browser this is. It is told to anyone, whatever their token or version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub browser_id: String,
    pub name: String,
    /// The browser's brand and version.
    pub browser: String,
    /// The extension's version.
    pub version: String,
    pub paused: bool,
    /// Why every command is being refused, if it is.
    pub problem: Option<String>,
    /// The caller, if its token and session are good.
    pub caller: Option<AgentInfo>,
}

/// As much of a profile's state as the viewer may see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// Differs after every change.
    pub revision: u64,
    pub identity: Identity,
    pub paused: Option<Pause>,
    pub default: Tier,
    pub rules: Vec<RuleInfo>,
    /// The managed policy and the policy file.
    pub layers: Vec<Layer>,
    pub tokenless: bool,
    pub agents: Vec<AgentInfo>,
    pub sessions: Vec<SessionInfo>,
    pub requests: Vec<RequestInfo>,
    pub grants: Vec<GrantInfo>,
}
