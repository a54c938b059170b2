//! A blocking client of the host's socket.

mod discovery;
mod patience;

use std::{
    io::{self, BufReader, Read, Write},
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

pub use discovery::{ambiguous, connect_all};
use patience::Patient;
use reins_shared::{
    command::Command,
    failure::{Code, Failure, Outcome},
    reply::{Identity, Reply},
    wire::{MAX_REQUEST_BYTES, MAX_RESPONSE_BYTES, Request, Response, WARNING_MARK},
};

use crate::{context::Context, output};

/// The worker's own timeout gives the better error, so it gets a head start.
const GRACE: Duration = Duration::from_secs(2);
const IDENTIFY_TIMEOUT_MS: u32 = 1000;
const RESTART_TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// A connection to one browser. It carries any number of requests, one at a time.
pub struct Connection {
    path: PathBuf,
    /// Dropped after a fault, so that a late reply cannot pass for the next one.
    stream: Option<BufReader<Patient>>,
}

impl Connection {
    pub fn open(path: &Path) -> io::Result<Self> {
        let stream = Patient::new(reins_host::connect(path)?)?;
        Ok(Self { path: path.into(), stream: Some(BufReader::new(stream)) })
    }

    /// The socket's name, which in the home folder is the browser's id.
    pub fn id(&self) -> String {
        id_at(&self.path)
    }

    /// False once a fault has ended it.
    pub fn is_open(&self) -> bool {
        self.stream.is_some()
    }

    /// Sends a request, once, and waits for its reply.
    pub fn send(&mut self, request: &Request) -> Outcome<Reply> {
        let frame = frame(request)?;
        let mut stream = self.stream.take().ok_or_else(|| unsent(&"the connection was lost"))?;
        let limit = Duration::from_millis(request.timeout_ms().into()) + GRACE;
        let command = &request.command;
        let is_slow = command.tier().is_some() || matches!(command, Command::Request(_));
        stream.get_mut().begin(limit, is_slow.then(|| command.into()));
        let sent = stream.get_mut().write_all(&frame);
        drop(frame);
        let response = sent.map_err(|error| unsent(&error)).and_then(|()| {
            read_response(&mut stream).map_err(|error| unanswered(&error, request.timeout_ms()))
        });
        stream.get_mut().finish();
        let response = serde_json::from_slice(&response?).map_err(|_| unexpected_reply())?;
        self.stream = Some(stream);
        match response {
            Response::Ok(reply) => Ok(reply),
            Response::Error(failure) => Err(failure),
        }
    }

    pub fn identify(&mut self, context: &Context) -> Outcome<Identity> {
        let timeout = context.timeout.or(Some(IDENTIFY_TIMEOUT_MS));
        match self.send(&Request { timeout, ..context.request(Command::Identify) })? {
            Reply::Identity(identity) => Ok(identity),
            _ => Err(unexpected_reply()),
        }
    }

    /// Waits for this connection's host to end, and for the next one to answer.
    pub fn await_restart(&mut self, context: &Context) -> Outcome<()> {
        let deadline = Instant::now() + RESTART_TIMEOUT;
        if let Some(mut stream) = self.stream.take() {
            stream.get_mut().begin(RESTART_TIMEOUT, None);
            // However the read ends, the loop below finds out the truth.
            drop(stream.read(&mut [0]));
        }
        while Instant::now() < deadline {
            if let Ok(mut next) = Self::open(&self.path)
                && next.identify(context).is_ok()
            {
                *self = next;
                return Ok(());
            }
            thread::sleep(RETRY_INTERVAL);
        }
        Err(Code::NoBrowser.because("the host did not restart — run `reins doctor`"))
    }
}

pub fn id_at(socket: &Path) -> String {
    socket.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn frame(request: &Request) -> Outcome<Vec<u8>> {
    const HEADER_BYTES: usize = size_of::<u32>();
    let mut frame = vec![0; HEADER_BYTES];
    serde_json::to_writer(&mut frame, request)
        .map_err(|error| Code::Usage.because(format!("cannot send this command: {error}")))?;
    let length = frame.len() - HEADER_BYTES;
    if length > MAX_REQUEST_BYTES {
        let limit = MAX_REQUEST_BYTES >> 20;
        return Err(Code::TooLarge.because(format!("too large to send: the limit is {limit} MiB")));
    }
    frame.splice(..HEADER_BYTES, (length as u32).to_le_bytes());
    Ok(frame)
}

/// Joins the frames of a response, and prints the host's warnings among them.
fn read_response(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut response = Vec::new();
    loop {
        let mut header = [0; 4];
        stream.read_exact(&mut header)?;
        let (start, length) = (response.len(), u32::from_le_bytes(header) as usize);
        if length == 0 {
            return Ok(response);
        }
        if length > MAX_RESPONSE_BYTES - start {
            return Err(io::ErrorKind::InvalidData.into());
        }
        response.resize(start + length, 0);
        let (_, frame) = response.split_at_mut(start);
        stream.read_exact(frame)?;
        if let [WARNING_MARK, warning @ ..] = frame {
            output::warn(&String::from_utf8_lossy(warning));
            response.truncate(start);
        }
    }
}

fn unsent(why: &dyn std::fmt::Display) -> Failure {
    Code::Disconnected.because(format!("the command was not sent: {why} — run it again"))
}

fn unanswered(error: &io::Error, timeout_ms: u32) -> Failure {
    const ADVICE: &str = "so the outcome is unknown — look at the page before you try again";
    match error.kind() {
        io::ErrorKind::TimedOut => {
            Code::Timeout.because(format!("no reply within {timeout_ms} ms, {ADVICE}"))
        }
        io::ErrorKind::InvalidData => unexpected_reply(),
        _ => {
            Code::Disconnected.because(format!("the connection to the browser was lost, {ADVICE}"))
        }
    }
}

pub fn unexpected_reply() -> Failure {
    Code::VersionMismatch.because(
        "the reply is not one that this reins knows, so the outcome is unknown — run `reins doctor`",
    )
}
