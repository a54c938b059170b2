//! The host's life: greet the worker, listen, and relay until the browser lets go.

use std::{collections::HashMap, env, time::Duration};

use futures_util::StreamExt;
use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use reins_shared::{
    VERSION,
    failure::{Code, Failure, Outcome},
    text::excerpt,
    wire::{Connection, ToHost, ToWorker},
};
use tokio::{
    io::{self, AsyncRead, AsyncWrite, AsyncWriteExt},
    sync::mpsc,
    task::JoinSet,
};
use tokio_util::codec::{FramedRead, LengthDelimitedCodec};

use crate::{
    Home, audit,
    caller::{self, Caller, Piece},
    io_failure, log,
    socket::Claim,
};

pub const MAX_CONNECTIONS: usize = 256;
const MAX_ID_CHARS: usize = 40;
/// Messages that may wait for the browser to read, before callers have to.
const OUTBOX_LENGTH: usize = 4;
/// Accepting fails while file descriptors are short, and trying again at once would spin.
const ACCEPT_RETRY: Duration = Duration::from_millis(50);
/// How long the end waits for a caller that is idle or has stalled.
const WIND_UP: Duration = Duration::from_millis(10);

type Input = Box<dyn AsyncRead + Unpin>;
type Output = Box<dyn AsyncWrite + Unpin + Send>;
type Inbox = FramedRead<Input, LengthDelimitedCodec>;

/// Whether this process is a host: a browser passes the extension's origin as the first argument.
pub fn started_by_browser() -> bool {
    env::args_os().nth(1).is_some_and(|a| a.as_encoded_bytes().starts_with(b"chrome-extension://"))
}

/// Runs the host on standard input and output, until the browser closes them.
pub fn run() -> Outcome<()> {
    let home = Home::locate()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Code::Io.because(format!("cannot start: {error}")))?;
    let outcome = runtime.block_on(host(&home));
    // A thread that is reading standard input cannot be waited for.
    runtime.shutdown_background();
    outcome.inspect_err(|failure| log::note(&home, &failure.message))
}

async fn host(home: &Home) -> Outcome<()> {
    let (input, mut output) = stdio();
    let mut inbox = LengthDelimitedCodec::builder().little_endian().new_read(input);
    let Some(ToHost::Hello { id, version }) = receive(&mut inbox).await? else {
        return Err(broken_link("it did not start with a greeting"));
    };
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if id.is_empty() || id.len() > MAX_ID_CHARS || !id.chars().all(is_plain) {
        return Err(broken_link(format!("{} is not a profile id", excerpt(&id))));
    }
    let path = home.socket(&id);
    let Some(claim) = Claim::take(path.clone()).await.map_err(io_failure("lock", &path))? else {
        log::note(home, &format!("another profile has the id {id}"));
        return send(&mut output, &ToWorker::IdTaken).await.map_err(broken_link);
    };
    let listener = claim.listen().map_err(io_failure("listen on", &path))?;
    send(&mut output, &ToWorker::Ready { version: VERSION.into() }).await.map_err(broken_link)?;
    log::note(home, &format!("host {VERSION} serves profile {id}, extension {version}"));

    let (worker, mut outbox) = mpsc::channel(OUTBOX_LENGTH);
    tokio::spawn(async move {
        while let Some(message) = outbox.recv().await
            && send(&mut output, &message).await.is_ok()
        {}
    });
    let mut relay = Relay {
        home,
        worker,
        audit: audit::Writer::new(home),
        callers: HashMap::new(),
        tasks: JoinSet::new(),
        last_connection: 0,
    };
    let outcome = relay.run(&listener, &mut inbox).await;
    drop(listener);
    let unanswered = relay.wind_up().await;
    if unanswered > 0 {
        // A worker that was stopped took these commands' entries with it.
        relay.audit.note_lost(&id, unanswered, "the extension went away during these commands");
    }
    log::note(home, &format!("profile {id} disconnected"));
    outcome
}

