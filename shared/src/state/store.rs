//! What survives a restart of the browser, in its stored form.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Agent, AgentId};
use crate::{
    failure::{Failure, Outcome},
    policy::{Layer, Profile},
};

const FORMAT: u32 = 1;

/// Who paused the agents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Pause {
    Popup,
    Shell,
    DebuggingBar,
}

impl Pause {
    pub fn cause(self) -> &'static str {
        match self {
            Self::Popup => "paused from the popup",
            Self::Shell => "paused from the command line",
            Self::DebuggingBar => "paused because Chrome's debugging bar was dismissed",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Store {
    version: u32,
    /// What the person calls this browser profile.
    pub name: Option<String>,
    pub profile: Arc<Profile>,
    pub file: Vec<Layer>,
    /// The first is always `default`.
    pub agents: Vec<Agent>,
    pub(super) next_agent: AgentId,
    /// Whether a caller without a token counts as `default`.
    pub tokenless: bool,
    pub paused: Option<Pause>,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            version: FORMAT,
            name: None,
            profile: Arc::default(),
            file: Vec::new(),
            agents: vec![Agent::default_admin()],
            next_agent: 1,
            tokenless: true,
            paused: None,
        }
    }
}

impl Store {
    /// Reads the stored form. The error says why it cannot be trusted.
    pub fn open(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        let Header { version } = serde_json::from_str(text).map_err(|error| error.to_string())?;
        if version != FORMAT {
            return Err(format!("it has format {version}, and this release reads {FORMAT}"));
        }
        serde_json::from_str(text).map_err(|error| error.to_string())
    }

    pub fn require_unpaused(&self) -> Outcome<()> {
        self.paused.map_or(Ok(()), |pause| {
            let cause = pause.cause();
            Err(Failure::blocked(format_args!(
                "agents are {cause} — resume them from the reins extension popup"
            )))
        })
    }
}
