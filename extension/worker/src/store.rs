//! Holds the state, and keeps storage, the guard and the toolbar in step with it.
//!
//! A change is applied in one synchronous step, so two can never interleave or undo each other.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use futures_util::lock::Mutex;
use gloo_timers::callback::Timeout;
use reins_shared::{
    failure::{Code, Outcome},
    policy::{Scope, Tier},
    state::{State, Store, World},
    text::split_at_chars,
};
use serde_json::Value;

use crate::{
    attention,
    chrome::{self, Storage},
    guard, popup, waiting,
};

const STORE_KEY: &str = "store";
const DAMAGED_KEY: &str = "damagedStore";
const ID_KEY: &str = "id";
const LIVE_KEY: &str = "live";
const ID_DIGITS: usize = 8;

#[derive(Default)]
struct Held {
    state: Rc<State>,
    /// The state that storage has.
    saved: Rc<State>,
    revision: u64,
    id: String,
    damage: Option<String>,
    managed_error: Option<String>,
    next_expiry: Option<Timeout>,
}

thread_local! {
    static HELD: RefCell<Held> = RefCell::default();
    static SAVING: Rc<Mutex<()>> = Rc::default();
}

pub fn state() -> Rc<State> {
    HELD.with_borrow(|held| held.state.clone())
}

pub fn revision() -> u64 {
    HELD.with_borrow(|held| held.revision)
}

pub fn browser_id() -> String {
    HELD.with_borrow(|held| held.id.clone())
}

pub fn damage() -> Option<String> {
    HELD.with_borrow(|held| held.damage.clone())
}

pub fn managed_error() -> Option<String> {
    HELD.with_borrow(|held| held.managed_error.clone())
}

/// Refuses while the policy cannot be known.
pub fn require_sound() -> Outcome<()> {
    let why = match (damage(), managed_error()) {
        (Some(why), _) => {
            format!(
                "the policy store is unreadable ({why}) — repair it from the reins extension popup"
            )
        }
        (_, Some(why)) => {
            format!(
                "the managed policy is invalid ({why}) — ask the browser's administrator to fix it"
            )
        }
        _ => return Ok(()),
    };
    Err(reins_shared::failure::Failure::blocked(why))
}

fn denying_everything() -> Store {
    let mut store = Store::default();
    Arc::make_mut(&mut store.profile).set_default(Tier::Deny);
    store
}

async fn read_store() -> Result<Store, String> {
    Storage::Local.keep_from_pages().await.map_err(|error| error.0)?;
    let stored = Storage::Local.all().await.map_err(|error| error.0)?;
    match stored.get(STORE_KEY) {
        Some(Value::String(text)) => Store::open(text),
        Some(_) => Err("it is not text".into()),
        // The id is written after the store, so with an id this is no fresh install.
        None if stored.contains_key(ID_KEY) => Err("it is missing".into()),
        None => {
            let fresh = Store::default();
            Storage::Local.put(STORE_KEY, &fresh).await.map(|()| fresh).map_err(|error| error.0)
        }
    }
}

pub async fn load() {
    let (store, live, id, ()) = futures_util::join!(
        read_store(),
        Storage::Session.get(LIVE_KEY),
        Storage::Local.get::<String>(ID_KEY),
        read_managed(),
    );
    HELD.with_borrow_mut(|held| {
        held.damage = store.as_ref().err().cloned();
        held.id = id.unwrap_or_default();
        // Above any revision that a stopped worker gave out.
        held.revision = chrome::now() * 1000;
        let state = Rc::make_mut(&mut held.state);
        state.store = store.unwrap_or_else(|_| denying_everything());
        state.live = live.unwrap_or_default();
        held.saved = held.state.clone();
    });
    if browser_id().is_empty() {
        renew_id().await;
    }
}

pub async fn renew_id() {
    let id = split_at_chars(&chrome::random(), ID_DIGITS).0.to_owned();
    drop(Storage::Local.put(ID_KEY, &id).await);
    HELD.with_borrow_mut(|held| held.id = id);
}

