//! The toolbar icon, its badge and the desktop notification.

use std::cell::Cell;

use reins_shared::{Millis, state::State};

use crate::{chrome, popup, waiting};

/// How long the icon keeps showing work after the last command.
const AFTERGLOW_MS: u32 = 15_000;

thread_local! {
    static AT_WORK: Cell<u32> = const { Cell::new(0) };
    /// Zero while the icon is idle.
    static LAST_WORK: Cell<Millis> = const { Cell::new(0) };
    static SHOWN: Cell<Option<(usize, bool)>> = const { Cell::new(None) };
    static NOTIFIED: Cell<bool> = const { Cell::new(false) };
    static FOCUSED_DASHBOARDS: Cell<u32> = const { Cell::new(0) };
}

/// Shows that an agent is at work, until a little after the result is dropped.
pub fn at_work() -> impl Drop {
    AT_WORK.set(AT_WORK.get() + 1);
    if LAST_WORK.replace(chrome::now()) == 0 {
        chrome::set_icon("working", "reins: an agent is at work");
        waiting::spawn(async {
            while AT_WORK.get() > 0 || chrome::now() < LAST_WORK.get() + Millis::from(AFTERGLOW_MS)
            {
                waiting::sleep(AFTERGLOW_MS / 3).await;
            }
            LAST_WORK.set(0);
            chrome::set_icon("idle", "reins");
        });
    }
    waiting::Finally(|| {
        AT_WORK.set(AT_WORK.get() - 1);
        LAST_WORK.set(chrome::now());
    })
}

/// Holds back notifications until the result is dropped.
pub fn dashboard_has_focus() -> impl Drop {
    FOCUSED_DASHBOARDS.set(FOCUSED_DASHBOARDS.get() + 1);
    waiting::Finally(|| FOCUSED_DASHBOARDS.set(FOCUSED_DASHBOARDS.get() - 1))
}

pub fn follow(state: &State) {
    let pending = &state.live.requests.pending;
    let showing = (pending.len(), state.store.paused.is_some());
    let shown = SHOWN.replace(Some(showing));
    if shown == Some(showing) {
        return;
    }
    match showing {
        (0, false) => chrome::set_badge("", "#5b6472"),
        (0, true) => chrome::set_badge("off", "#5b6472"),
        (count, _) => chrome::set_badge(&count.to_string(), "#b4400f"),
    }
    let Some((count_before, _)) = shown else {
        // A worker that was stopped may have left its icon behind.
        return chrome::set_icon("idle", "reins");
    };
    let is_watched = popup::is_open() || FOCUSED_DASHBOARDS.get() > 0;
    match pending.last() {
        None => {
            NOTIFIED.set(false);
            chrome::clear_notification();
        }
        Some(request) if pending.len() > count_before && !is_watched && !NOTIFIED.replace(true) => {
            let ask = format!("{} access to {}", request.tier, request.pattern);
            chrome::notify(
                "An agent asks for access",
                &format!("{ask}. Answer in the reins popup."),
            );
        }
        Some(_) => {}
    }
}

/// The person has seen what was waiting, so the next request is news again.
pub fn seen() {
    NOTIFIED.set(false);
    chrome::clear_notification();
}
