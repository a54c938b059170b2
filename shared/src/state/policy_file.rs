//! `policy apply`: a file of limits, which only ever narrows.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::{
    Caller, DEFAULT_AGENT, Store, World,
    agents::{Blueprint, check_name},
};
use crate::{
    failure::{Code, Outcome},
    policy::{Allow, Layer, List, Scope, Source, stack},
    reply::Applied,
};

// The scope's keys are spelled out in both types: serde's `flatten` would lose an error's line.

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyFile {
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    pub allow: Allow,
    pub readonly: List,
    pub deny: List,
    pub scripts: Option<bool>,
    pub agents: Vec<FileAgent>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileAgent {
    #[serde(deserialize_with = "agent_name")]
    pub name: String,
    #[serde(default)]
    pub allow: Allow,
    #[serde(default)]
    pub readonly: List,
    #[serde(default)]
    pub deny: List,
    #[serde(default)]
    pub scripts: bool,
    #[serde(default)]
    pub admin: bool,
    pub token_env: Option<String>,
    pub token_file: Option<String>,
}

/// Checked while the file is read, so that an error has its line.
fn agent_name<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let name = String::deserialize(from)?;
    check_name(&name).map(|()| name).map_err(de::Error::custom)
}

impl Store {
    /// `tokens` has the token that the file names for each of its agents, in their order.
    pub(super) fn apply(
        &mut self,
        caller: &Caller,
        file: &PolicyFile,
        tokens: &[Option<String>],
        world: &World,
    ) -> Outcome<Applied> {
        let mut applied = Applied::default();
        let PolicyFile { allow, readonly, deny, scripts, agents, .. } = file.clone();
        let scope = Scope { allow, readonly, deny, scripts: scripts.unwrap_or(true) };
        let layers_before = self.file.len();
        stack(&mut self.file, [Layer { source: Source::File, scope: Arc::new(scope.clone()) }])?;
        if self.file.len() > layers_before {
            applied.changes.push(format!("limit everyone: {scope}"));
        }

        for (index, entry) in agents.into_iter().enumerate() {
            let FileAgent { name, allow, readonly, deny, scripts, admin, .. } = entry;
            let scope = Scope { allow, readonly, deny, scripts };
            let token = tokens.get(index).and_then(Option::as_deref);
            let Ok(agent) = self.agent_named(&name) else {
                applied.changes.push(format!("add agent {name}: {scope}"));
                let blueprint = Blueprint { name: &name, admin, scope, token };
                let mut added = self.add_agent(caller, blueprint, world)?;
                applied.admin_token = applied.admin_token.or(added.admin_token.take());
                applied.agents.push(added);
                continue;
            };
            if token.is_some_and(|token| !agent.has_token(token)) {
                return Err(Code::Conflict.because(format!(
                    "agent {name} has another token — remove the agent first, or name its own token"
                )));
            }
            let before = agent.clone();
            agent.admin &= admin || name == DEFAULT_AGENT;
            let source = Source::Agent(name.clone());
            stack(&mut agent.layers, [Layer { source, scope: Arc::new(scope.clone()) }])?;
            if *agent != before {
                applied.changes.push(format!("narrow agent {name}: {scope}"));
            }
        }
        Ok(applied)
    }
}
