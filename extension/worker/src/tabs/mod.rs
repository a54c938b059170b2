//! What the worker knows of each tab.

pub mod choice;
mod documents;
mod progress;
pub mod strip;

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

pub use documents::{Document, Documents, Surface, place_of};
use futures_util::lock::Mutex;
pub use progress::{Happening, Mark, Progress};
use reins_shared::{
    TabId,
    failure::{Code, Failure},
};

use crate::{commands::Baselines, debugger};

#[derive(Default)]
pub struct Tab {
    pub id: TabId,
    /// Held by a command that acts, so that two callers' input never interleaves.
    pub turn: std::sync::Arc<Mutex<()>>,
    /// How many commands are acting on it or waiting to.
    pub actors: Cell<u32>,
    /// The last command that acted on it, which a request from the guard names.
    pub last_command: RefCell<String>,
    /// The guarded tab whose page opened it.
    pub opener: Cell<Option<TabId>>,
    pub closed: Cell<bool>,
    pub crashes: Cell<u32>,
    pub documents: Documents,
    pub progress: RefCell<Progress>,
    pub session: RefCell<debugger::Session>,
    pub log: RefCell<debugger::Log>,
    pub baselines: Baselines,
}

thread_local! {
    static TABS: RefCell<HashMap<TabId, Rc<Tab>>> = RefCell::default();
}

pub fn known(id: TabId) -> Option<Rc<Tab>> {
    TABS.with_borrow(|tabs| tabs.get(&id).cloned())
}

pub fn all() -> Vec<Rc<Tab>> {
    TABS.with_borrow(|tabs| tabs.values().cloned().collect())
}

/// Starts following a tab that the browser has told us of.
pub fn add(id: TabId) -> Rc<Tab> {
    let new = || Rc::new(Tab { id, ..Tab::default() });
    TABS.with_borrow_mut(|tabs| tabs.entry(id).or_insert_with(new).clone())
}

pub fn remove(id: TabId) {
    TABS.with_borrow_mut(|tabs| tabs.remove(&id)).inspect(|tab| tab.closed.set(true));
}

/// Also the answer for a tab that the caller may not know of.
pub fn gone(id: TabId) -> Failure {
    Code::TabGone.because(format!("there is no tab {id} — see `reins tabs`"))
}
