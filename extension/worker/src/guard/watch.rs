//! Follows tabs as they open and navigate: sorts new ones, reports what was blocked, and catches
//! a page that arrived without a request.

use std::cell::RefCell;

use futures_util::FutureExt;
use reins_shared::{
    Millis, TabId,
    audit::Entry,
    failure::Code,
    policy::{Place, Tier, Traffic},
};

use super::{
    bands::{Persons, top_level_domain},
    claims::{self, Claim},
    invalidate,
};
use crate::{
    audit,
    chrome::{self, FrameFacts, RequestFacts},
    gate,
    tabs::{self, Happening, Tab},
    waiting,
};

/// A page that retries in a loop is logged, and asks the person, only this often.
const REPEAT_MS: Millis = 1000;
/// How far apart the debugger and the list of downloads may be in telling of one.
const DOWNLOAD_LISTED_MS: u32 = 1000;
const MAX_RECENTLY_BLOCKED: usize = 100;
/// Past this, a tab binds the workers of whole top-level domains.
const MAX_HOSTS: usize = 500;

thread_local! {
    static PERSONS: RefCell<Persons> = RefCell::default();
    static RECENTLY_BLOCKED: RefCell<Vec<(TabId, Place, Millis)>> = RefCell::default();
}

pub fn persons() -> Persons {
    PERSONS.with_borrow(Clone::clone)
}

pub fn is_persons(tab: TabId) -> bool {
    PERSONS.with_borrow(|persons| persons.contains_key(&tab)) && claims::get(tab).is_none()
}

pub fn forget(tab: TabId) {
    PERSONS.with_borrow_mut(|persons| persons.remove(&tab));
}

/// Exempts a tab from the guard's rules, unless it is guarded.
pub fn settle_as_persons(tab: TabId, url: Option<&str>) {
    if claims::get(tab).is_some() || tabs::known(tab).is_none() {
        return;
    }
    let host = url.and_then(|url| Place::of(url).host().map(Into::into));
    if PERSONS.with_borrow_mut(|persons| persons.insert(tab, host.clone())) != Some(host) {
        invalidate();
    }
}

pub fn on_created(tab: TabId) {
    tabs::add(tab);

    waiting::spawn(async move {
        // If a page opened the tab, the browser has said so by the time it answers this.
        if let Ok(facts) = chrome::tab(tab).await {
            settle_as_persons(tab, Some(facts.pending_url.as_ref().unwrap_or(&facts.url)));
        }
    });
}

pub fn on_popup(source: TabId, tab: TabId, url: String) {
    let Some((claim, opener)) = claims::get(source).zip(tabs::known(source)) else { return };
    let popup = tabs::add(tab);
    popup.opener.set(Some(source));
    popup.last_command.replace(opener.last_command.borrow().clone());
    forget(tab);
    claims::inherit(tab, &claim);
    opener.progress.borrow_mut().note(Happening::Opened { tab, url });
    if let Some(session) = &claim.session {
        waiting::spawn(group(tab, session.clone()));
    }
}

pub async fn group(tab: TabId, session: String) {
    // A popup window cannot hold a group, and the tab is bound either way.
    drop(chrome::add_to_group(tab, &format!("reins {session}")).await);
}

pub fn on_replaced(added: TabId, removed: TabId) {
    tabs::add(added);
    match claims::get(removed) {
        Some(claim) => claims::set(added, Claim::clone(&claim)),
        None => settle_as_persons(added, None),
    }
}

/// Binds a site's workers before its page can start them.
pub fn on_heading_for(frame: &FrameFacts) {
    let Some(claim) = claims::get(frame.tab_id) else {
        if frame.frame_id == 0 && is_persons(frame.tab_id) {
            settle_as_persons(frame.tab_id, Some(&frame.url));
        }
        return;
    };
    let place = Place::of(&frame.url);
    let Some(host) = place.host().filter(|host| !claim.hosts.contains(*host)) else { return };
    let needed = if frame.frame_id == 0 { Traffic::Everything } else { Traffic::Passive };
    if claim.policy().judge(&place).traffic() >= needed {
        let bound = if claim.hosts.len() < MAX_HOSTS { host } else { top_level_domain(host) };
        claims::edit(frame.tab_id, |claim| claim.hosts.insert(bound.into()));
    }
}

/// A restore from history keeps the marks of the visit that was typed, so those alone prove nothing.
fn was_typed(frame: &FrameFacts) -> bool {
    let has = |qualifier| frame.transition_qualifiers.iter().any(|known| known == qualifier);
    (has("from_address_bar") || frame.transition_type == "auto_bookmark")
        && frame.transition_type != "reload"
        && !has("forward_back")
        && !has("client_redirect")
}

