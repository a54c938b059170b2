//! The record of each guarded tab: whose it is, and what binds it.
//!
//! A claim holds copies of its limits, so they outlast its agent and its session. Claims are kept
//! in local storage, so they also outlast a reload of the extension.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
};

use futures_util::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
};
use reins_shared::{
    TabId,
    failure::{Code, Outcome},
    policy::{Layer, Policy, Scope, Source, stack},
    state::{Agent, AgentId, Asker, Caller, State},
};
use serde::{Deserialize, Serialize};

use crate::{
    chrome::{self, Storage},
    gate::once,
    popup, store, tabs, waiting,
};

const KEY_PREFIX: &str = "guard:";
/// A page's last requests leave after its tab has closed.
const AFTERLIFE_MS: u32 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub id: AgentId,
    pub name: String,
    /// As opposed to having been handed the tab.
    opened: bool,
}

/// Whoever acted on the tab last. What they started is bound by their limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Driver {
    pub asker: Asker,
    pub name: String,
    layers: Vec<Layer>,
    #[serde(skip)]
    loan: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub owner: Option<Owner>,
    pub session: Option<String>,
    /// They bind whoever drives the tab.
    pub layers: Vec<Layer>,
    pub driver: Option<Driver>,
    /// The limits of other agents that acted on this page, whose scripts may still be running.
    pub lingering: Vec<Layer>,
    /// The sites shown in it, whose workers may act for it.
    pub hosts: BTreeSet<String>,
}

impl Claim {
    pub fn is_owned_by(&self, caller: &Caller) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.id == caller.asker.agent)
    }

    pub fn was_opened_by(&self, caller: &Caller) -> bool {
        self.is_owned_by(caller) && self.owner.as_ref().is_some_and(|owner| owner.opened)
    }

    /// What binds the tab's own requests.
    pub fn policy(&self) -> Policy {
        let driver = self.driver.as_ref();
        let layers =
            self.layers.iter().chain(&self.lingering).chain(driver.iter().flat_map(|d| &d.layers));
        let layers = layers.filter(|layer| layer.scope.restricts_sites()).cloned();
        let mut policy = store::state().policy(driver.map(|d| &d.asker), layers, chrome::now());
        policy
            .grants
            .extend(driver.and_then(|driver| driver.loan).into_iter().flat_map(once::lent));
        policy
    }
}

type Saving = Shared<LocalBoxFuture<'static, chrome::Result<()>>>;

thread_local! {
    static CLAIMS: RefCell<BTreeMap<TabId, Rc<Claim>>> = RefCell::default();
    static CLOSED: RefCell<BTreeMap<TabId, Rc<Claim>>> = RefCell::default();
/// The last write. Storage takes them in order.
    static SAVING: RefCell<Option<Saving>> = RefCell::default();
}

fn key(tab: TabId) -> String {
    format!("{KEY_PREFIX}{tab}")
}

pub async fn load() {
    for (key, value) in Storage::Local.all().await.unwrap_or_default() {
        let Some(tab) = key.strip_prefix(KEY_PREFIX).and_then(|id| id.parse().ok()) else {
            continue;
        };
        if tabs::known(tab).is_none() {
            Storage::Local.remove(&key);
            continue;
        }
        let claim = value.as_str().and_then(|text| serde_json::from_str(text).ok());
        let unreadable = || Claim { layers: lockdown(), ..Claim::default() };
        CLAIMS.with_borrow_mut(|claims| {
            claims.insert(tab, Rc::new(claim.unwrap_or_else(unreadable)))
        });
    }
}

pub fn get(tab: TabId) -> Option<Rc<Claim>> {
    CLAIMS.with_borrow(|claims| claims.get(&tab).cloned())
}

pub fn all() -> Vec<(TabId, Rc<Claim>)> {
    CLAIMS.with_borrow(|claims| claims.iter().map(|(tab, claim)| (*tab, claim.clone())).collect())
}

/// The caller's own tabs: those of its session if it has one.
pub fn tabs_of(caller: &Caller) -> Vec<TabId> {
    let is_own = |claim: &Claim| match &caller.asker.session {
        Some(_) => claim.session == caller.asker.session,
        None => claim.is_owned_by(caller),
    };
    all().into_iter().filter(|(_, claim)| is_own(claim)).map(|(tab, _)| tab).collect()
}

pub fn set(tab: TabId, claim: Claim) {
    if get(tab).as_deref() == Some(&claim) || tabs::known(tab).is_none() {
        return;
    }
    SAVING.set(Some(Storage::Local.put(&key(tab), &claim).boxed_local().shared()));
    CLAIMS.with_borrow_mut(|claims| claims.insert(tab, Rc::new(claim)));
    super::invalidate();
    popup::refresh();
}

