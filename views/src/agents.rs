//! Agents and their sessions.

use reins_shared::reply::{AgentInfo, SessionInfo};
use sycamore::{prelude::*, web::tags::*};

use crate::{
    clock::moment,
    controls::{count, host, panel, row, row_action},
    list::paged,
    part,
    rules::limits,
    when,
};

pub fn agents(
    agents: ReadSignal<Vec<AgentInfo>>,
    controls: impl Fn(ReadSignal<AgentInfo>) -> View + 'static,
    footer: View,
) -> View {
    let line = move |agent: ReadSignal<AgentInfo>| {
        let admin = when(
            move || agent.with(|agent| agent.admin),
            || span().class("badge").children("admin").into(),
        );
        let name = strong().children(agent.with(|agent| agent.name.clone()));
        row((name, " ", admin), limits(part(agent, |agent| agent.rules.clone())), controls(agent))
    };
    let rows = paged(agents, |agent| agent.name.clone(), "No agents.", line);
    panel("Agents", count(agents), (rows, footer)).into()
}

pub fn sessions(
    sessions: ReadSignal<Vec<SessionInfo>>,
    end: impl Fn(String) + Copy + 'static,
) -> View {
    let line = move |session: ReadSignal<SessionInfo>| {
        let SessionInfo { session: id, agent, parent, started, .. } = session.get_clone();
        let inside = parent.map(|parent| format!(" · inside {parent}")).unwrap_or_default();
        let about = div().children(format!("{agent} · since {}{inside}", moment(started)));
        let detail = (about, limits(part(session, |session| session.layers.clone())));
        let subject = format!("session {id}");
        row(host(id.clone()), detail, row_action("End", &subject, move || end(id.clone())))
    };
    let rows = paged(sessions, |session| session.session.clone(), "No sessions are open.", line);
    panel("Sessions", count(sessions), rows).into()
}