pub fn on_committed(tab: &Tab, frame: &FrameFacts) {
    on_heading_for(frame);
    let Some(claim) = claims::get(tab.id).filter(|_| frame.frame_id == 0) else { return };
    let id = tab.id;
    if was_typed(frame) {
        return waiting::spawn(async move { drop(super::release(id).await) });
    }
    // A service worker or the back-forward cache can show a page without asking the network.
    let place = Place::of(&frame.url);
    let is_judged = place.site().is_some()
        || (place == Place::Protected && frame.url != chrome::own_url(chrome::BLANKING_PAGE));
    if is_judged && claim.policy().tier(&place) < Tier::Full {
        report_blocked(tab, &claim, &place, true);
        chrome::blank_tab(id);
    }
    claims::edit(id, |claim| claim.lingering.clear());
}

/// A frame may load from a site that is merely unlisted, but may not leave its file behind.
pub fn on_download(tab: &Tab, url: String) {
    let place = Place::of(&url);
    let is_denied = |claim: &std::rc::Rc<Claim>| {
        place.site().is_some() && claim.policy().tier(&place) == Tier::Deny
    };
    let Some(claim) = claims::get(tab.id).filter(is_denied) else {
        return tab.progress.borrow_mut().note(Happening::Download { url });
    };
    report_blocked(tab, &claim, &place, false);
    let since = chrome::now() - Millis::from(DOWNLOAD_LISTED_MS);
    waiting::spawn(
        waiting::within(DOWNLOAD_LISTED_MS, async move {
            loop {
                let all = chrome::downloads_since(since).await.unwrap_or_default();
                match all.into_iter().find(|item| item.url == url || item.final_url == url) {
                    Some(item) => return chrome::discard_download(item.id).await,
                    None => waiting::sleep(10).await,
                }
            }
        })
        .map(drop),
    );
}

pub fn on_failed(request: &RequestFacts) {
    if request.error.as_deref() != Some("net::ERR_BLOCKED_BY_CLIENT") {
        return;
    }
    let (place, initiator) =
        (Place::of(&request.url), Place::of(request.initiator.as_deref().unwrap_or("")));
    for (id, claim) in claims::all() {
        let is_its_worker =
            request.tab_id < 0 && initiator.host().is_some_and(|host| claim.hosts.contains(host));
        // Another extension may have been the one to block it.
        if (id == request.tab_id || is_its_worker) && claim.policy().tier(&place) < Tier::Full {
            tabs::known(id).inspect(|tab| report_blocked(tab, &claim, &place, false));
        }
    }
}

/// Tells the command that caused it, the audit log, and the person if they could allow it.
pub fn report_blocked(tab: &Tab, claim: &Claim, place: &Place, is_navigation: bool) {
    let policy = claim.policy();
    let verdict = policy.judge(place);
    let refusal = verdict.refusal(Tier::Full, place);
    // A popup's refusal is news to the command that opened it.
    if let Some(opener) = tab.opener.get().and_then(tabs::known).filter(|_| is_navigation) {
        let refusal = refusal.clone();
        opener.progress.borrow_mut().note(Happening::Blocked { refusal, is_navigation: false });
    }
    tab.progress.borrow_mut().note(Happening::Blocked { refusal, is_navigation });
    waiting::wake();

    let now = chrome::now();
    let is_news = RECENTLY_BLOCKED.with_borrow_mut(|recent| {
        recent.retain(|(.., time)| now < time + REPEAT_MS);
        let is_repeat = recent.iter().any(|(id, known, _)| *id == tab.id && known == place);
        let is_news = (is_navigation || !is_repeat) && recent.len() < MAX_RECENTLY_BLOCKED;
        recent.extend(is_news.then(|| (tab.id, place.clone(), now)));
        is_news
    });
    if !is_news {
        return;
    }
    let driver = claim.driver.as_ref();
    let name = driver.map(|driver| &driver.name).or(claim.owner.as_ref().map(|owner| &owner.name));
    audit::record(Entry {
        session: driver.and_then(|driver| driver.asker.session.clone()),
        tab: Some(tab.id),
        host: place.host().map(Into::into),
        tier: Some(verdict.tier),
        outcome: audit::code_name(Code::PolicyDenied),
        ..audit::entry(name.map_or("", |name| name), "guard")
    });
    if let Some(driver) = driver {
        gate::raise(&policy, &driver.asker, place, Tier::Full, &tab.last_command.borrow());
    }
}