pub async fn read_managed() {
    let scope = match Storage::Managed.all().await.map(|mut managed| managed.remove("scope")) {
        Ok(None) => Ok(None),
        Ok(Some(Value::String(text))) => {
            serde_json::from_str::<Scope>(&text).map(Some).map_err(|error| error.to_string())
        }
        Ok(Some(_)) => Err("`scope` is not text".into()),
        Err(error) => Err(error.0),
    };
    HELD.with_borrow_mut(|held| {
        held.managed_error = scope.as_ref().err().cloned();
        let scope = scope.unwrap_or_else(|_| Some(Scope::nothing()));
        Rc::make_mut(&mut held.state).managed = scope.map(Arc::new);
    });
}

/// Replaces an unreadable store, keeping its text aside.
pub async fn repair() -> Outcome<()> {
    if damage().is_none() {
        return Ok(());
    }
    if let Some(old) = Storage::Local.all().await.ok().and_then(|mut all| all.remove(STORE_KEY)) {
        Storage::Local.put(DAMAGED_KEY, &old).await?;
    }
    Storage::Local.put(STORE_KEY, &state().store).await?;
    HELD.with_borrow_mut(|held| held.damage = None);
    changed();
    Ok(())
}

/// Makes a change whole or not at all. It binds at once, and is saved in the background.
pub fn change<T>(edit: impl FnOnce(&mut State, &World) -> Outcome<T>) -> Outcome<T> {
    let before = state();
    let mut after = State::clone(&before);
    let now = chrome::now();
    let result = edit(&mut after, &World { now, random: &chrome::random })?;
    after.tidy(now);
    if after != *before {
        if after.store != before.store && damage().is_some() {
            require_sound()?;
        }
        guard::claims::follow(&before, &after);
        HELD.with_borrow_mut(|held| held.state = Rc::new(after));
        changed();
    }
    Ok(result)
}

/// Makes a change, and waits for it to [`settle`].
pub async fn commit<T>(edit: impl FnOnce(&mut State, &World) -> Outcome<T>) -> Outcome<T> {
    let result = change(edit)?;
    settle().await.map(|()| result)
}

/// Returns once every change so far is saved and has reached every guarded tab.
pub async fn settle() -> Outcome<()> {
    let (saved, guarded) = futures_util::join!(save(), guard::sync());
    saved.and(guarded)
}

/// Tells everything that depends on the state.
pub fn changed() {
    let state = state();
    let expiry = state.live.requests.next_expiry().map(|time| {
        let delay = u32::try_from(time.saturating_sub(chrome::now())).unwrap_or(u32::MAX);
        Timeout::new(delay.saturating_add(1), || waiting::spawn(async { expire() }))
    });
    HELD.with_borrow_mut(|held| {
        held.revision += 1;
        held.next_expiry = expiry;
    });
    drop(save());
    guard::invalidate();
    attention::follow(&state);
    popup::refresh();
    if state.store.paused.is_some() {
        waiting::spawn(crate::debugger::detach_all());
    }
    waiting::wake();
}

/// Ends the requests and grants whose time is up.
pub fn expire() {
    drop(change(|_, _| Ok(())));
}

fn save() -> impl Future<Output = Outcome<()>> {
    waiting::uninterrupted(async {
        let saving = SAVING.with(Rc::clone);
        let _turn = saving.lock().await;
        let (state, saved) = HELD.with_borrow(|held| (held.state.clone(), held.saved.clone()));
        let unsaved = |error| {
            Code::Io.because(format!(
                "the change holds for now, but could not be saved ({error}) — free some disk space \
                 and repeat it"
            ))
        };
        if state.store != saved.store {
            Storage::Local.put(STORE_KEY, &state.store).await.map_err(unsaved)?;
        }
        if state.live != saved.live {
            Storage::Session.put(LIVE_KEY, &state.live).await.map_err(unsaved)?;
        }
        HELD.with_borrow_mut(|held| held.saved = state);
        Ok(())
    })
}
