//! Revoking agents and sessions, and issuing tokens.

use reins_shared::{
    popup::{Action, Edit},
    reply::AgentInfo,
    state::DEFAULT_AGENT,
};
use reins_views::{
    agents,
    controls::{action, hint, row_action},
    part, text, when, when_some,
};
use sycamore::{
    prelude::*,
    web::{events, tags::*},
};
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;

use crate::{State, worker::Worker};

/// A token that was just issued. Only this popup ever holds it.
#[derive(Clone)]
struct Issued {
    agent: String,
    token: String,
}

pub fn agents(worker: Worker, state: State) -> View {
    let issued = create_signal(None);
    let token = when_some(*issued, move |latest| new_token(latest, move || issued.set(None)));
    agents::agents(
        part(state, |view| view.overview.agents.clone()),
        move |agent| controls(worker, agent, issued),
        (token, tokenless(worker, state)).into(),
    )
}

pub fn sessions(worker: Worker, state: State) -> View {
    let sessions = part(state, |view| view.overview.sessions.clone());
    agents::sessions(sessions, move |id| worker.edit(Edit::EndSession { id }))
}

fn controls(worker: Worker, agent: ReadSignal<AgentInfo>, issued: Signal<Option<Issued>>) -> View {
    let name = move || agent.with(|agent| agent.name.clone());
    let issue = row_action("New token", &format!("for {}", name()), move || {
        let agent = name();
        let edit = Action::Edit(Edit::IssueToken { name: name() });
        worker.ask(edit, move |token| issued.set(Some(Issued { agent, token })));
    });
    let revoke = if name() == DEFAULT_AGENT {
        let clear = move || worker.edit(Edit::ClearLimits { name: name() });
        when(
            move || agent.with(|agent| !agent.rules.is_empty()),
            move || row_action("Clear limits", &format!("of {DEFAULT_AGENT}"), clear).into(),
        )
    } else {
        let remove = move || worker.edit(Edit::RemoveAgent { name: name() });
        row_action("Remove", &format!("agent {}", name()), remove).into()
    };
    (issue, revoke).into()
}

fn new_token(issued: ReadSignal<Issued>, dismiss: impl Fn() + 'static) -> View {
    let field = create_node_ref();
    create_effect(on(issued, move || {
        on_mount(move || {
            let field: HtmlInputElement = field.get().unchecked_into();
            field.focus().ok();
            field.select();
        });
    }));
    let token = input()
        .r#type("text")
        .class("grow host")
        .attr("aria-label", "New token")
        .readonly(true)
        .prop("value", move || issued.with(|issued| issued.token.clone()))
        .r#ref(field);
    let about = text(issued, |Issued { agent, .. }| {
        format!("Copy this token for {agent} now: it is shown once. The old one no longer works.")
    });
    let line = div().class("line").children((token, action("Done", dismiss)));
    div().class("token").children((p().children(about), line)).into()
}

fn tokenless(worker: Worker, state: State) -> View {
    let is_open = part(state, |view| view.overview.tokenless);
    let toggle = move |event: web_sys::MouseEvent| {
        event.prevent_default();
        worker.edit(Edit::SetTokenless { open: !is_open.get() });
    };
    let checkbox = input().r#type("checkbox").prop("checked", move || is_open.get());
    let label = label()
        .class("line")
        .children((checkbox.on(events::click, toggle), "Access without a token"));
    let about = hint("While this is on, any caller can be the admin, default, by giving no token.");
    div().class("tokenless").children((label, about)).into()
}
