//! The browser's list of tabs, kept until something may have changed it.

use std::cell::{Cell, RefCell};

use reins_shared::{Millis, TabId, failure::Outcome};

use crate::chrome::{self, TabFacts};

/// Chrome reports a new title up to 200 ms late, so what an action did is not yet known by then.
const REPORTING_DELAY_MS: Millis = 300;

thread_local! {
    static ALL: RefCell<Option<Vec<TabFacts>>> = RefCell::default();
    static ACTIVE: Cell<Option<TabId>> = const { Cell::new(None) };
    /// Counts changes, so that an answer that one overtook is not kept.
    static CHANGES: Cell<u64> = const { Cell::new(0) };
    static UNSETTLED_UNTIL: Cell<Millis> = const { Cell::new(0) };
}

/// A tab's address, title or state has changed, or may be about to.
pub fn on_tab_changed() {
    ALL.take();
    UNSETTLED_UNTIL.set(chrome::now() + REPORTING_DELAY_MS);
}

/// A tab came, went or moved, or another tab or window is in front.
pub fn on_rearranged() {
    on_tab_changed();
    ACTIVE.set(None);
    CHANGES.set(CHANGES.get() + 1);
}

pub async fn all() -> Outcome<Vec<TabFacts>> {
    if let Some(all) = ALL.with_borrow(Clone::clone) {
        return Ok(all);
    }
    let asked = chrome::now();
    let all = chrome::all_tabs().await?;
    if asked > UNSETTLED_UNTIL.get() {
        ALL.set(Some(all.clone()));
    }
    Ok(all)
}

pub async fn active() -> Outcome<Option<TabId>> {
    if let Some(id) = ACTIVE.get() {
        return Ok(Some(id));
    }
    let changes = CHANGES.get();
    let id = chrome::active_tabs().await?.first().map(|tab| tab.id);
    if changes == CHANGES.get() {
        ACTIVE.set(id);
    }
    Ok(id)
}
