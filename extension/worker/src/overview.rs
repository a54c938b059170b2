//! The state as the popup, the dashboard and listings show it.

use reins_shared::{
    VERSION,
    reply::{AgentInfo, GrantInfo, Identity, Overview, RequestInfo},
    state::{Asker, Caller, State},
};

use crate::{chrome, store};

pub fn identity(caller: Option<&Caller>) -> Identity {
    let (state, browser_id) = (store::state(), store::browser_id());
    Identity {
        name: state.store.name.clone().unwrap_or_else(|| format!("profile-{browser_id}")),
        browser_id,
        browser: chrome::browser_brand(),
        version: VERSION.into(),
        paused: state.store.paused.is_some(),
        problem: store::require_sound().err().map(|failure| failure.message),
        caller: caller.map(whoami),
    }
}

pub fn whoami(caller: &Caller) -> AgentInfo {
    AgentInfo::new(&caller.name, caller.admin, caller.all_layers().collect())
}

/// Whether a viewer may see what is an asker's. `None` is the person, who sees all.
fn shows(state: &State, viewer: Option<&Caller>, asker: &Asker) -> bool {
    viewer.is_none_or(|viewer| {
        let in_viewers_session = viewer.asker.session.as_ref().is_none_or(|outer| {
            let mut sessions = state.live.sessions.iter();
            sessions.any(|s| Some(&s.id) == asker.session.as_ref() && s.is_within(outer))
        });
        in_viewers_session && (viewer.admin || viewer.asker.agent == asker.agent)
    })
}

fn name_of(state: &State, asker: &Asker) -> String {
    state.store.agent(asker.agent).map(|agent| agent.name.clone()).unwrap_or_default()
}

pub fn requests(state: &State, viewer: Option<&Caller>) -> Vec<RequestInfo> {
    let pending = state.live.requests.pending.iter();
    pending
        .filter(|request| shows(state, viewer, &request.asker))
        .map(|request| RequestInfo {
            id: request.id,
            agent: name_of(state, &request.asker),
            session: request.asker.session.clone(),
            host: request.pattern.to_string(),
            tier: request.tier,
            command: request.command.clone(),
            reason: request.reason.clone(),
            count: request.count,
            expires: request.expires,
        })
        .collect()
}

pub fn overview(viewer: Option<&Caller>) -> Overview {
    let state = store::state();
    let agents =
        state.store.agents.iter().filter(|agent| {
            viewer.is_none_or(|viewer| viewer.admin || viewer.asker.agent == agent.id)
        });
    let sessions = state.live.sessions.iter().filter(|session| {
        shows(&state, viewer, &Asker { agent: session.agent, session: Some(session.id.clone()) })
    });
    let grants = state.live.requests.grants.iter().filter(|g| shows(&state, viewer, &g.asker));
    Overview {
        revision: store::revision(),
        identity: identity(viewer),
        paused: state.store.paused,
        default: state.store.profile.default,
        rules: state.store.profile.rules.iter().map(Into::into).collect(),
        layers: state.policy(None, [], 0).layers,
        tokenless: state.store.tokenless,
        agents: agents.map(|agent| agent.info()).collect(),
        sessions: sessions.map(|session| state.session_info(session)).collect(),
        requests: requests(&state, viewer),
        grants: grants
            .map(|grant| GrantInfo {
                id: grant.id,
                agent: name_of(&state, &grant.asker),
                session: grant.asker.session.clone(),
                host: grant.pattern.to_string(),
                tier: grant.tier,
                expiry: grant.expiry,
            })
            .collect(),
    }
}
