//! Sessions: limits that a caller puts on a stretch of its own work.

use serde::{Deserialize, Serialize};

use super::{AgentId, Caller, State, World};
use crate::{
    Millis,
    failure::{Code, Outcome, within_limit},
    policy::{Layer, Source, stack},
    reply::SessionInfo,
    text::{excerpt, split_at_chars},
};

const MAX_SESSIONS: usize = 2000;
const MAX_DEPTH: usize = 32;
/// Sessions have to fit in the storage that outlives the worker.
const MAX_ENTRIES: usize = 25_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub agent: AgentId,
    /// The sessions that this one was made inside, outermost first.
    pub outer: Vec<String>,
    /// Its own limits and theirs.
    pub layers: Vec<Layer>,
    pub started: Millis,
}

impl Session {
    pub fn is_within(&self, id: &str) -> bool {
        self.id == id || self.outer.iter().any(|outer| outer == id)
    }
}

impl State {
    pub fn session_by_id(&self, id: Option<&str>) -> Option<&Session> {
        self.live.sessions.iter().find(|session| Some(session.id.as_str()) == id)
    }

    pub fn sessions_of<'a>(
        &'a self,
        caller: &Caller,
    ) -> impl Iterator<Item = &'a Session> + use<'a> {
        let (admin, agent) = (caller.admin, caller.asker.agent);
        self.live.sessions.iter().filter(move |session| admin || session.agent == agent)
    }

    pub(super) fn session(&self, caller: &Caller, id: &str) -> Outcome<&Session> {
        self.sessions_of(caller).find(|session| session.id == id).ok_or_else(|| {
            Code::UnknownSession.because(format!(
                "session {} is unknown or has ended — start one with `reins session new`",
                excerpt(id)
            ))
        })
    }

    pub fn session_info(&self, session: &Session) -> SessionInfo {
        SessionInfo {
            session: session.id.clone(),
            agent: self.store.agent(session.agent).map(|a| a.name.clone()).unwrap_or_default(),
            parent: session.outer.last().cloned(),
            layers: session.layers.clone(),
            started: session.started,
        }
    }

    pub(super) fn start_session(&mut self, caller: &Caller, world: &World) -> Outcome<SessionInfo> {
        within_limit(self.live.sessions.len() + 1, MAX_SESSIONS, "sessions")?;
        let (mut outer, mut layers) = (Vec::new(), Vec::new());
        if let Some(id) = &caller.asker.session {
            let parent = self.session(caller, id)?;
            outer = [parent.outer.as_slice(), std::slice::from_ref(id)].concat();
            layers.clone_from(&parent.layers);
        }
        within_limit(outer.len(), MAX_DEPTH, "nested sessions")?;
        let id = format!("s-{}", split_at_chars(&(world.random)(), 12).0);
        stack(&mut layers, caller.call_as(&Source::Session(id.clone())))?;
        let session = Session { id, agent: caller.asker.agent, outer, layers, started: world.now };
        let info = self.session_info(&session);
        self.live.sessions.push(session);
        self.require_room().map(|()| info)
    }

    fn require_room(&self) -> Outcome<()> {
        let layers = self.live.sessions.iter().flat_map(|session| &session.layers);
        within_limit(
            layers.map(|layer| layer.scope.entries().count()).sum(),
            MAX_ENTRIES,
            "sites in all sessions",
        )
    }

    pub(super) fn narrow_session(&mut self, caller: &Caller, id: &str) -> Outcome<()> {
        let layers = caller.call_as(&Source::Session(id.into()));
        let mut within = self.live.sessions.iter_mut().filter(|session| session.is_within(id));
        within.try_for_each(|session| stack(&mut session.layers, layers.iter().cloned()))?;
        self.require_room()
    }

    pub(super) fn end_session(&mut self, id: &str) {
        self.live.sessions.retain(|session| !session.is_within(id));
    }
}
