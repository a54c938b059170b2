//! Which tab a command goes to.

use std::{cell::RefCell, rc::Rc};

use reins_shared::{
    Millis, TabId,
    failure::{Code, Failure, Outcome},
    state::{Asker, Caller},
    wire::Request,
};

use super::{Tab, gone, known, strip};
use crate::{
    chrome::{self, Storage},
    guard::claims,
    page::refs,
};

const LAST_USED_KEY: &str = "lastUsed";
const LAST_USED_MS: Millis = 10 * 60_000;

thread_local! {
    /// The tab that each agent last used outside a session, and when.
    static LAST_USED: RefCell<Vec<(Asker, TabId, Millis)>> = RefCell::default();
}

pub async fn load() {
    let mut used: Vec<(Asker, TabId, Millis)> =
        Storage::Session.get(LAST_USED_KEY).await.unwrap_or_default();
    // Only changes of tab are saved, so the time is not known. Asking is safer than guessing.
    used.iter_mut().for_each(|(_, _, time)| *time = chrome::now());
    LAST_USED.set(used);
}

fn has_own_tabs(caller: &Caller) -> bool {
    !caller.admin || caller.asker.session.is_some()
}

pub fn note_use(caller: &Caller, tab: TabId) {
    if has_own_tabs(caller) {
        return;
    }
    let is_new = last_used(caller) != Some(tab);
    LAST_USED.with_borrow_mut(|used| {
        used.retain(|(asker, ..)| *asker != caller.asker);
        used.push((caller.asker.clone(), tab, chrome::now()));
        if is_new {
            Storage::Session.put(LAST_USED_KEY, used);
        }
    });
}

fn last_used(caller: &Caller) -> Option<TabId> {
    let used = LAST_USED
        .with_borrow(|used| used.iter().find(|(asker, ..)| *asker == caller.asker).cloned());
    let (_, tab, time) = used?;
    (chrome::now() < time + LAST_USED_MS && known(tab).is_some()).then_some(tab)
}

/// Whether the caller may know that the tab exists.
pub fn is_visible(caller: &Caller, tab: TabId) -> bool {
    caller.admin || claims::get(tab).is_some_and(|claim| claim.is_owned_by(caller))
}

pub async fn choose(caller: &Caller, request: &Request) -> Outcome<Rc<Tab>> {
    let id = match (request.command.anchor(), request.tab) {
        (Some(name), given) => {
            let tab = refs::resolve(name)?.tab;
            if !is_visible(caller, tab) {
                return Err(refs::stale(name));
            }
            if let Some(given) = given.filter(|given| *given != tab) {
                return Err(Code::StaleRef.because(format!(
                    "{name} is in tab {tab}, not {given} — drop --tab, or take a snapshot of that tab"
                )));
            }
            tab
        }
        (None, Some(id)) => id,
        (None, None) => implied(caller).await?,
    };
    known(id).filter(|_| is_visible(caller, id)).ok_or_else(|| gone(id))
}

async fn implied(caller: &Caller) -> Outcome<TabId> {
    let mut candidates = if has_own_tabs(caller) {
        claims::tabs_of(caller)
    } else {
        strip::active().await?.into_iter().chain(last_used(caller)).collect()
    };
    candidates.dedup();
    match candidates[..] {
        [only] => Ok(only),
        _ => Err(ambiguous(caller, candidates)),
    }
}

fn ambiguous(caller: &Caller, candidates: Vec<TabId>) -> Failure {
    let mut failure = Code::AmbiguousTab.because(match candidates[..] {
        [] => "you have no tab — make one with `reins open URL`, or pass --tab".into(),
        [active, last] if !has_own_tabs(caller) => {
            format!("tab {active} is active, but you last used tab {last} — choose with --tab")
        }
        _ => {
            let ids: Vec<_> = candidates.iter().map(TabId::to_string).collect();
            format!("you have several tabs ({}) — choose with --tab", ids.join(", "))
        }
    });
    failure.detail.candidates = candidates;
    failure
}
