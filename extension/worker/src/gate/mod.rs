//! The gate. Code that touches a tab needs a [`Permit`], and only this module can make one.

mod call;
pub mod once;
mod permit;

use std::rc::Rc;

pub use call::{Call, raise};
pub use permit::{Fence, Permit};
use reins_shared::{
    command::Command,
    failure::Outcome,
    policy::{Destination, Tier},
};

use crate::{
    chrome,
    guard::{self, claims},
    tabs::{self, Document, Surface, Tab, choice},
    waiting,
};

/// Admits a command to the tab that it names. One that acts gets the tab's turn, under guard.
pub async fn enter(call: &Rc<Call>) -> Outcome<Permit> {
    let caller = call.caller()?;
    let tab = choice::choose(&caller, &call.request).await?;
    call.note_tab(tab.id);
    let tier = call.command().tier().unwrap_or(Tier::Full);
    if tier == Tier::Full {
        call.take_turn(&tab).await;
    }
    let top = tab.top().await?;
    let need = if is_way_out(call, &tab, &top)? { Tier::Deny } else { tier };
    let permit = Permit::issue(call, &tab, top, need)?;
    if needs_a_page(call.command()) {
        crate::page::require_loaded(&permit)?;
    }
    if tier == Tier::Full {
        let guarded = guard::take(&permit).await;
        // The tab that overtaxed the guard has to be closable.
        if !matches!(call.command(), Command::Close) {
            guarded?;
        }
    }
    choice::note_use(&caller, tab.id);
    Ok(permit)
}

/// The debugger would wait for ever on a tab that has no page to answer it.
fn needs_a_page(command: &Command) -> bool {
    !matches!(command, Command::Nav(_) | Command::Close | Command::Focus)
}

/// An agent is never stranded: these need no tier on the page that they leave.
fn is_way_out(call: &Call, tab: &Tab, top: &Document) -> Outcome<bool> {
    let caller = call.caller()?;
    Ok(match call.command() {
        Command::Close => claims::get(tab.id).is_some_and(|claim| claim.was_opened_by(&caller)),
        Command::Nav(_) => matches!(top.surface, Surface::Blank | Surface::Error),
        _ => false,
    })
}

/// Makes a blank tab for the caller, under guard before it loads anything.
pub async fn open_tab(
    call: &Rc<Call>,
    destination: &Destination,
    in_front: bool,
) -> Outcome<Permit> {
    call.require(None, &destination.place, Tier::Full)?;
    let caller = call.caller()?;
    let tab = tabs::add(chrome::create_blank_tab(in_front).await?.id);
    call.note_tab(tab.id);
    call.take_turn(&tab).await;
    claims::open(tab.id, &caller, destination.place.host());
    let admitted = async {
        // Otherwise the blank page's events could pass for the destination's.
        let has_committed = || tab.progress.borrow().since(Default::default()).count() > 1;
        waiting::soon(1000, has_committed).await;
        let permit = Permit::issue(call, &tab, Document::blank(), Tier::Deny)?;
        guard::take(&permit).await.map(|()| permit)
    };
    let admitted = admitted.await;
    if admitted.is_err() {
        chrome::close_tab(tab.id);
    }
    admitted
}

/// Admits a command to a tab of the caller's own that it found by site.
pub async fn reenter(call: &Rc<Call>, tab: &Rc<Tab>) -> Outcome<Permit> {
    call.note_tab(tab.id);
    Permit::issue(call, tab, tab.top().await?, Tier::Full)
}