/// Changes a tab's claim, making one if it has none.
pub fn edit<T>(tab: TabId, change: impl FnOnce(&mut Claim) -> T) -> T {
    let mut claim = get(tab).map(Rc::unwrap_or_clone).unwrap_or_default();
    let result = change(&mut claim);
    set(tab, claim);
    result
}

pub async fn saved() -> Outcome<()> {
    let Some(saving) = SAVING.with_borrow(Clone::clone) else { return Ok(()) };
    saving.await.map_err(|error| {
        Code::GuardFailed
            .because(format!("the tab's guard could not be saved ({error}) — free some disk space"))
    })
}

/// Every claim that the rules must enforce, those of tabs that have just closed included.
pub fn enforced() -> Vec<(TabId, Rc<Claim>)> {
    all().into_iter().chain(CLOSED.with_borrow(Clone::clone)).collect()
}

pub fn on_closed(tab: TabId) {
    if let Some(claim) = get(tab) {
        CLOSED.with_borrow_mut(|closed| closed.insert(tab, claim));
        waiting::spawn(async move {
            waiting::sleep(AFTERLIFE_MS).await;
            CLOSED.with_borrow_mut(|closed| closed.remove(&tab));
            super::invalidate();
        });
    }
    forget(tab);
}

pub fn forget(tab: TabId) {
    super::watch::forget(tab);
    if CLAIMS.with_borrow_mut(|claims| claims.remove(&tab)).is_some() {
        Storage::Local.remove(&key(tab));
        super::invalidate();
        popup::refresh();
    }
}

pub fn open(tab: TabId, caller: &Caller, host: Option<&str>) {
    let claim = Claim {
        owner: Some(Owner { id: caller.asker.agent, name: caller.name.clone(), opened: true }),
        session: caller.asker.session.clone(),
        layers: caller.layers.clone(),
        hosts: host.into_iter().map(Into::into).collect(),
        ..Claim::default()
    };
    set(tab, claim);
}

pub fn hand_over(tab: TabId, agent: &Agent, host: Option<&str>) {
    edit(tab, |claim| {
        claim.owner = Some(Owner { id: agent.id, name: agent.name.clone(), opened: false });
        claim.layers.clone_from(&agent.layers);
        (claim.session, claim.driver) = (None, None);
        claim.hosts.extend(host.map(Into::into));
    });
}

/// A popup is bound as its opener is.
pub fn inherit(tab: TabId, opener: &Claim) {
    let owner = opener.owner.clone().map(|owner| Owner { opened: true, ..owner });
    set(tab, Claim { owner, ..opener.clone() });
}

pub fn drive(tab: TabId, caller: &Caller, loan: Option<u64>) -> Outcome<()> {
    let layers = caller.all_layers().collect();
    let driver = Driver { asker: caller.asker.clone(), name: caller.name.clone(), layers, loan };
    if get(tab).is_some_and(|claim| claim.driver.as_ref() == Some(&driver)) {
        return Ok(());
    }
    edit(tab, |claim| {
        if let Some(last) =
            claim.driver.as_ref().filter(|last| last.asker.agent != caller.asker.agent)
        {
            let by_token =
                last.layers.iter().filter(|layer| matches!(layer.source, Source::Agent(_)));
            stack(&mut claim.lingering, by_token.cloned())?;
        }
        claim.driver = Some(driver);
        Ok(())
    })
}

/// Passes new limits of agents and sessions on to their tabs, and closes ended sessions' tabs.
pub fn follow(before: &State, after: &State) {
    if before.store.agents == after.store.agents && before.live.sessions == after.live.sessions {
        return;
    }
    let limits = |state: &State, agent: Option<AgentId>, session: &Option<String>| {
        let agent = agent.and_then(|id| state.store.agent(id)).map(|agent| agent.layers.clone());
        let session = state.session_by_id(session.as_deref()).map(|session| session.layers.clone());
        agent.into_iter().chain(session).flatten()
    };
    for (tab, claim) in all() {
        let mut claim = Rc::unwrap_or_clone(claim);
        narrow(
            &mut claim.layers,
            limits(after, claim.owner.as_ref().map(|o| o.id), &claim.session),
        );
        if let Some(Driver { asker, layers, .. }) = &mut claim.driver {
            narrow(layers, limits(after, Some(asker.agent), &asker.session));
        }
        let is_open_in = |state: &State| state.session_by_id(claim.session.as_deref()).is_some();
        if is_open_in(before) && !is_open_in(after) {
            waiting::spawn(crate::debugger::close_despite_page(tab));
        }
        set(tab, claim);
    }
}

/// A tab that its agent has filled with layers must not be able to veto one more.
fn narrow(layers: &mut Vec<Layer>, more: impl Iterator<Item = Layer>) {
    if stack(layers, more).is_err() {
        *layers = lockdown();
    }
}

/// Limits that allow nothing.
pub fn lockdown() -> Vec<Layer> {
    vec![Layer { source: Source::Tab, scope: Arc::new(Scope::nothing()) }]
}
