//! The port to the native host: reconnection, and messages in chunks.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use reins_shared::{
    VERSION,
    audit::Entry,
    popup::Link as Status,
    wire::{self, HOST_NAME, MAX_REQUEST_BYTES, ToHost, ToWorker},
};

use crate::{
    audit,
    chrome::{self, Port},
    popup, serve, store, waiting,
};

const FIRST_RETRY_MS: u32 = 20;
const LAST_RETRY_MS: u32 = 1500;
/// For all callers together, so that they cannot fill the worker with unfinished requests.
const MAX_UNFINISHED_BYTES: usize = 4 * MAX_REQUEST_BYTES;

thread_local! {
    static PORT: RefCell<Option<Port>> = const { RefCell::new(None) };
    static STATUS: RefCell<Status> = const { RefCell::new(Status::Connecting) };
    static RESTART: Cell<bool> = const { Cell::new(false) };
}

/// One caller's connection to the host's socket.
pub struct Connection {
    id: wire::Connection,
    port: Port,
    request: RefCell<String>,
    may_continue: Cell<bool>,
    ending: Cell<Option<Ending>>,
    is_watched: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    HungUp,
    HostGone,
}

impl Connection {
    pub fn ending(&self) -> Option<Ending> {
        self.ending.get()
    }

    /// The host tells of a hang-up after the response only if this was called before it.
    pub fn closed(self: &Rc<Self>) -> impl Future<Output = Option<Ending>> + use<> {
        self.is_watched.set(true);
        let connection = self.clone();
        async move {
            waiting::until(|| connection.ending().is_some()).await;
            connection.ending()
        }
    }

    fn send(&self, text: &str, last: bool, audit: Option<Entry>) -> chrome::Result<()> {
        let (connection, watched) = (self.id, self.is_watched.get());
        self.port.post(&ToHost::Chunk { connection, text: text.into(), last, audit, watched })
    }

    /// Begins the response early. The host logs a gap for each that we never began.
    pub async fn promise_no_entry(&self) {
        if self.send("", false, None).is_ok() {
            waiting::until(|| self.may_continue.take() || self.ending().is_some()).await;
        }
    }

    /// Sends a response no faster than the caller reads it.
    pub async fn respond(&self, response: &str, mut entry: Option<Entry>) {
        for (text, last) in wire::chunks(response) {
            if self.ending().is_some() || self.send(text, last, entry.clone()).is_err() {
                break;
            }
            entry = None;
            waiting::until(|| last || self.may_continue.take() || self.ending().is_some()).await;
        }
        if let Some(entry) = entry {
            audit::deliver(entry);
        }
    }
}

pub fn status() -> Status {
    STATUS.with_borrow(Clone::clone)
}

fn set_status(status: Status) {
    if STATUS.replace(status.clone()) != status {
        popup::refresh();
    }
}

/// Whether there was a host to send it to.
pub fn post(message: &ToHost) -> bool {
    PORT.with_borrow(|port| port.as_ref().is_some_and(|port| port.post(message).is_ok()))
}

/// Ends the host. A new one starts at once.
pub fn restart() {
    RESTART.set(true);
    waiting::wake();
}

pub fn connect() {
    waiting::spawn(async {
        let mut delay = FIRST_RETRY_MS;
        loop {
            let why = relay().await.unwrap_or_else(|error| error.0);
            let was_ready = PORT.take().is_some();
            set_status(if was_ready {
                Status::Connecting
            } else if why.contains("not found") {
                Status::NotRegistered
            } else {
                Status::Failed { why }
            });
            delay = if was_ready { FIRST_RETRY_MS } else { LAST_RETRY_MS.min(delay * 2) };
            waiting::sleep(delay).await;
        }
    });
}

/// Serves one host until it is gone, and says why it went.
async fn relay() -> chrome::Result<String> {
    let port = chrome::connect_native(HOST_NAME)?;
    let mut inbox = port.inbox();
    port.post(&ToHost::Hello { id: store::browser_id(), version: VERSION.into() })?;
    let mut connections = HashMap::new();
    let receiving = async {
        loop {
            match inbox.next().await.map(chrome::from_js) {
                Ok(Ok(ToWorker::IdTaken)) => store::renew_id().await,
                Ok(Ok(message)) => receive(&port, &mut connections, message),
                Ok(Err(error)) => {
                    chrome::warn(&format!("unreadable message from the host: {error}"))
                }
                Err(why) => return why,
            }
        }
    };
    let why = waiting::unless(waiting::until(|| RESTART.take()), receiving).await;
    port.disconnect();
    connections.values().for_each(|connection| connection.ending.set(Some(Ending::HostGone)));
    waiting::wake();
    Ok(why.unwrap_or_default())
}

fn receive(
    port: &Port,
    connections: &mut HashMap<wire::Connection, Rc<Connection>>,
    message: ToWorker,
) {
    match message {
        ToWorker::Ready { version } => {
            PORT.set(Some(port.clone()));
            set_status(if version == VERSION {
                Status::Connected
            } else {
                Status::Mismatch { host: version }
            });
            audit::deliver_backlog();
        }
        ToWorker::Chunk { connection: id, text, last } => {
            // The end of a connection that nothing holds will not be told.
            connections.retain(|_, other| {
                Rc::strong_count(other) > 1 || !other.request.borrow().is_empty()
            });
            let unfinished =
                || connections.values().map(|other| other.request.borrow().len()).sum::<usize>();
            let is_crowded = !last && unfinished() > MAX_UNFINISHED_BYTES;
            let connection = connections.entry(id).or_insert_with(|| {
                let (request, may_continue, ending, is_watched) = Default::default();
                let port = port.clone();
                Rc::new(Connection { id, port, request, may_continue, ending, is_watched })
            });
            let mut request = connection.request.borrow_mut();
            // What is past the limit is dropped, and the request is refused for its length.
            if is_crowded {
                // What remains of it will be refused as no request.
                *request = "…".into();
            } else if request.len() <= MAX_REQUEST_BYTES {
                request.push_str(&text);
            }
            if last {
                waiting::spawn(serve::answer(connection.clone(), std::mem::take(&mut request)));
            }
        }
        ToWorker::Continue { connection } => {
            connections.get(&connection).inspect(|connection| connection.may_continue.set(true));
            waiting::wake();
        }
        ToWorker::Closed { connection } => {
            connections
                .remove(&connection)
                .inspect(|closed| closed.ending.set(Some(Ending::HungUp)));
            waiting::wake();
        }
        ToWorker::IdTaken => {}
    }
}
