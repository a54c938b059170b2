//! Keeps Chrome's session rules equal to what the claims and the policy call for.

use std::{cell::RefCell, rc::Rc};

use reins_shared::{
    failure::{Code, Failure, Outcome},
    policy::Policy,
};

use super::{
    bands::{self, Band, Guarded, Judge},
    claims,
    rules::{self, Rule},
    table::{self, Clause},
    watch,
};
use crate::{chrome, debugger, tabs, waiting};

struct Installed {
    band: Band,
    clauses: Rc<[Clause]>,
    ids: Vec<u32>,
}

#[derive(Default)]
struct Progress {
    /// How many changes were made, and how many of them Chrome's rules reflect.
    wanted: u64,
    done: u64,
    failure: Option<Failure>,
}

thread_local! {
    static PROGRESS: RefCell<Progress> = RefCell::default();
}

/// Notes that the rules may be out of date. They are brought up to date in the background.
pub fn invalidate() {
    PROGRESS.with_borrow_mut(|progress| progress.wanted += 1);
    waiting::wake();
}

/// Returns once every change so far is in force.
pub async fn sync() -> Outcome<()> {
    let wanted = PROGRESS.with_borrow(|progress| progress.wanted);
    waiting::until(|| PROGRESS.with_borrow(|progress| progress.done >= wanted)).await;
    PROGRESS.with_borrow(|progress| progress.failure.clone().map_or(Ok(()), Err))
}

/// The one task that writes rules. It never ends.
pub async fn begin() {
    // Rules that a stopped worker left stay in force until the first update replaces them.
    let leftovers = chrome::session_rule_ids().await.unwrap_or_default();
    let mut rulebook = Rulebook {
        last_id: leftovers.iter().copied().max().unwrap_or(0),
        leftovers,
        installed: Vec::new(),
    };
    loop {
        waiting::until(|| PROGRESS.with_borrow(|progress| progress.done < progress.wanted)).await;
        let wanted = PROGRESS.with_borrow(|progress| progress.wanted);
        let failure = rulebook.update().await.err();
        PROGRESS.with_borrow_mut(|progress| (progress.done, progress.failure) = (wanted, failure));
        waiting::wake();
    }
}

struct Rulebook {
    installed: Vec<Installed>,
    leftovers: Vec<u32>,
    last_id: u32,
}

impl Rulebook {
    async fn update(&mut self) -> Outcome<()> {
        let guarded = claims::enforced().into_iter().map(|(tab, claim)| Guarded {
            tab,
            policy: claim.policy(),
            hosts: claim.hosts.clone(),
        });
        let mut guarded: Vec<_> = guarded.collect();
        for Guarded { tab, policy, .. } in &guarded {
            let is_unconfined =
                tabs::known(*tab).is_some_and(|tab| tab.session.borrow().is_unconfined);
            if is_unconfined && policy.restricts_sites() {
                debugger::detach(*tab).await;
            }
        }
        let bands = bands::arrange(&guarded, &watch::persons());
        let needs_rules = !bands.is_empty();

        if let Err(error) = self.install(bands).await {
            // The old rules may allow too much, so let guarded tabs send nothing at all.

            let lockdown = Policy { layers: claims::lockdown(), ..Policy::default() };
            guarded.iter_mut().for_each(|tab| tab.policy = lockdown.clone());
            drop(self.install(bands::arrange(&guarded, &watch::persons())).await);
            return Err(Code::GuardFailed.because(format!(
                "the browser refused the guard's rules ({error}), so guarded tabs can send nothing — \
                 use fewer host:port rules or fewer distinct scopes"
            )));
        }
        // Without access to a site, Chrome silently skips the rule that stops navigations to it.
        if needs_rules && !chrome::may_reach_every_site().await? {
            return Err(Code::GuardFailed.because(
                "the guard needs access to every site — set the reins extension's site access to \
                 \"On all sites\"",
            ));
        }
        Ok(())
    }

    /// Sends only the bands that differ from those in force.
    async fn install(&mut self, bands: Vec<Band>) -> chrome::Result<()> {
        let is_installed = |band: &Band| self.installed.iter().any(|known| known.band == *band);
        let mut fresh: Vec<Installed> = Vec::new();
        for band in bands.iter().filter(|band| !is_installed(band)) {
            let twin = self.installed.iter().chain(&fresh).find(|known| known.band.1 == band.1);
            let clauses =
                twin.map_or_else(|| clauses_of(&band.1).into(), |twin| twin.clauses.clone());
            fresh.push(Installed { band: band.clone(), clauses, ids: Vec::new() });
        }
        let outdated = self.installed.iter().filter(|known| !bands.contains(&known.band));
        let remove: Vec<_> =
            outdated.flat_map(|known| &known.ids).chain(&self.leftovers).copied().collect();
        if fresh.is_empty() && remove.is_empty() {
            return Ok(());
        }

        let held_url = chrome::own_url("held");
        let mut add = Vec::new();
        for Installed { band, clauses, ids } in &mut fresh {
            for rule in rules::write(clauses, &band.0, &held_url) {
                self.last_id += 1;
                ids.push(self.last_id);
                add.push(Rule { id: self.last_id, ..rule });
            }
        }
        chrome::update_session_rules(&remove, &add).await?;
        self.leftovers.clear();
        self.installed.retain(|known| bands.contains(&known.band));
        self.installed.extend(fresh);
        Ok(())
    }
}

pub fn clauses_of(judge: &Judge) -> Vec<Clause> {
    match judge {
        Judge::Nobody => table::flatten(&Policy::default()),
        Judge::Policy(policy) => table::flatten(policy),
        Judge::Protections(ports) => table::protections(ports),
    }
}
