//! Guarded tabs, and handing the current tab to an agent.

use reins_shared::popup::{Action, GuardedTab};
use reins_views::{
    controls::{action, count, local_form, panel, row},
    list::{each, paged},
    part, text, when,
};
use sycamore::{prelude::*, web::tags::*};
use wasm_bindgen::JsCast;
use web_sys::HtmlSelectElement;

use crate::{State, worker::Worker};

pub fn guarded(worker: Worker, state: State) -> View {
    let tabs = part(state, |view| view.guarded.clone());
    let line = move |guarded: ReadSignal<GuardedTab>| {
        let tab = guarded.with(|guarded| guarded.tab);
        let title =
            div().class("clipped").children(bdi().children(text(guarded, |it| it.title.clone())));
        let about = text(guarded, move |GuardedTab { host, owner, session, .. }| {
            let known = [host, owner, session].into_iter().flatten().cloned();
            known.chain([format!("tab {tab}")]).collect::<Vec<_>>().join(" · ")
        });
        let release = move || worker.ask(Action::Release { tab }, drop);
        row(title, about, action("Release", release).class("quiet"))
    };
    let if_empty = "None. A tab is guarded once an agent acts in it.";
    let rows = paged(tabs, |guarded| guarded.tab, if_empty, line);
    panel("Guarded tabs", count(tabs), (rows, hand_over(worker, state))).into()
}

fn hand_over(worker: Worker, state: State) -> View {
    let current = part(state, |view| view.current.as_ref().map(|current| current.tab));
    // An admin already sees every tab.
    let names: ReadSignal<Vec<String>> = part(state, |view| {
        view.overview.agents.iter().filter(|it| !it.admin).map(|it| it.name.clone()).collect()
    });
    let form = move || {
        let menu = create_node_ref();
        let hand = local_form(move || {
            let Some(tab) = current.get() else { return };
            let agent = menu.get().unchecked_into::<HtmlSelectElement>().value();
            let said = format!("This tab now belongs to {agent}.");
            worker.ask(Action::HandOver { tab, agent }, move |_| worker.notices.success(said));
        });
        let options = each(names, String::clone, |name| option().children(name.get_clone()).into());
        let agent = select().class("grow").r#ref(menu).children(options);
        let label = label().class("line grow").children(("Give this tab to", agent));
        hand.class("line").children((label, button().children("Hand over"))).into()
    };
    when(move || current.get().is_some() && names.with(|names| !names.is_empty()), form)
}
