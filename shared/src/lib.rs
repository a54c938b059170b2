//! The policy engine, and the types that every part of reins speaks.
//!
//! This crate does no I/O, reads no clock and knows nothing of Chrome.

pub mod audit;
pub mod command;
pub mod dashboard;
pub mod failure;
pub mod keys;
pub mod policy;
pub mod popup;
pub mod reply;
pub mod state;
pub mod text;
pub mod wire;

/// The binary and the extension talk only if they agree on this.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Unix time in milliseconds.
pub type Millis = u64;
pub type TabId = i32;
