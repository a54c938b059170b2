use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Deny,
    Read,
    Full,
}

impl Tier {
    /// What a site at this tier is, in a sentence.
    pub fn adjective(self) -> &'static str {
        match self {
            Self::Deny => "denied",
            Self::Read => "read-only",
            Self::Full => "allowed",
        }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Deny => "deny",
            Self::Read => "read",
            Self::Full => "full",
        })
    }
}
