//! The audit log: a file of JSON lines for each day (UTC), shared by every profile's host.

mod filter;
mod reader;
mod writer;

pub use filter::{Filter, Viewer};
pub use reader::{Found, Reader};
pub(crate) use writer::Writer;
pub use writer::check_writable;

const FILE_EXTENSION: &str = "jsonl";
/// The `command` of an entry that stands for entries that were lost.
pub const GAP: &str = "gap";
