//! One browser profile: its requests, agents and sessions.

use reins_shared::{
    dashboard::{Browser, Order},
    reply::Overview,
    state::Answer,
};
use reins_views::{
    agents,
    controls::{action, banner, count, hint, panel, paused_banner},
    part, requests, text, when_some,
};
use sycamore::{prelude::*, web::tags::*};

use crate::{rules, server::Server};

#[derive(Clone, Copy)]
pub struct Profile {
    server: Server,
    id: ReadSignal<String>,
    pub overview: ReadSignal<Overview>,
}

impl Profile {
    pub fn order(self, order: Order) {
        self.server.order(self.id.get_clone(), order);
    }
}

pub fn view(server: Server, browser: ReadSignal<Browser>) -> View {
    let id = part(browser, |browser| browser.id.clone());
    let why = part(browser, |it| it.overview.as_ref().err().map(|why| format!("{}: {why}", it.id)));
    let refusal = when_some(why, |why| banner("A browser is not shown", text(why, String::clone)));
    let sections = when_some(part(browser, |it| it.overview.clone().ok()), move |overview| {
        sections(Profile { server, id, overview })
    });
    let name = part(browser, |it| it.overview.as_ref().ok().map(|it| it.identity.name.clone()));
    let name = move || name.get_clone().map(|name| format!("Profile {name}"));
    article().class("profile").attr("aria-label", name).children((refusal, sections)).into()
}

fn sections(profile: Profile) -> View {
    let overview = profile.overview;
    let problem = when_some(part(overview, |it| it.identity.problem.clone()), |why| {
        banner("Every command is refused", text(why, String::clone))
    });
    let end = move |id| profile.order(Order::EndSession { id });
    View::from(vec![
        heading(profile),
        problem,
        paused_banner(part(overview, |it| it.paused), "Resume in this profile's popup."),
        pending(profile),
        requests::grants(part(overview, |it| it.grants.clone()), |_| View::new()),
        agents::agents(part(overview, |it| it.agents.clone()), |_| View::new(), View::new()),
        agents::sessions(part(overview, |it| it.sessions.clone()), end),
        rules::view(profile),
        reins_views::rules::layers(part(overview, |it| it.layers.clone()), View::new),
    ])
}

fn heading(profile: Profile) -> View {
    let identity = part(profile.overview, |overview| overview.identity.clone());
    let about = text(identity, |identity| {
        let caller = identity.caller.iter().map(|caller| {
            let reach = if caller.admin { "every agent" } else { "its own work only" };
            format!(" · viewing as {}: {reach}", caller.name)
        });
        format!("{}{}", identity.browser, caller.collect::<String>())
    });
    let name = h2().children(text(identity, |identity| identity.name.clone()));
    let pause = action("Pause", move || profile.order(Order::Pause))
        .disabled(part(identity, |identity| identity.paused));
    let words = div().class("grow").children((name, hint(about)));
    header().class("line").children((words, pause)).into()
}

fn pending(profile: Profile) -> View {
    let requests = part(profile.overview, |overview| overview.requests.clone());
    let guidance = hint(text(profile.overview, |overview| {
        if overview.requests.is_empty() {
            return "None are waiting.".into();
        }
        let name = &overview.identity.name;
        format!("To allow one, click the reins icon in the toolbar of the profile “{name}”.")
    }));
    let deny = move |id, _| profile.order(Order::DenyRequest { id });
    let cards = requests::pending(requests, &[Answer::Deny], deny);
    panel("Requests", count(requests), (guidance, cards)).into()
}
