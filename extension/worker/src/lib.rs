//! The extension's service worker.
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn version() -> String {
    reins_shared::VERSION.into()
}