struct Relay<'a> {
    home: &'a Home,
    worker: mpsc::Sender<ToWorker>,
    audit: audit::Writer,
    /// These hold one piece each, as the worker waits for `Continue`.
    callers: HashMap<Connection, mpsc::UnboundedSender<Piece>>,
    tasks: JoinSet<(Connection, bool)>,
    last_connection: Connection,
}

impl Relay<'_> {
    async fn run(&mut self, listener: &Listener, inbox: &mut Inbox) -> Outcome<()> {
        loop {
            tokio::select! {
                biased;
                Some(Ok((connection, _))) = self.tasks.join_next() => {
                    self.callers.remove(&connection);
                }
                message = receive(inbox) => match message? {
                    Some(message) => self.deliver(message),
                    None => break,
                },
                accepted = listener.accept() => match accepted {
                    Ok(stream) => self.admit(stream),
                    Err(error) => {
                        log::note(self.home, &format!("cannot accept a caller: {error}"));
                        tokio::time::sleep(ACCEPT_RETRY).await;
                    }
                },
            }
        }
        Ok(())
    }

    /// Passes on the responses that came, and counts the requests that got none.
    async fn wind_up(&mut self) -> u64 {
        self.callers.clear();
        let mut unanswered = 0;
        while let Ok(Some(ended)) = tokio::time::timeout(WIND_UP, self.tasks.join_next()).await {
            unanswered += u64::from(matches!(ended, Ok((_, true))));
        }
        unanswered
    }

    fn admit(&mut self, stream: Stream) {
        if self.callers.len() >= MAX_CONNECTIONS {
            let failure = Code::TooLarge.because(format!(
                "this browser already has {MAX_CONNECTIONS} callers — try again when one has ended"
            ));
            tokio::spawn(caller::refuse(stream, failure));
            return;
        }
        self.last_connection = self.last_connection.wrapping_add(1);
        let (connection, worker) = (self.last_connection, self.worker.clone());
        let (sender, pieces) = mpsc::unbounded_channel();
        self.callers.insert(connection, sender);
        self.tasks.spawn(Caller::new(connection, stream, worker, pieces).serve());
    }

    fn deliver(&mut self, message: ToHost) {
        match message {
            ToHost::Chunk { connection, text, last, audit, watched } => {
                let warning = audit.and_then(|entry| self.audit.append(&entry).err());
                if let Some(caller) = self.callers.get(&connection) {
                    // A caller that has just hung up needs no answer.
                    caller.send(Piece { text, last, warning, watched }).ok();
                }
            }
            // The writer counts a lost entry, and reports it as a gap.
            ToHost::Audit { entry } => drop(self.audit.append(&entry)),
            ToHost::Hello { .. } => log::note(self.home, "ignored a second greeting"),
        }
    }
}

/// The browser's pipes. Unix can poll them, which saves a hop between threads each way.
fn stdio() -> (Input, Output) {
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;

        use tokio::net::unix::pipe::{Receiver, Sender};
        let input = std::io::stdin().as_fd().try_clone_to_owned().and_then(Receiver::from_owned_fd);
        let output = std::io::stdout().as_fd().try_clone_to_owned().and_then(Sender::from_owned_fd);
        if let (Ok(input), Ok(output)) = (input, output) {
            return (Box::new(input), Box::new(output));
        }
    }
    (Box::new(io::stdin()), Box::new(io::stdout()))
}

async fn receive(inbox: &mut Inbox) -> Outcome<Option<ToHost>> {
    let Some(frame) = inbox.next().await else { return Ok(None) };
    // The error's own text may quote the message, which may hold a page's content.
    serde_json::from_slice(&frame.map_err(broken_link)?)
        .map(Some)
        .map_err(|_| broken_link("it sent a message that this version cannot read"))
}

async fn send(output: &mut Output, message: &ToWorker) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    output.write_all(&[&(body.len() as u32).to_le_bytes(), body.as_slice()].concat()).await?;
    output.flush().await
}

fn broken_link(why: impl std::fmt::Display) -> Failure {
    Code::Disconnected.because(format!("lost the extension: {why} — run `reins doctor`"))
}
