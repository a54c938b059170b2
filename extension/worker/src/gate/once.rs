//! "Allow once": a grant is lent to one command at a time, and spent by the first that uses it.

use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};

use reins_shared::{
    policy::{Pattern, Place, Policy, Tier},
    state::{Asker, Expiry, Grant},
};

use crate::{
    chrome::{self, RequestFacts, RequestWatch},
    guard::{self, claims},
    store,
    tabs::Tab,
    waiting,
};

/// How long a spent grant waits for its command's requests.
const SETTLE_MS: u32 = 5000;

pub struct Loan {
    pub id: u64,
    grants: Vec<u64>,
    spent: RefCell<Vec<u64>>,
    /// The guard no longer honours it, and no other command can borrow it yet.
    is_over: Cell<bool>,
    watch: RefCell<Option<RequestWatch>>,
}

thread_local! {
    static LOANS: RefCell<Vec<Rc<Loan>>> = RefCell::default();
    static LAST_ID: Cell<u64> = const { Cell::new(0) };
}

/// The grants of a loan, for as long as it lasts.
pub fn lent(id: u64) -> Vec<(Pattern, Tier)> {
    let loan = LOANS.with_borrow(|loans| loans.iter().find(|loan| loan.id == id).cloned());
    loan.filter(|loan| !loan.is_over.get()).map(|loan| loan.grants()).unwrap_or_default()
}

impl Loan {
    pub fn take(asker: &Asker) -> Option<Rc<Self>> {
        let is_lent =
            |id| LOANS.with_borrow(|loans| loans.iter().any(|loan| loan.grants.contains(id)));
        let state = store::state();
        let is_free = |grant: &&Grant| {
            matches!(grant.expiry, Expiry::Once(_))
                && grant.asker == *asker
                && grant.is_live(chrome::now())
        };
        let free = state.live.requests.grants.iter().filter(is_free).map(|grant| &grant.id);
        let grants: Vec<_> = free.filter(|id| !is_lent(id)).copied().collect();
        if grants.is_empty() {
            return None;
        }
        LAST_ID.set(LAST_ID.get() + 1);
        let loan = Rc::new(Self {
            id: LAST_ID.get(),
            grants,
            spent: RefCell::default(),
            is_over: Cell::new(false),
            watch: RefCell::default(),
        });
        let watched = Rc::downgrade(&loan);
        let see = move |request| {
            Weak::upgrade(&watched).inspect(|loan| loan.on_request(&request));
        };
        loan.watch.replace(Some(RequestWatch::start(see).ok()?));
        LOANS.with_borrow_mut(|loans| loans.push(loan.clone()));
        Some(loan)
    }

    fn live(&self) -> Vec<Grant> {
        let state = store::state();
        state.live.requests.grants.iter().filter(|g| self.grants.contains(&g.id)).cloned().collect()
    }

    pub fn grants(&self) -> Vec<(Pattern, Tier)> {
        self.live().into_iter().map(|grant| (grant.pattern, grant.tier)).collect()
    }

    /// `policy` holds this loan's grants, and gives `need` at the place.
    pub fn spend_if_needed(&self, policy: &Policy, place: &Place, need: Tier) {
        let lent = self.grants();
        let mut without = policy.clone();
        without.grants.retain(|grant| !lent.contains(grant));
        if without.tier(place) < need {
            self.spend(place);
        }
    }

    pub fn spend_all(&self) {
        self.spent.replace(self.grants.clone());
    }

    fn spend(&self, place: &Place) {
        let matching = place.site().map(Pattern::matching).unwrap_or_default();
        let used = self.live().into_iter().filter(|grant| matching.contains(&grant.pattern));
        self.spent.borrow_mut().extend(used.map(|grant| grant.id));
    }

    fn on_request(&self, request: &RequestFacts) {
        let is_passive = ["GET", "HEAD"].contains(&request.method.as_str())
            && !["main_frame", "websocket", "webtransport"].contains(&request.kind.as_str());
        if !is_passive && (request.tab_id < 0 || claims::get(request.tab_id).is_some()) {
            self.spend(&Place::of(&request.url));
        }
    }

    pub async fn end(&self, tab: Option<&Tab>) {
        if let Some(tab) = tab.filter(|_| !self.spent.borrow().is_empty()) {
            waiting::soon(SETTLE_MS, || tab.closed.get() || !tab.log.borrow().is_busy(0, |_| true))
                .await;
        }
        self.is_over.set(true);
        guard::invalidate();
        // Requests still count until the rules that allowed them are gone.
        drop(guard::sync().await);
        self.watch.take();
        let spent = self.spent.take();
        drop(store::change(|state, _| {
            state.live.requests.grants.retain(|grant| !spent.contains(&grant.id));
            Ok(())
        }));
        LOANS.with_borrow_mut(|loans| loans.retain(|loan| loan.id != self.id));
    }
}
