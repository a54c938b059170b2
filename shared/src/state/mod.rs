//! What the extension remembers, and every way that it can change.
//!
//! [`State::obey`] is all that the socket can do to it, and [`State::edit`] is the popup's side.

mod agents;
mod person;
mod policy_file;
mod requests;
mod sessions;
mod shell;
mod store;

use std::{collections::BTreeSet, sync::Arc};

pub use agents::{Agent, AgentId, DEFAULT_AGENT};
pub use policy_file::{FileAgent, PolicyFile};
pub use requests::{Answer, Asker, Expiry, Grant, Pending, Requests};
use serde::{Deserialize, Serialize};
pub use sessions::Session;
pub use store::{Pause, Store};

use crate::{
    Millis,
    failure::{Code, Outcome},
    policy::{Layer, Policy, Scope, Source, stack},
    text::{one_line, shortened},
    wire::Credentials,
};

/// What lasts as long as the browser runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Live {
    pub sessions: Vec<Session>,
    pub requests: Requests,
    pub protected_ports: BTreeSet<u16>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub store: Store,
    pub live: Live,
    pub managed: Option<Arc<Scope>>,
}

/// What a change needs from outside.
pub struct World<'a> {
    pub now: Millis,
    /// Returns unguessable hexadecimal digits, at least 32 of them.
    pub random: &'a dyn Fn() -> String,
}

/// Someone whose token and session have been checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    pub asker: Asker,
    pub name: String,
    pub admin: bool,
    /// The limits of its agent and its session.
    pub layers: Vec<Layer>,
    /// The limits that it put on this call.
    pub call: Vec<Layer>,
}

impl Caller {
    pub fn require_admin(&self, to: &str) -> Outcome<()> {
        if self.admin {
            return Ok(());
        }
        let name = &self.name;
        Err(Code::Unauthorized.because(format!("agent {name} may not {to} — use an admin's token")))
    }

    pub fn all_layers(&self) -> impl Iterator<Item = Layer> {
        self.layers.iter().chain(&self.call).cloned()
    }

    /// This call's scopes, as the limits of something that outlasts the call.
    pub fn call_as(&self, source: &Source) -> Vec<Layer> {
        self.call.iter().map(|layer| Layer { source: source.clone(), ..layer.clone() }).collect()
    }
}

impl State {
    pub fn authenticate(&self, credentials: &Credentials) -> Outcome<Caller> {
        let agent = self.store.agent_with_token(credentials.token.as_deref())?;
        let mut caller = Caller {
            asker: Asker { agent: agent.id, session: credentials.session.clone() },
            name: agent.name.clone(),
            admin: agent.admin,
            layers: agent.layers.clone(),
            call: Vec::new(),
        };
        if let Some(id) = &credentials.session {
            let session = self.session(&caller, id)?;
            stack(&mut caller.layers, session.layers.iter().cloned())?;
        }
        let scopes = credentials.scopes.iter().map(|(origin, scope)| Layer {
            source: Source::Call(one_line(&shortened(origin, 200)).into_owned()),
            scope: scope.clone(),
        });
        stack(&mut caller.call, scopes)?;
        Ok(caller)
    }

    /// The layers that bind everyone, then `layers`, with the grants that `asker` holds.
    pub fn policy(
        &self,
        asker: Option<&Asker>,
        layers: impl IntoIterator<Item = Layer>,
        now: Millis,
    ) -> Policy {
        let managed = self.managed.clone().map(|scope| Layer { source: Source::Managed, scope });
        let mut all = Vec::new();
        for layer in managed.into_iter().chain(self.store.file.iter().cloned()).chain(layers) {
            if !all.contains(&layer) {
                all.push(layer);
            }
        }
        Policy {
            profile: self.store.profile.clone(),
            grants: asker.map(|asker| self.live.requests.granted(asker, now)).unwrap_or_default(),
            layers: all,
            protected_ports: self.live.protected_ports.clone(),
        }
    }

    /// Drops what has expired, and what belonged to an agent or a session that is gone.
    pub fn tidy(&mut self, now: Millis) {
        let Self { store, live: Live { sessions, requests, .. }, .. } = self;
        sessions.retain(|session| store.agent(session.agent).is_some());
        requests.tidy(&store.profile, now, |asker| {
            let is_open = |id: &String| sessions.iter().any(|session| session.id == *id);
            store.agent(asker.agent).is_some() && asker.session.as_ref().is_none_or(is_open)
        });
    }
}
