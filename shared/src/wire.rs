//! What travels between the command line, the host and the worker.
//!
//! A frame is a little-endian `u32` byte count and then that many bytes, on the socket as on
//! Chrome's stdio. On the socket a [`Request`] is one frame, and its [`Response`] is a run of
//! frames closed by an empty one. A connection carries one request at a time.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    TabId, audit,
    command::Command,
    failure::{Failure, Outcome},
    policy::Scope,
    reply::Reply,
};

/// The name under which the host is registered with the browser.
pub const HOST_NAME: &str = "dev.reins.host";

pub const MAX_REQUEST_BYTES: usize = 64 << 20;
pub const MAX_RESPONSE_BYTES: usize = 256 << 20;
/// Escaped as JSON this grows at most sixfold, which fits Chrome's 1 MiB limit on the host.
pub const CHUNK_BYTES: usize = 160 << 10;
/// Chrome would take more, but this is what the host holds for a caller that has stalled.
const RESPONSE_CHUNK_BYTES: usize = 512 << 10;
pub const DEFAULT_TIMEOUT_MS: u32 = 30_000;

/// Who is calling, and the limits that they put on themselves.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Credentials {
    pub token: Option<String>,
    pub session: Option<String>,
    /// Each with where it came from.
    pub scopes: Vec<(String, Arc<Scope>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub version: String,
    pub command: Command,
    #[serde(default)]
    pub caller: Credentials,
    pub tab: Option<TabId>,
    pub timeout: Option<u32>,
    /// Skip the report of what changed.
    #[serde(default)]
    pub quiet: bool,
    /// The reply will be shown as text, so a snapshot can leave out its list of refs.
    #[serde(default)]
    pub as_text: bool,
}

impl Request {
    pub fn new(command: Command, caller: Credentials) -> Self {
        Self {
            version: crate::VERSION.into(),
            command,
            caller,
            tab: None,
            timeout: None,
            quiet: false,
            as_text: false,
        }
    }

    pub fn timeout_ms(&self) -> u32 {
        self.timeout.unwrap_or_else(|| self.command.default_timeout_ms())
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Response {
    Ok(Reply),
    Error(Failure),
}

impl From<Outcome<Reply>> for Response {
    fn from(outcome: Outcome<Reply>) -> Self {
        outcome.map_or_else(Self::Error, Self::Ok)
    }
}

/// A frame of a response that starts with this byte is no part of it, but a warning from the host.
pub const WARNING_MARK: u8 = 0xff;

/// The host's number for one connection to its socket.
pub type Connection = u32;

/// From the host to the worker, which trusts none of it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ToWorker {
    /// The socket is listening.
    Ready { version: String },
    /// Another profile's host holds this id, as happens when a profile is copied.
    IdTaken,
    /// A piece of a request's JSON text.
    Chunk { connection: Connection, text: String, last: bool },
    /// The last piece of a response was passed on, so the next may be sent.
    Continue { connection: Connection },
    /// The caller hung up during an exchange, or after a response that asked to be told.
    Closed { connection: Connection },
}

/// From the worker to the host.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ToHost {
    /// Always first. The id names the socket.
    Hello { id: String, version: String },
    /// A piece of a response's JSON text. The first carries any audit entry, which is written before
    /// the piece is passed on.
    Chunk {
        connection: Connection,
        text: String,
        last: bool,
        audit: Option<audit::Entry>,
        /// Something lasts as long as the connection, so its end must be told.
        #[serde(default)]
        watched: bool,
    },
    /// Something that no response carries, such as an edit in the popup.
    Audit { entry: audit::Entry },
}

/// Splits a response into pieces, and says of each whether it is the last.
pub fn chunks(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let (piece, after) = text.split_at(text.floor_char_boundary(RESPONSE_CHUNK_BYTES));
        rest = Some(after).filter(|after| !after.is_empty());
        Some((piece, rest.is_none()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_keep_characters_whole_and_mark_the_last() {
        let text = "€".repeat(RESPONSE_CHUNK_BYTES);
        let (pieces, lasts): (Vec<_>, Vec<_>) = chunks(&text).unzip();
        assert_eq!(pieces.concat(), text);
        assert!(pieces.iter().all(|piece| piece.len() <= RESPONSE_CHUNK_BYTES));
        assert_eq!(lasts, [false, false, false, true]);
        assert_eq!(chunks("").collect::<Vec<_>>(), [("", true)]);
    }
}
