//! Buttons that cannot take a click meant for something else.

use sycamore::{
    prelude::*,
    web::{events, tags::*},
};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, MouseEvent};

use crate::clock;

const ARM_AFTER_MS: f64 = 550.0;
const WATCH_EVERY_MS: u32 = 100;

/// A row of buttons that work only once the row has kept its place for a moment.
#[derive(Clone, Copy)]
pub(crate) struct Arming {
    row: NodeRef,
    /// How far down the page the row is, and since when.
    place: Signal<Option<(f64, f64)>>,
    is_armed: Signal<bool>,
    /// Whether the pointer went down on the row as it now is.
    is_pressed: Signal<bool>,
    /// The button that had the focus when it was disabled.
    focused: Signal<Option<HtmlElement>>,
}

impl Arming {
    pub fn new() -> Self {
        let arming = Self {
            row: create_node_ref(),
            place: create_signal(None),
            is_armed: create_signal(false),
            is_pressed: create_signal(false),
            focused: create_signal(None),
        };
        clock::every(WATCH_EVERY_MS, move || arming.watch());
        arming
    }

    /// Disarms the row if it has moved, and arms it if it has been still for long enough.
    pub fn watch(self) {
        let Some(row) = self.row.try_get().map(JsCast::unchecked_into::<Element>) else { return };
        let scrolled = window().scroll_y().unwrap_or_default();
        let top = row.get_bounding_client_rect().top() + scrolled;
        let now = window().performance().map_or(0.0, |clock| clock.now());
        match self.place.get().filter(|(was, _)| (top - was).abs() < 1.0) {
            Some((_, since)) if now - since >= ARM_AFTER_MS && !self.is_armed.get() => self.arm(),
            Some(_) => {}
            None => {
                self.place.set(Some((top, now)));
                self.disarm(&row);
            }
        }
    }

    fn arm(self) {
        self.is_armed.set(true);
        let active = document().active_element();
        let is_focus_free = active == document().body().map(Into::into);
        if let Some(button) = self.focused.take().filter(|_| is_focus_free) {
            button.focus().ok();
        }
    }

    fn disarm(self, row: &Element) {
        if let Some(active) = document().active_element().filter(|it| row.contains(Some(it))) {
            self.focused.set(Some(active.unchecked_into()));
        }
        self.is_pressed.set(false);
        self.is_armed.set(false);
    }

    pub fn button(self, label: &'static str, run: impl Fn() + 'static) -> HtmlButton {
        let click = move |event: MouseEvent| {
            self.watch();
            let is_by_keyboard = event.detail() == 0;
            if self.is_armed.get() && (self.is_pressed.take() || is_by_keyboard) {
                run();
            }
        };
        let is_disarmed = move || !self.is_armed.get();
        button().r#type("button").disabled(is_disarmed).on(events::click, click).children(label)
    }

    pub fn row(self, buttons: Vec<View>) -> View {
        let press = move |_| {
            self.watch();
            self.is_pressed.set(self.is_armed.get());
        };
        div()
            .class("answers")
            .r#ref(self.row)
            .on(events::pointerdown, press)
            .children(buttons)
            .into()
    }
}
