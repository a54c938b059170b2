//! The extension's service worker. It holds the policy and checks every command.
//!
//! It trusts nothing that the host says, and takes grants only from the toolbar popup.

mod attention;
mod audit;
mod chrome;
mod commands;
mod debugger;
mod events;
mod gate;
mod guard;
mod link;
mod overview;
mod page;
mod popup;
mod serve;
mod store;
mod tabs;
mod waiting;

use wasm_bindgen::prelude::*;

/// Restores what a stopped worker knew. Events are delivered only after this.
#[wasm_bindgen]
pub async fn start() {
    std::panic::set_hook(Box::new(|panic| chrome::warn(&panic.to_string())));
    store::load().await;
    futures_util::join!(audit::load(), page::refs::load(), tabs::choice::load(), guard::load());
    guard::resume();
    store::changed();
    waiting::spawn(debugger::detach_leftovers());
    waiting::spawn(commands::await_dashboards());
    chrome::stay_reachable();
    link::connect();
}

#[wasm_bindgen]
pub fn on_event(name: &str, args: js_sys::Array) {
    if let Err(error) = events::dispatch(name, &args) {
        chrome::warn(&format!("{name}: {error}"));
    }
    waiting::wake();
}

/// Where a navigation that the guard held may go on to, if anywhere.
#[wasm_bindgen]
pub async fn held(url: String, is_revisit: bool) -> Option<String> {
    guard::held::decide(&url, is_revisit).await
}
