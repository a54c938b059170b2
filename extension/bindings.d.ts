// The modules that wasm-bindgen writes next to `static/` during the build. Rust checks their types.

declare module "*/reins_dashboard.js";
declare module "*/reins_popup.js";
declare module "*/reins_worker.js";
