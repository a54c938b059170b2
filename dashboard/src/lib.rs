//! The page that `reins web` serves. It can watch and tighten, and cannot grant.

mod activity;
mod log;
mod profile;
mod rules;
mod server;
mod siblings;

use reins_shared::dashboard::Pairing;
use reins_views::{
    controls::{action, banner, brand, hint},
    list::each,
    part, when, when_some,
};
use sycamore::{prelude::*, web::tags::*};
use wasm_bindgen::prelude::*;

use crate::server::{Server, Stage};

#[wasm_bindgen(start)]
pub fn start() {
    reins_views::mount(|| {
        let server = Server::connect();
        let stage = create_selector(move || server.stage.get_clone());
        let title = part(stage, |stage| match stage {
            Stage::Paired(pairing) => format!("reins · {}", view_name(pairing)),
            _ => "reins".into(),
        });
        create_effect(move || title.with(|title| document().set_title(title)));
        let pairing = part(stage, |stage| match stage {
            Stage::Paired(pairing) => Some(pairing.clone()),
            _ => None,
        });
        let door = move || door(server, &stage.get_clone());
        (door, when_some(pairing, move |pairing| page(server, &pairing.get_clone()))).into()
    });
}

fn view_name(pairing: &Pairing) -> String {
    pairing.session.as_ref().map_or("All sessions".into(), |id| format!("Session {id}"))
}

/// What an unpaired page shows.
fn door(server: Server, stage: &Stage) -> Option<View> {
    let (title, body): (_, View) = match stage {
        Stage::Paired(_) => return None,
        Stage::Connecting => ("Connecting…", View::new()),
        Stage::Code(code) => {
            let how = hint("If the terminal shows the same code, answer y there within a minute.");
            ("Pair this browser", (p().class("code").children(code.clone()), how).into())
        }
        Stage::Refused(why) => {
            let again = action("Pair again", move || server.pair()).class("primary");
            ("Not paired", (hint(why.clone()), again).into())
        }
        Stage::Gone => {
            let how =
                ("Run ", code().children("reins web"), " and open the address that it prints.");
            ("The dashboard has stopped", hint(how))
        }
    };
    let card = div().class("panel").attr("role", "status");
    Some(main().class("door").children(card.children((brand(), h2().children(title), body))).into())
}

fn page(server: Server, pairing: &Pairing) -> View {
    let top = header().class("top").children((
        brand(),
        strong().children(view_name(pairing)),
        span().class("link").bool_attr("data-live", true).children("Live"),
        hint("This page can only tighten. Access is granted in the toolbar popup."),
    ));
    let browsers = *server.browsers;
    let none = when(
        move || browsers.with(Vec::is_empty),
        || banner("No browser is connected", "Each one appears here when it starts."),
    );
    let profiles = each(browsers, |it| it.id.clone(), move |it| profile::view(server, it));
    let profiles = div().class("profiles").children((none, profiles));
    (top, main().class("columns").children((profiles, activity::view(server, pairing)))).into()
}
