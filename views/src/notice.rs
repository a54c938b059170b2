//! The one line that reports how the last action went.

use gloo_timers::callback::Timeout;
use sycamore::{prelude::*, web::tags::*};

use crate::text;

const SUCCESS_MS: u32 = 5000;
const ERROR_MS: u32 = 20_000;

#[derive(Clone, Copy)]
pub struct Notices {
    success: Signal<String>,
    error: Signal<String>,
    expiry: Signal<Option<Timeout>>,
}

impl Notices {
    pub(crate) fn provide() -> Self {
        let blank = || create_signal(String::new());
        let notices = Self { success: blank(), error: blank(), expiry: create_signal(None) };
        provide_context(notices);
        notices
    }

    pub fn success(self, message: impl Into<String>) {
        self.show(self.success, message.into(), SUCCESS_MS);
    }

    pub fn error(self, message: impl Into<String>) {
        self.show(self.error, message.into(), ERROR_MS);
    }

    pub fn clear(self) {
        self.success.take();
        self.error.take();
    }

    fn show(self, line: Signal<String>, message: String, for_ms: u32) {
        self.clear();
        line.set(message);
        self.expiry.set(Some(Timeout::new(for_ms, move || self.clear())));
    }

    /// It floats over the page, so that a notice moves nothing under the pointer.
    pub(crate) fn view(self) -> View {
        let line = |role: &'static str, message: Signal<String>| {
            let shown = move || message.with(|message| (!message.is_empty()).then_some("notice"));
            p().attr("role", role).attr("class", shown).children(text(*message, String::clone))
        };
        let lines = (line("status", self.success), line("alert", self.error));
        div().class("notices").children(lines).into()
    }
}
