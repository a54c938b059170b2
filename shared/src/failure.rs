//! Why a command failed.

use serde::{Deserialize, Serialize};

use crate::{TabId, policy::Tier};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    Usage,
    TooLarge,
    PolicyDenied,
    Unauthorized,
    UnknownSession,
    NoBrowser,
    AmbiguousBrowser,
    VersionMismatch,
    Disconnected,
    AmbiguousTab,
    TabGone,
    PageUnavailable,
    PageChanged,
    NavigationFailed,
    DebuggerUnavailable,
    GuardFailed,
    DialogOpen,
    NotFound,
    AmbiguousTarget,
    InvalidSelector,
    StaleRef,
    NotVisible,
    NotEnabled,
    NotStable,
    Covered,
    NotEditable,
    InvalidValue,
    NoEffect,
    ScriptError,
    CdpError,
    Conflict,
    Timeout,
    Io,
    Internal,
}

impl Code {
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Usage => 2,
            Self::PolicyDenied | Self::Unauthorized => 3,
            Self::NoBrowser => 4,
            _ => 1,
        }
    }

    /// A failure with this code. The message is one line: the cause, then the next step.
    pub fn because(self, message: impl Into<String>) -> Failure {
        Failure { code: self, message: message.into(), detail: Box::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub code: Code,
    pub message: String,
    #[serde(flatten)]
    pub detail: Box<Detail>,
}

/// Parts of a message, for programs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<Tier>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layer: Option<String>,
    /// The tabs that the caller may have meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<TabId>,
    /// Snapshot lines: the matches, the nearest elements, or the cover.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub elements: Vec<String>,
    /// The step of a batch that failed, counting from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
}

impl Failure {
    /// A refusal that no site's tier decided.
    pub fn blocked(why: impl std::fmt::Display) -> Self {
        Code::PolicyDenied.because(format!("blocked by policy: {why}"))
    }
}

pub type Outcome<T> = Result<T, Failure>;

/// Refuses a count past its stated limit.
pub fn within_limit(count: usize, limit: usize, what: &str) -> Outcome<()> {
    if count > limit {
        return Err(Code::TooLarge.because(format!("too many {what}: the limit is {limit}")));
    }
    Ok(())
}
