//! Named agents and their tokens.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Caller, Store, World};
use crate::{
    failure::{Code, Outcome, within_limit},
    policy::{Layer, Scope, Source, stack},
    reply::{AgentInfo, NewAgent},
    text::excerpt,
};

pub const DEFAULT_AGENT: &str = "default";
const MAX_AGENTS: usize = 2000;
const MAX_NAME_BYTES: usize = 64;
const MIN_TOKEN_BYTES: usize = 16;

/// Never reused, so a new agent with an old name inherits nothing.
pub type AgentId = u32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Agent {
    pub id: AgentId,
    pub name: String,
    pub admin: bool,
    pub layers: Vec<Layer>,
    token_hash: Option<String>,
}

fn hash(token: &str) -> String {
    format!("{:x}", Sha256::digest(token))
}

fn new_token(world: &World) -> String {
    format!("reins_{}", (world.random)())
}

impl Agent {
    pub(super) fn default_admin() -> Self {
        Self {
            id: 0,
            name: DEFAULT_AGENT.into(),
            admin: true,
            layers: Vec::new(),
            token_hash: None,
        }
    }

    pub(super) fn has_token(&self, token: &str) -> bool {
        self.token_hash == Some(hash(token))
    }

    /// Gives the agent a new token, which ends its old one.
    pub(super) fn issue_token(&mut self, world: &World) -> String {
        let token = new_token(world);
        self.token_hash = Some(hash(&token));
        token
    }

    pub fn info(&self) -> AgentInfo {
        AgentInfo::new(&self.name, self.admin, self.layers.clone())
    }
}

/// What is asked of a new agent.
pub(super) struct Blueprint<'a> {
    pub name: &'a str,
    pub admin: bool,
    pub scope: Scope,
    /// A token that the caller chose.
    pub token: Option<&'a str>,
}

impl Store {
    pub fn agent(&self, id: AgentId) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.id == id)
    }

    pub(super) fn agent_named(&mut self, name: &str) -> Outcome<&mut Agent> {
        self.agents.iter_mut().find(|agent| agent.name == name).ok_or_else(|| {
            let name = excerpt(name);
            Code::NotFound.because(format!("no agent is named {name} — see `reins agent list`"))
        })
    }

    pub(super) fn agent_with_token(&self, token: Option<&str>) -> Outcome<&Agent> {
        let Some(token) = token else {
            return self.agent(0).filter(|_| self.tokenless).ok_or_else(|| {
                Code::Unauthorized.because(
                    "this browser has named agents, so a token is needed — set REINS_TOKEN or pass \
                     --token-file; the reins extension popup can issue a new one",
                )
            });
        };
        let hashed = Some(hash(token));
        self.agents.iter().find(|agent| agent.token_hash == hashed).ok_or_else(|| {
            Code::Unauthorized
                .because("that token is unknown here or was revoked — ask an admin for another")
        })
    }

    /// Adds an agent that is bounded by its creator.
    pub(super) fn add_agent(
        &mut self,
        creator: &Caller,
        blueprint: Blueprint,
        world: &World,
    ) -> Outcome<NewAgent> {
        let Blueprint { name, admin, scope, token: chosen } = blueprint;
        within_limit(self.agents.len(), MAX_AGENTS, "agents")?;
        check_name(name)?;
        if self.agents.iter().any(|agent| agent.name.eq_ignore_ascii_case(name)) {
            return Err(Code::Conflict.because(format!(
                "agent {name} exists — choose another name, or remove it first"
            )));
        }
        if chosen.is_some_and(|token| {
            token.len() < MIN_TOKEN_BYTES || self.agent_with_token(Some(token)).is_ok()
        }) {
            return Err(Code::Usage.because(format!(
                "the token for agent {name} must be its own, and at least {MIN_TOKEN_BYTES} characters"
            )));
        }

        let source = Source::Agent(name.into());
        let mut layers = creator.layers.clone();
        stack(&mut layers, creator.call_as(&source))?;
        stack(&mut layers, [Layer { source, scope: Arc::new(scope) }])?;
        let token_hash = chosen.map(hash);
        let mut agent = Agent { id: self.next_agent, name: name.into(), admin, layers, token_hash };
        let token = chosen.is_none().then(|| agent.issue_token(world));

        // From now on, dropping a token would be a way up.
        let admin_token = match self.agents.as_mut_slice() {
            [default] if self.tokenless => Some(default.issue_token(world)),
            _ => None,
        };
        self.tokenless &= admin_token.is_none();
        let added = NewAgent { agent: agent.info(), token, admin_token };
        self.next_agent += 1;
        self.agents.push(agent);
        Ok(added)
    }

    pub(super) fn remove_agent(&mut self, name: &str) -> Outcome<()> {
        let id = self.agent_named(name)?.id;
        if name == DEFAULT_AGENT {
            return Err(Code::Unauthorized.because(
                "agent default cannot be removed — replace its token in the reins extension popup",
            ));
        }
        self.agents.retain(|agent| agent.id != id);
        Ok(())
    }
}

pub(super) fn check_name(name: &str) -> Outcome<()> {
    let is_plain = name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b));
    if is_plain && (1..=MAX_NAME_BYTES).contains(&name.len()) {
        return Ok(());
    }
    Err(Code::Usage.because(format!(
        "{} is not an agent name — use up to {MAX_NAME_BYTES} letters, digits, '-', '_' and '.'",
        excerpt(name)
    )))
}
