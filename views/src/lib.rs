//! The views that the popup and the dashboard share.
//!
//! They show state and decide nothing: each page passes in the controls that it may offer. All
//! text goes into text nodes and attributes, never into markup.

pub mod activity;
pub mod agents;
mod arming;
pub mod clock;
pub mod controls;
pub mod list;
pub mod notice;
pub mod requests;
pub mod rules;
pub mod tier;

use sycamore::{prelude::*, web::tags::*};

/// Renders a page into the document's body.
pub fn mount(page: impl FnOnce() -> View) {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    sycamore::render(|| {
        clock::provide();
        controls::ignore_stray_double_clicks();
        let notices = notice::Notices::provide();
        (div().class("page").children(page()), notices.view()).into()
    });
}

/// A part of some state, which wakes its readers only when that part changes.
///
/// `pick` runs while Sycamore's graph is borrowed: it may read plain signals, but may neither read
/// other parts nor build reactive views.
pub fn part<S, T: PartialEq>(
    state: ReadSignal<S>,
    pick: impl Fn(&S) -> T + 'static,
) -> ReadSignal<T> {
    create_selector(move || state.with(&pick))
}

/// Shows `view` while there is a value. A change of the value updates it in place.
pub fn when_some<T: Clone + 'static>(
    value: ReadSignal<Option<T>>,
    view: impl Fn(ReadSignal<T>) -> View + 'static,
) -> View {
    let is_some = part(value, Option::is_some);
    View::from_dynamic(move || {
        is_some.track();
        untrack(|| {
            value.get_clone().map(|first| {
                let latest = create_signal(first);
                create_effect(move || {
                    if let Some(value) = value.get_clone() {
                        latest.set(value);
                    }
                });
                view(*latest)
            })
        })
    })
}

/// Shows `view` while the condition holds.
pub fn when(condition: impl Fn() -> bool + 'static, view: impl Fn() -> View + 'static) -> View {
    when_some(create_selector(move || condition().then_some(())), move |_| view())
}

/// Text that follows some state.
pub fn text<S>(state: ReadSignal<S>, write: impl Fn(&S) -> String + 'static) -> View {
    let text = part(state, write);
    View::from_dynamic(move || text.get_clone())
}
