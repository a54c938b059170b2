//! Times as people read them.

use gloo_timers::callback::Interval;
use js_sys::Date;
use reins_shared::Millis;
use sycamore::prelude::*;

#[derive(Clone, Copy)]
struct Now(Signal<Millis>);

pub(crate) fn now() -> Millis {
    Date::now() as Millis
}

/// Calls `tick` every `period_ms` for as long as the current view is shown.
pub(crate) fn every(period_ms: u32, tick: impl FnMut() + 'static) {
    let interval = Interval::new(period_ms, tick);
    on_cleanup(move || drop(interval));
}

pub(crate) fn provide() {
    let time = create_signal(now());
    every(1000, move || time.set(now()));
    provide_context(Now(time));
}

/// A countdown, such as `14:05`. Its reader is woken every second.
pub(crate) fn time_left(until: Millis) -> String {
    use_context::<Now>().0.track();
    let seconds = until.saturating_sub(now()) / 1000;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// A local time, with its date unless that is today.
pub(crate) fn moment(time: Millis) -> String {
    let day = |date: &Date| (date.get_full_year(), date.get_month() + 1, date.get_date());
    let date = Date::new(&(time as f64).into());
    let (hours, minutes, seconds) = (date.get_hours(), date.get_minutes(), date.get_seconds());
    let clock = format!("{hours:02}:{minutes:02}:{seconds:02}");
    match day(&date) {
        today if today == day(&Date::new_0()) => clock,
        (_, month, day) => format!("{month:02}-{day:02} {clock}"),
    }
}
