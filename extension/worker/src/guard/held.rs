//! Decides navigations that the rules sent to the worker.
//!
//! Letting one go on is always safe: it meets the rules again.

use std::cell::RefCell;

use reins_shared::policy::{Place, Tier};

use super::{claims, sync, watch};
use crate::{
    chrome::{self, RequestFacts},
    tabs::{self, Tab},
    waiting,
};

/// The browser describes a held navigation, and sorts its tab, a moment after it is held.
const PATIENCE_MS: u32 = 1000;
/// A page's prefetch also has no initiator, but is dropped as soon as it is redirected.
const PREFETCH_LIFETIME_MS: u32 = 60;
const MAX_HELD: usize = 200;

/// A navigation that may be held. The browser does not say which are.
struct Held {
    request: RequestFacts,
    is_taken: bool,
}

thread_local! {
    static HELD: RefCell<Vec<Held>> = RefCell::default();
}

pub fn on_request(request: &RequestFacts) {
    if let Some(tab) = tabs::known(request.tab_id) {
        tab.progress.borrow_mut().has_initiator |= request.initiator.is_some();
    }
    forget(&request.request_id);
    HELD.with_borrow_mut(|held| {
        held.drain(..held.len().saturating_sub(MAX_HELD));
        held.push(Held { request: request.clone(), is_taken: false });
    });
}

/// A request that was answered or has failed is not being held.
pub fn on_ended(request: &RequestFacts) {
    forget(&request.request_id);
}

/// Whether the request was still being held.
fn forget(id: &str) -> bool {
    HELD.with_borrow_mut(|held| {
        held.extract_if(.., |held| held.request.request_id == id).count() > 0
    })
}

fn take(held_url: &str) -> Option<RequestFacts> {
    // As a query, a URL has its apostrophes escaped.
    let escaped = |url: &str| url.replace('\'', "%27");
    let url = escaped(held_url.split_once('?')?.1);
    HELD.with_borrow_mut(|held| {
        let is_it = |held: &&mut Held| !held.is_taken && escaped(&held.request.url) == url;
        let held = held.iter_mut().rfind(is_it)?;
        held.is_taken = true;
        Some(held.request.clone())
    })
}

/// The URL to go on to, or `None` to leave the tab where it is.
pub async fn decide(url: &str, is_revisit: bool) -> Option<String> {
    let mut request = None;
    waiting::soon(PATIENCE_MS, || {
        request = take(url);
        request.is_some()
    })
    .await;
    let request = request?;
    let may_go_on = may_go_on(&request, is_revisit).await;
    forget(&request.request_id);
    if may_go_on {
        drop(sync().await);
    }
    may_go_on.then_some(request.url)
}

async fn may_go_on(request: &RequestFacts, is_revisit: bool) -> bool {
    let id = request.tab_id;
    waiting::soon(PATIENCE_MS, || watch::is_persons(id) || claims::get(id).is_some()).await;
    let Some((tab, claim)) = tabs::known(id).zip(claims::get(id)) else {
        return watch::is_persons(id);
    };
    let place = Place::of(&request.url);
    if claim.policy().tier(&place) == Tier::Full {
        return true;
    }
    if !is_revisit && is_typed(&tab, request).await {
        drop(super::release(id).await);
        return true;
    }
    tab.progress.borrow_mut().heading = None;
    watch::report_blocked(&tab, &claim, &place, true);
    let is_stray_popup = !tab.progress.borrow().has_shown_a_page && tab.actors.get() == 0;
    if is_stray_popup {
        chrome::close_tab(id);
    }
    false
}

/// Only the person starts a navigation that has no initiator: the debugger's have ours.
async fn is_typed(tab: &Tab, request: &RequestFacts) -> bool {
    let looks_typed = || {
        let progress = tab.progress.borrow();
        let is_heading_for_a_site =
            progress.heading.as_ref().is_some_and(|url| url.starts_with("http"));
        is_heading_for_a_site && !progress.has_initiator
    };
    if request.initiator.is_some() || request.method != "GET" || !looks_typed() {
        return false;
    }
    waiting::sleep(PREFETCH_LIFETIME_MS).await;
    forget(&request.request_id) && looks_typed()
}
