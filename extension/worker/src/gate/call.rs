//! One command in progress: who sent it, what binds it, and what the audit log will say.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use futures_util::lock::OwnedMutexGuard;
use reins_shared::{
    Millis, TabId,
    audit::Entry,
    command::Command,
    failure::{Code, Failure, Outcome},
    policy::{Place, Policy, Tier},
    reply::Reply,
    state::{Asker, Caller},
    wire::Request,
};

use super::once::Loan;
use crate::{
    audit, chrome,
    guard::claims,
    link::Connection,
    store,
    tabs::{self, Tab},
};

/// Time kept back from a wait, so that its own error is heard before the timeout's.
const RESERVE_MS: u32 = 150;

pub struct Call {
    pub request: Request,
    pub connection: Rc<Connection>,
    /// The caller as of a revision of the state.
    caller: RefCell<(u64, Rc<Caller>)>,
    deadline: Millis,
    has_acted: Cell<bool>,
    on_timeout: RefCell<Option<Failure>>,
    entry: RefCell<Entry>,
    loan: Option<Rc<Loan>>,
    acting_on: RefCell<Option<Rc<Tab>>>,
    turn: RefCell<Option<OwnedMutexGuard<()>>>,
}

impl Call {
    pub fn admit(connection: Rc<Connection>, request: Request) -> Outcome<Rc<Self>> {
        store::require_sound()?;
        let caller = store::state().authenticate(&request.caller)?;
        let mut entry = audit::entry(&caller.name, &request.command.name());
        entry.session.clone_from(&caller.asker.session);
        Ok(Rc::new(Self {
            deadline: entry.time + Millis::from(request.timeout_ms()),
            loan: request.command.tier().and_then(|_| Loan::take(&caller.asker)),
            caller: RefCell::new((store::revision(), Rc::new(caller))),
            entry: RefCell::new(entry),
            has_acted: Cell::new(false),
            on_timeout: RefCell::default(),
            acting_on: RefCell::default(),
            turn: RefCell::default(),
            request,
            connection,
        }))
    }

    pub fn command(&self) -> &Command {
        &self.request.command
    }

    /// The caller as it stands now, so that a revocation also stops a command under way.
    pub fn caller(&self) -> Outcome<Rc<Caller>> {
        let mut cached = self.caller.borrow_mut();
        if cached.0 != store::revision() {
            store::require_sound()?;
            *cached =
                (store::revision(), Rc::new(store::state().authenticate(&self.request.caller)?));
        }
        Ok(cached.1.clone())
    }

    /// What binds the caller now, with the limits of a tab if one is named.
    pub fn policy(&self, tab: Option<TabId>) -> Outcome<Policy> {
        let caller = self.caller()?;
        let claim = tab.and_then(claims::get);
        let on_tab = claim.iter().flat_map(|claim| claim.layers.iter().cloned());
        let layers = on_tab.chain(caller.all_layers());
        let mut policy = store::state().policy(Some(&caller.asker), layers, chrome::now());
        policy.grants.extend(self.loan.iter().flat_map(|loan| loan.grants()));
        Ok(policy)
    }

    /// Refuses unless the caller has `need` at a place. A refusal that the person could lift
    /// leaves a request for them.
    pub fn require(&self, tab: Option<TabId>, place: &Place, need: Tier) -> Outcome<()> {
        let policy = self.policy(tab)?;
        let verdict = policy.judge(place);
        self.note_place(place.host(), verdict.tier);
        store::state().store.require_unpaused()?;
        if self.command().runs_scripts() {
            policy.require_scripts()?;
        }
        if verdict.tier < need {
            raise(&policy, &self.caller()?.asker, place, need, &self.command().name());
        } else {
            self.note_use(&policy, place, need);
        }
        verdict.require(need, place)
    }

    /// Spends a grant for one command, if that is what gives `need` at the place.
    pub(super) fn note_use(&self, policy: &Policy, place: &Place, need: Tier) {
        self.loan.iter().for_each(|loan| loan.spend_if_needed(policy, place, need));
    }

