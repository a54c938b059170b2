//! The port to the worker, which is opened again whenever the worker restarts.

use std::collections::BTreeMap;

use gloo_timers::callback::Timeout;
use reins_shared::popup::{Action, Edit, FromPopup, PORT_NAME, ToPopup, View};
use reins_views::notice::Notices;
use sycamore::prelude::{ReadSignal, Signal, create_signal, use_context};
use wasm_bindgen::prelude::*;

const RECONNECT_MS: u32 = 250;
const LOST: &str = "The extension restarted before it answered. Check the result, and try again.";

#[wasm_bindgen]
extern "C" {
    type Port;
    type PortEvent;

    #[wasm_bindgen(js_namespace = ["chrome", "runtime"], js_name = connect)]
    fn connect_to_worker(info: &JsValue) -> Port;
    #[wasm_bindgen(method, catch, js_name = postMessage)]
    fn post_message(port: &Port, text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, getter, js_name = onMessage)]
    fn on_message(port: &Port) -> PortEvent;
    #[wasm_bindgen(method, getter, js_name = onDisconnect)]
    fn on_disconnect(port: &Port) -> PortEvent;
    #[wasm_bindgen(method, js_name = addListener)]
    fn add_listener(event: &PortEvent, listener: &JsValue);
}

/// Takes the worker's text for an action that succeeded.
type OnSuccess = Box<dyn FnOnce(String)>;

#[derive(Clone, Copy)]
pub struct Worker {
    port: Signal<Option<Port>>,
    view: Signal<Option<View>>,
    was_dropped: Signal<bool>,
    last_id: Signal<u32>,
    waiting: Signal<BTreeMap<u32, OnSuccess>>,
    pub notices: Notices,
}

impl Worker {
    pub fn connect() -> Self {
        let worker = Self {
            port: create_signal(None),
            view: create_signal(None),
            was_dropped: create_signal(false),
            last_id: create_signal(0),
            waiting: create_signal(BTreeMap::new()),
            notices: use_context(),
        };
        worker.open_port();
        worker
    }

    pub fn view(self) -> ReadSignal<Option<View>> {
        *self.view
    }

    /// Whether the worker hung up without showing anything, as it does on all but the real popup.
    pub fn is_refused(self) -> bool {
        self.was_dropped.get() && self.view.with(Option::is_none)
    }

    /// Asks for an action. A refusal is shown to the person.
    pub fn ask(self, action: Action, on_success: impl FnOnce(String) + 'static) {
        self.notices.clear();
        let id = self.last_id.get() + 1;
        self.last_id.set(id);
        let sent = serde_json::to_string(&FromPopup { id, action })
            .ok()
            .and_then(|text| self.port.with(|port| port.as_ref()?.post_message(&text).ok()));
        match sent {
            Some(()) => drop(self.waiting.update(|all| all.insert(id, Box::new(on_success)))),
            None => self.notices.error("That did not reach the extension. Try again."),
        }
    }

    pub fn edit(self, edit: Edit) {
        self.ask(Action::Edit(edit), drop);
    }

    pub fn edit_and_say(self, edit: Edit, say: impl FnOnce(String) -> String + 'static) {
        self.ask(Action::Edit(edit), move |text| self.notices.success(say(text)));
    }

    fn open_port(self) {
        let info = js_sys::Object::new();
        js_sys::Reflect::set(&info, &"name".into(), &PORT_NAME.into()).unwrap_throw();
        let port = connect_to_worker(&info);
        let on_message = Closure::<dyn Fn(String)>::new(move |text: String| self.receive(&text));
        port.on_message().add_listener(&on_message.into_js_value());
        port.on_disconnect().add_listener(&Closure::once_into_js(move || self.reconnect()));
        self.port.set(Some(port));
    }

    fn receive(self, text: &str) {
        match serde_json::from_str(text) {
            Ok(ToPopup::View(view)) => self.view.set(Some(*view)),
            Ok(ToPopup::Done { id, outcome }) => {
                match (self.waiting.update(|all| all.remove(&id)), outcome) {
                    (_, Err(failure)) => self.notices.error(failure.message),
                    (Some(on_success), Ok(text)) => on_success(text.unwrap_or_default()),
                    (None, Ok(_)) => {}
                }
            }
            Err(error) => self.notices.error(format!("Reload the extension: {error}")),
        }
    }

    fn reconnect(self) {
        self.port.set(None);
        self.was_dropped.set(true);
        if !self.waiting.take().is_empty() {
            self.notices.error(LOST);
        }
        let patience = if self.is_refused() { 8 } else { 1 };
        Timeout::new(patience * RECONNECT_MS, move || self.open_port()).forget();
    }
}
