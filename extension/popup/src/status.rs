//! The connection, Pause, what stops agents from working, and the profile's name.

use reins_shared::popup::{Action, Edit, Link};
use reins_views::{
    controls::{action, banner, brand, hint, local_form, panel, paused_banner, text_box},
    part, text, when_some,
};
use sycamore::{prelude::*, web::tags::*};

use crate::{State, worker::Worker};

pub fn top(worker: Worker, state: State) -> View {
    let is_connected = part(state, |view| view.link == Link::Connected);
    let words = text(state, |view| match view.link {
        Link::Connected => format!("Connected · {}", view.overview.identity.name),
        Link::Connecting => "Connecting…".into(),
        _ => "Not connected".into(),
    });
    let link = span().class("link").bool_attr("data-live", is_connected).children(words);
    let is_paused = part(state, |view| view.overview.paused.is_some());
    let label = text(is_paused, |is_paused| if *is_paused { "Resume" } else { "Pause" }.into());
    let pause = action(label, move || worker.edit(Edit::SetPaused { paused: !is_paused.get() }))
        .attr("class", move || is_paused.get().then_some("primary"));
    header().class("top").children((brand(), link, pause)).into()
}

pub fn problems(worker: Worker, state: State) -> View {
    let link = part(state, |view| view.link.clone());
    let damage = when_some(part(state, |view| view.damage.clone()), move |why| {
        let effect = "Every command is refused. Repairing discards the rules and agents, and \
                      leaves every site denied.";
        let repair = action("Repair", move || worker.ask(Action::Repair, drop)).class("primary");
        let body = (p().children(text(why, String::clone)), p().children(effect), repair);
        banner("The saved policy cannot be read", body)
    });
    let managed = when_some(part(state, |view| view.managed_error.clone()), |why| {
        let effect = p().children("Every command is refused until your administrator fixes it.");
        banner("The managed policy is invalid", (text(why, String::clone), effect))
    });
    let paused = paused_banner(part(state, |view| view.overview.paused), "");
    (move || link.with(link_problem), damage, managed, paused).into()
}

fn link_problem(link: &Link) -> Option<View> {
    let run = |command: &'static str| ("Run ", code().children(command), " in a terminal.");
    let extension = reins_shared::VERSION;
    Some(match link {
        Link::Connected | Link::Connecting => return None,
        Link::NotRegistered => banner("The host is not registered", run("reins install")),
        Link::Mismatch { host } => {
            let versions = format!("The command is {host} and this extension is {extension}. ");
            let remedy = (versions, run("reins install"), " Then reload the extension.");
            banner("The versions differ", remedy)
        }
        Link::Failed { why } => {
            banner("The host did not start", (p().children(why.clone()), run("reins doctor")))
        }
    })
}

pub fn profile(worker: Worker, state: State) -> View {
    let identity = part(state, |view| view.overview.identity.clone());
    let applied = part(identity, |identity| identity.name.clone());
    let name = create_signal(String::new());
    create_effect(move || name.set(applied.get_clone()));
    let rename = local_form(move || {
        worker.edit_and_say(Edit::Rename { name: name.get_clone() }, move |_| {
            name.set(applied.get_clone());
            format!("This profile is now {}.", applied.get_clone())
        });
    });
    let fields = (text_box("Profile name", name).class("grow"), button().children("Rename"));
    let about =
        text(identity, |it| format!("{} · {} · reins {}", it.browser_id, it.browser, it.version));
    panel("Profile", (), (rename.class("line").children(fields), hint(about))).into()
}