    pub fn loan_id(&self) -> Option<u64> {
        self.loan.as_ref().map(|loan| loan.id)
    }

    pub(super) async fn take_turn(&self, tab: &Rc<Tab>) {
        if self
            .acting_on
            .replace(Some(tab.clone()))
            .inspect(|old| old.actors.update(|n| n - 1))
            .is_some()
        {
            self.turn.take();
        }
        tab.actors.update(|actors| actors + 1);
        // These two must get through while another command is stuck in the tab.
        if !matches!(self.command(), Command::Close | Command::Dialog(_)) {
            let turn = tab.turn.clone().lock_owned().await;
            self.turn.replace(Some(turn));
        }
        tab.last_command.replace(self.command().name());
    }

    /// Gives back the tab's turn, and any grant for one command.
    pub async fn finish(&self) {
        let tab = self.acting_on.take();
        if tab.is_some() {
            tabs::strip::on_tab_changed();
        }
        if let Some(loan) = &self.loan {
            // What these return may come from any site.
            use Command::{Cdp, Console, Network, Pdf};
            if matches!(self.command(), Cdp(_) | Console(_) | Network(_) | Pdf(_)) {
                loan.spend_all();
            }
            loan.end(tab.as_deref()).await;
        }
        tab.inspect(|tab| tab.actors.update(|actors| actors - 1));
        self.turn.take();
    }

    /// The time left for waiting, if that is less than `wanted`.
    pub fn patience(&self, wanted: u32) -> u32 {
        let left = u32::try_from(self.deadline.saturating_sub(chrome::now())).unwrap_or(u32::MAX);
        wanted.min(left.saturating_sub(RESERVE_MS))
    }

    /// From here on the command may have changed something, so it is never tried again.
    pub fn begin_acting(&self) {
        self.has_acted.set(true);
    }

    pub fn has_acted(&self) -> bool {
        self.has_acted.get()
    }

    pub fn on_timeout(&self, failure: Failure) {
        self.on_timeout.replace(Some(failure));
    }

    pub fn timed_out(&self) -> Failure {
        let ms = self.request.timeout_ms();
        let tab = self.entry.borrow().tab.and_then(tabs::known);
        let tab = tab.map_or(String::new(), |tab| format!(" in tab {}", tab.id));
        self.on_timeout.take().unwrap_or_else(|| {
            Code::Timeout.because(if self.has_acted() {
                format!("timed out after {ms} ms{tab}, and the outcome is unknown — look at the page before you repeat it")
            } else {
                format!("timed out after {ms} ms{tab}, with nothing done — the page may be hung, busy or showing a dialog; try again, or raise --timeout")
            })
        })
    }

    pub fn note_tab(&self, tab: TabId) {
        self.entry.borrow_mut().tab = Some(tab);
    }

    pub fn note_place(&self, host: Option<&str>, tier: Tier) {
        let mut entry = self.entry.borrow_mut();
        (entry.host, entry.tier) = (host.map(Into::into), Some(tier));
    }

    pub fn note_detail(&self, detail: &str) {
        self.entry.borrow_mut().detail = Some(reins_shared::text::shortened(detail, 2000).into());
    }

    pub fn audit_entry(&self, outcome: &Outcome<Reply>) -> Entry {
        let mut entry = self.entry.take();
        if let Err(Failure { detail, .. }) = outcome
            && detail.host.is_some()
        {
            (entry.host, entry.tier) = (detail.host.clone(), detail.tier);
        }
        entry
    }
}

/// Leaves a request for the person, if their grant would lift this refusal.
pub fn raise(policy: &Policy, asker: &Asker, place: &Place, need: Tier, command: &str) {
    let site = place.site().filter(|_| policy.is_grantable(place, need));
    if let Some(pattern) = site.and_then(|site| policy.profile.pattern_for(site)) {
        // A full queue or a recent denial leaves the refusal as it is.
        drop(store::change(|state, world| {
            state.live.requests.raise(asker, (pattern, need), command, None, world.now)
        }));
    }
}
