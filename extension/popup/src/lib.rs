//! The toolbar popup. It shows what the worker has applied, and sends it what the person asks for.

mod agents;
mod rules;
mod sites;
mod status;
mod tabs;
mod transfer;
mod worker;

use reins_shared::{
    popup::{self, Edit},
    state::Answer,
};
use reins_views::{
    activity,
    controls::{banner, brand, count, hint, panel, row_action},
    part, requests, when, when_some,
};
use sycamore::{prelude::*, web::tags::*};
use wasm_bindgen::prelude::*;

use crate::worker::Worker;

/// What the worker last reported.
type State = ReadSignal<popup::View>;

const ANSWERS: &[Answer] =
    &[Answer::Once, Answer::FifteenMinutes, Answer::Session, Answer::Always, Answer::Deny];

#[wasm_bindgen(start)]
pub fn start() {
    reins_views::mount(|| {
        let worker = Worker::connect();
        let refused = when(move || worker.is_refused(), refusal);
        (refused, when_some(worker.view(), move |state| page(worker, state))).into()
    });
}

fn refusal() -> View {
    let why = "This page works only as the toolbar popup. Click the reins icon to open it.";
    (header().class("top").children(brand()), banner("The extension did not answer", why)).into()
}

fn page(worker: Worker, state: State) -> View {
    let sections = when(
        move || state.with(|view| view.damage.is_none()),
        move || {
            View::from(vec![
                sites::permissions(worker, state),
                pending(worker, state),
                grants(worker, state),
                rules::list(worker, state),
                rules::layers(worker, state),
                tabs::guarded(worker, state),
                agents::agents(worker, state),
                agents::sessions(worker, state),
                recent(state),
                status::profile(worker, state),
            ])
        },
    );
    (status::top(worker, state), main().children((status::problems(worker, state), sections)))
        .into()
}

/// These come after the site permissions, so that a request's arrival never moves those.
fn pending(worker: Worker, state: State) -> View {
    let requests = part(state, |view| view.overview.requests.clone());
    let answer = move |id, answer| {
        worker.edit_and_say(Edit::Answer { id, answer }, move |site| match answer {
            Answer::Deny => format!("Refused the request for {site}."),
            Answer::Always => format!("Saved a rule for {site}."),
            _ => format!("Granted {site} for now."),
        });
    };
    when(
        move || requests.with(|requests| !requests.is_empty()),
        move || {
            let cards = requests::pending(requests, ANSWERS, answer);
            panel("Waiting for you", count(requests), cards).into()
        },
    )
}

fn grants(worker: Worker, state: State) -> View {
    requests::grants(part(state, |view| view.overview.grants.clone()), move |grant| {
        let (id, subject) = (grant.id, format!("grant for {}", grant.host));
        row_action("End", &subject, move || worker.edit(Edit::EndGrant { id })).into()
    })
}

fn recent(state: State) -> View {
    let entries = part(state, |view| view.recent.clone());
    let lines = move || {
        entries.with(|entries| {
            if entries.is_empty() {
                return hint("Nothing yet.");
            }
            let lines: Vec<View> = entries.iter().map(|it| activity::line(it).into()).collect();
            ul().children(lines).into()
        })
    };
    let more = hint(("For everything, run ", code().children("reins web"), "."));
    panel("Recent activity", (), (lines, more)).into()
}
