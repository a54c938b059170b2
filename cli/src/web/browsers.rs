//! Keeps the dashboard's port protected in every connected browser, and follows each one's state.

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use reins_host::Home;
use reins_shared::{
    command::Command,
    dashboard::Browser,
    failure::{Code, Failure, Outcome},
    reply::{Identity, Overview, Reply},
    wire::Request,
};
use tokio::sync::watch;

use crate::{
    client::{self, Connection, unexpected_reply},
    context::Context,
    output,
};

const SCAN_INTERVAL: Duration = Duration::from_millis(100);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// A change of focus reaches a browser with the next poll, so polls are short.
const POLL_MS: u32 = 2000;

pub struct Browsers {
    pub context: Context,
    home: Home,
    port: u16,
    /// The id of the only browser to show. The port is protected in the others too.
    only: Option<String>,
    shown: watch::Sender<BTreeMap<String, Browser>>,
    /// Each page that has the focus holds a clone.
    focus: Arc<()>,
}

impl Browsers {
    /// Returns once the browsers now connected have protected `port`. Fails if none will.
    pub fn watch(context: Context, home: &Home, port: u16) -> Outcome<Arc<Self>> {
        let only = context.browser.as_ref().map(|_| client::connect_all(&context)).transpose()?;
        let only = only.iter().flatten().next().map(Connection::id);
        let connections = client::connect_all(&Context { browser: None, ..context.clone() })?;
        let (shown, focus) = Default::default();
        let browsers = Arc::new(Self { context, home: home.clone(), port, only, shown, focus });

        let mut watchers: Vec<_> = connections.into_iter().map(|it| browsers.watcher(it)).collect();
        watchers.iter_mut().for_each(|watcher| drop(watcher.poll()));
        if let Some(refusal) = browsers.refusal_by_all() {
            return Err(refusal);
        }
        let threads = watchers.into_iter().map(Watcher::start).collect();
        let scanner = browsers.clone();
        thread::spawn(move || scanner.scan(threads));
        Ok(browsers)
    }

    pub fn subscribe(&self) -> watch::Receiver<BTreeMap<String, Browser>> {
        self.shown.subscribe()
    }

    /// No desktop notifications are raised while this is held.
    pub fn focus(&self) -> Arc<()> {
        self.focus.clone()
    }

    /// Who the caller is to each browser whose state is shown.
    pub fn identities(&self) -> Vec<Identity> {
        let shown = self.shown.borrow();
        let overviews = shown.values().filter_map(|browser| browser.overview.as_ref().ok());
        overviews.map(|overview| overview.identity.clone()).collect()
    }

    pub fn send(&self, id: &str, command: Command) -> Outcome<Reply> {
        let is_shown = self.shown.borrow().contains_key(id);
        let path = self.sockets().into_iter().find(|path| is_shown && client::id_at(path) == id);
        let connection = path.and_then(|path| Connection::open(&path).ok());
        connection
            .ok_or_else(|| Code::NoBrowser.because("that browser is no longer connected"))?
            .send(&self.context.request(command))
    }

    fn refusal_by_all(&self) -> Option<Failure> {
        let first = self.shown.borrow().values().next()?.overview.clone().err();
        first.filter(|_| self.identities().is_empty())
    }

    fn watcher(self: &Arc<Self>, connection: Connection) -> Watcher {
        Watcher { browsers: self.clone(), connection, is_protected: false, revision: None }
    }

    fn sockets(&self) -> Vec<PathBuf> {
        match &self.context.socket {
            Some(socket) => vec![socket.clone()],
            None => self.home.sockets().into_iter().flatten().map(|socket| socket.path).collect(),
        }
    }

    /// Watches browsers that appear, or come back.
    fn scan(self: Arc<Self>, mut threads: HashMap<String, JoinHandle<()>>) {
        loop {
            thread::sleep(SCAN_INTERVAL);
            threads.retain(|_, thread| !thread.is_finished());
            for path in self.sockets() {
                if !threads.contains_key(&client::id_at(&path))
                    && let Ok(connection) = Connection::open(&path)
                {
                    threads.extend([self.watcher(connection).start()]);
                }
            }
        }
    }

    fn show(&self, id: String, overview: Outcome<Overview>) {
        if self.only.as_ref().is_none_or(|only| *only == id) {
            let browser = Browser { id: id.clone(), overview };
            self.shown.send_if_modified(|all| all.insert(id, browser.clone()) != Some(browser));
        }
    }
}

/// The connection to one browser. The port is protected there for as long as it lasts.
struct Watcher {
    browsers: Arc<Browsers>,
    connection: Connection,
    is_protected: bool,
    revision: Option<u64>,
}

impl Watcher {
    fn start(mut self) -> (String, JoinHandle<()>) {
        let id = self.connection.id();
        let follow = move || {
            while self.connection.is_open() {
                if let Err(failure) = self.poll()
                    && self.connection.is_open()
                {
                    output::warn(&format!("browser {}: {failure}", self.connection.id()));
                    self.await_change();
                }
            }
            self.browsers.shown.send_modify(|all| drop(all.remove(&self.connection.id())));
        };
        (id, thread::spawn(follow))
    }

    /// Waits until a refusal may have been lifted. Asking again instead would fill the audit log.
    fn await_change(&mut self) {
        while self.connection.is_open() {
            thread::sleep(RETRY_INTERVAL);
            if let Ok(Reply::Identity(Identity { caller, problem: None, version, .. })) =
                self.send(Command::Identify)
                && version == reins_shared::VERSION
                && (caller.is_some() || !self.is_protected)
            {
                return;
            }
        }
    }

    /// Waits for the browser's next state, and shows it or the reason that there is none.
    fn poll(&mut self) -> Outcome<()> {
        let overview = self.protect().and_then(|()| self.next_overview());
        self.revision = overview.as_ref().ok().map(|overview| overview.revision);
        let outcome = overview.as_ref().map(drop).map_err(Failure::clone);
        self.browsers.show(self.connection.id(), overview);
        outcome
    }

    fn protect(&mut self) -> Outcome<()> {
        if !self.is_protected {
            self.send(Command::Protect { port: self.browsers.port })?;
            self.is_protected = true;
        }
        Ok(())
    }

    fn next_overview(&mut self) -> Outcome<Overview> {
        let focused = Arc::strong_count(&self.browsers.focus) > 1;
        match self.send(Command::Overview { after: self.revision, focused })? {
            Reply::Overview(overview) => Ok(*overview),
            _ => Err(unexpected_reply()),
        }
    }

    fn send(&mut self, command: Command) -> Outcome<Reply> {
        let request = self.browsers.context.request(command);
        self.connection.send(&Request { timeout: Some(POLL_MS), ..request })
    }
}
