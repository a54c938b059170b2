//! A long-lived connection to the host, the popup or a page script.

use futures_channel::mpsc;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::{Raw, Result, field, from_js, to_js};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Port;
    type Event;

    #[wasm_bindgen(method, getter)]
    pub fn name(port: &Port) -> String;
    #[wasm_bindgen(method)]
    pub fn disconnect(port: &Port);
    #[wasm_bindgen(method, catch, js_name = postMessage)]
    fn post_message(port: &Port, message: &JsValue) -> std::result::Result<(), JsValue>;
    #[wasm_bindgen(method, getter, js_name = onMessage)]
    fn on_message(port: &Port) -> Event;
    #[wasm_bindgen(method, getter, js_name = onDisconnect)]
    fn on_disconnect(port: &Port) -> Event;
    #[wasm_bindgen(method, js_name = addListener)]
    fn add_listener(event: &Event, listener: &JsValue);
}

/// Who opened a port, according to the browser.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sender {
    pub url: Option<String>,
    pub origin: Option<String>,
    pub tab: Option<Raw>,
    pub frame_id: Option<i32>,
}

/// A port's messages, in order.
pub struct Inbox(mpsc::UnboundedReceiver<std::result::Result<JsValue, String>>);

impl Inbox {
    /// The next message, or why the other end is gone.
    pub async fn next(&mut self) -> std::result::Result<JsValue, String> {
        self.0.next().await.unwrap_or(Err(String::new()))
    }
}

impl Port {
    pub fn post(&self, message: &impl Serialize) -> Result<()> {
        Ok(self.post_message(&to_js(message)?)?)
    }

    pub fn sender(&self) -> Result<Sender> {
        from_js(field(self, "sender"))
    }

    pub fn inbox(&self) -> Inbox {
        let (messages, inbox) = mpsc::unbounded();
        let endings = messages.clone();
        let on_message = move |message| drop(messages.unbounded_send(Ok(message)));
        let on_disconnect = move |_: JsValue| {
            let path = ["chrome", "runtime", "lastError", "message"];
            let why = path.iter().fold(js_sys::global().into(), |value, name| field(&value, name));
            drop(endings.unbounded_send(Err(why.as_string().unwrap_or_default())));
        };
        self.on_message()
            .add_listener(&Closure::<dyn Fn(JsValue)>::new(on_message).into_js_value());
        self.on_disconnect()
            .add_listener(&Closure::<dyn Fn(JsValue)>::new(on_disconnect).into_js_value());
        Inbox(inbox)
    }
}
