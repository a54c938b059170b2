//! Passes the credential between this dashboard's tabs, so that it is never stored.

use std::{cell::Cell, rc::Rc};

use gloo_timers::callback::Timeout;
use wasm_bindgen::prelude::*;
use web_sys::BroadcastChannel;

use crate::server::listen;

const CHANNEL: &str = "credential";
const PATIENCE_MS: u32 = 500;

/// Asks the other tabs for a credential, and calls `then` with the first, or soon with none. Later
/// tabs are lent whatever `own` gives.
pub fn share(
    own: impl Fn() -> Option<String> + 'static,
    then: impl FnOnce(Option<String>) + 'static,
) {
    let channel = BroadcastChannel::new(CHANNEL).unwrap_throw();
    let then = Rc::new(Cell::new(Some(then)));
    let settle = move |credential| then.take().map_or((), |then| then(credential));
    let (replies, borrow) = (channel.clone(), settle.clone());
    listen(&channel, "message", move |event| match (event.data().as_string(), own()) {
        (Some(credential), _) => borrow(Some(credential)),
        (None, Some(credential)) => replies.post_message(&credential.into()).unwrap_throw(),
        (None, None) => {}
    });
    channel.post_message(&JsValue::NULL).unwrap_throw();
    Timeout::new(PATIENCE_MS, move || settle(None)).forget();
}
