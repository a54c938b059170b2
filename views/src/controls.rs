//! Small pieces that every section is made of.

use reins_shared::state::Pause;
use sycamore::{
    prelude::*,
    web::{events, tags::*},
};
use wasm_bindgen::prelude::*;
use web_sys::MouseEvent;

use crate::{text, when_some};

pub fn action(label: impl Into<View>, run: impl Fn() + 'static) -> HtmlButton {
    button().r#type("button").on(events::click, move |_| run()).children(label)
}

/// A row's button, whose accessible name says which row.
pub fn row_action(label: &'static str, subject: &str, run: impl Fn() + 'static) -> HtmlButton {
    action(label, run).class("quiet").attr("aria-label", format!("{label} {subject}"))
}

pub fn text_box(name: impl Into<String>, value: Signal<String>) -> HtmlInput {
    input()
        .r#type("text")
        .attr("aria-label", name.into())
        .attr("autocomplete", "off")
        .attr("spellcheck", "false")
        .bind(sycamore::web::bind::value, value)
}

/// A form that is handled in the page.
pub fn local_form(submit: impl Fn() + 'static) -> HtmlForm {
    form().on(events::submit, move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        submit();
    })
}

/// A titled section. `aside` sits at the end of the title's line.
pub fn panel(title: &'static str, aside: impl Into<View>, body: impl Into<View>) -> HtmlSection {
    let heading = header().children((h2().children(title), aside.into()));
    section().class("panel").children((heading, body.into()))
}

pub fn count<T>(items: ReadSignal<Vec<T>>) -> View {
    span().class("count").children(text(items, |items| items.len().to_string())).into()
}

pub fn hint(words: impl Into<View>) -> View {
    p().class("hint").children(words).into()
}

/// A line of a list: what it is, a quieter line about it, and its controls.
pub fn row(title: impl Into<View>, detail: impl Into<View>, controls: impl Into<View>) -> View {
    let words = (div().children(title), div().class("hint").children(detail));
    let controls = div().class("controls").children(controls);
    li().class("row").children((div().class("grow").children(words), controls)).into()
}

/// A host or pattern in full. It wraps, since its right end is what says whose it is.
pub fn host(name: impl Into<View>) -> View {
    span().class("host").attr("translate", "no").children(name).into()
}

/// Something that stops agents from working.
pub fn banner(title: &'static str, body: impl Into<View>) -> View {
    let words = (strong().children(title), div().children(body));
    div().class("banner").attr("role", "alert").children(words).into()
}

pub fn paused_banner(paused: ReadSignal<Option<Pause>>, remedy: &'static str) -> View {
    when_some(paused, move |pause| {
        let why = text(pause, move |pause| format!("They were {}. {remedy}", pause.cause()));
        banner("Agents cannot read or act", why)
    })
}

pub fn brand() -> View {
    h1().class("brand").children((img().src("icon.png").alt(""), "reins")).into()
}

/// The first click of a double click can remove a row. The second must not hit what takes its place.
pub(crate) fn ignore_stray_double_clicks() {
    let mut previous = None;
    let listener = Closure::<dyn FnMut(MouseEvent)>::new(move |event: MouseEvent| {
        if event.detail() > 1 && event.target() != previous {
            event.prevent_default();
            event.stop_propagation();
        } else {
            previous = event.target();
        }
    });
    document()
        .add_event_listener_with_callback_and_bool(
            "click",
            listener.into_js_value().unchecked_ref(),
            true,
        )
        .unwrap_throw();
}
