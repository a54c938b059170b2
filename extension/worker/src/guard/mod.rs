//! The guard: makes the requests of tabs that agents have acted on obey the tiers.

mod bands;
pub mod claims;
pub mod held;
mod install;
mod rules;
mod table;
#[cfg(test)]
mod tests;
pub mod watch;

pub use install::{invalidate, sync};
use reins_shared::{
    TabId,
    failure::{Code, Outcome},
};

use crate::{chrome, debugger, gate::Permit, store, tabs, waiting};

pub async fn load() {
    let open = chrome::all_tabs().await.unwrap_or_default();
    for tab in &open {
        tabs::add(tab.id).progress.borrow_mut().has_shown_a_page = true;
    }
    claims::load().await;
}

/// Sorts the tabs that were open at the start, and then lets rules be installed.
pub fn resume() {
    waiting::spawn(async {
        // Events that woke the worker come first, and may show a tab to be an agent's popup.
        for tab in chrome::all_tabs().await.unwrap_or_default() {
            watch::settle_as_persons(tab.id, Some(&tab.url));
        }
        install::begin().await;
    });
}

/// Puts a tab under guard for a command that is about to act on it.
pub async fn take(permit: &Permit) -> Outcome<()> {
    let (call, tab) = (permit.call(), permit.tab());
    if claims::get(tab.id).is_none() {
        let frames = tab.frames().await?;
        claims::edit(tab.id, |claim| {
            let documents = frames.iter().chain([permit.document()]);
            claim
                .hosts
                .extend(documents.filter_map(|document| document.place.host()).map(Into::into));
        });
    }
    claims::drive(tab.id, &*call.caller()?, call.loan_id())?;
    claims::saved().await?;
    sync().await
}

/// Gives a tab back to the person.
pub async fn release(tab: TabId) -> Outcome<()> {
    claims::forget(tab);
    watch::settle_as_persons(tab, None);
    debugger::detach(tab).await;
    sync().await
}

pub async fn hand_over(tab: TabId, agent: &str) -> Outcome<()> {
    let state = store::state();
    let agent = state.store.agents.iter().find(|known| known.name == agent);
    let agent = agent.ok_or_else(|| Code::NotFound.because("that agent was removed"))?;
    let top = tabs::known(tab).ok_or_else(|| tabs::gone(tab))?.top().await?;
    claims::hand_over(tab, agent, top.place.host());
    claims::saved().await?;
    sync().await
}
