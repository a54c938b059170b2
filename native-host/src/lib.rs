//! The native host: one process per browser profile, relaying between Chrome's stdio and a local
//! socket. It reads neither requests nor responses, and decides nothing.

pub mod audit;
mod caller;
mod home;
pub mod log;
mod relay;
mod request;
mod socket;

pub use home::{HOME_VARIABLE, Home, Socket, create_private_folder, io_failure};
pub use relay::{MAX_CONNECTIONS, run, started_by_browser};
pub use request::{BadRequest, RequestReader};
pub use socket::{Stream, connect};
