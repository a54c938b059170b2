//! The WebSocket to `reins web`, and what it has told this page.

use gloo_timers::callback::Timeout;
use reins_shared::dashboard::{Browser, FromPage, Order, PATH, Pairing, ToPage};
use reins_views::notice::Notices;
use sycamore::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{EventTarget, MessageEvent, WebSocket};

use crate::{log::Log, siblings};

const RECONNECT_MS: u32 = 1000;

#[derive(Clone, PartialEq)]
pub enum Stage {
    Connecting,
    Code(String),
    Refused(String),
    Paired(Pairing),
    Gone,
}

#[derive(Clone, Copy)]
pub struct Server {
    pub stage: Signal<Stage>,
    pub browsers: Signal<Vec<Browser>>,
    pub log: Signal<Log>,
    socket: Signal<Option<WebSocket>>,
    notices: Notices,
}

/// Listens for as long as the target lives.
pub fn listen(target: &EventTarget, kind: &str, listener: impl Fn(MessageEvent) + 'static) {
    let listener = Closure::<dyn Fn(MessageEvent)>::new(listener).into_js_value();
    target.add_event_listener_with_callback(kind, listener.unchecked_ref()).unwrap_throw();
}

impl Server {
    pub fn connect() -> Self {
        let server = Self {
            stage: create_signal(Stage::Connecting),
            browsers: create_signal(Vec::new()),
            log: create_signal(Log::default()),
            socket: create_signal(None),
            notices: use_context(),
        };
        for change in ["focus", "blur"] {
            listen(&window(), change, move |_| server.report_focus());
        }
        siblings::share(move || server.credential(), move |borrowed| server.open(borrowed));
        server
    }

    pub fn pair(self) {
        self.stage.set(Stage::Connecting);
        self.open(None);
    }

    pub fn order(self, browser: String, order: Order) {
        self.notices.clear();
        self.send(&FromPage::Order { browser, order });
    }

    fn credential(self) -> Option<String> {
        self.stage.with(|stage| match stage {
            Stage::Paired(pairing) => Some(pairing.credential.clone()),
            _ => None,
        })
    }

    fn report_focus(self) {
        if self.credential().is_some() {
            self.send(&FromPage::Focus(document().has_focus().unwrap_or_default()));
        }
    }

    fn send(self, message: &FromPage) {
        if let (Some(socket), Ok(text)) = (self.socket.get_clone(), serde_json::to_string(message))
        {
            // A socket that cannot send has closed, and says so by itself.
            socket.send_with_str(&text).ok();
        }
    }

    fn open(self, credential: Option<String>) {
        let host = window().location().host().unwrap_throw();
        let socket = WebSocket::new(&format!("ws://{host}{PATH}")).unwrap_throw();
        let hello = FromPage::Hello { credential: credential.clone() };
        listen(&socket, "open", move |_| self.send(&hello));
        listen(&socket, "message", move |event| {
            match serde_json::from_str(&event.data().as_string().unwrap_or_default()) {
                Ok(message) => self.receive(message),
                Err(error) => self.notices.error(format!("Reload this page: {error}")),
            }
        });
        let own = socket.clone();
        listen(&socket, "close", move |_| {
            if self.socket.with(|current| current.as_ref() == Some(&own)) {
                self.closed(self.credential().or(credential.clone()));
            }
        });
        self.socket.set(Some(socket));
    }

    fn receive(self, message: ToPage) {
        match message {
            ToPage::Code(code) => self.stage.set(Stage::Code(code)),
            ToPage::Refused(why) => {
                self.socket.set(None);
                self.stage.set(Stage::Refused(why));
            }
            ToPage::Paired(pairing) => {
                self.stage.set(Stage::Paired(pairing));
                self.report_focus();
            }
            ToPage::Browsers(browsers) => self.browsers.set(browsers),
            ToPage::Activity { replaces, entries } => self.log.update(|log| {
                if replaces {
                    log.clear();
                }
                log.extend(entries);
            }),
            ToPage::Done(Ok(message)) => self.notices.success(message),
            ToPage::Done(Err(failure)) => self.notices.error(failure.message),
        }
    }

    /// Without `reins web` this address is no longer protected, so the page forgets what it showed.
    fn closed(self, credential: Option<String>) {
        self.stage.set(Stage::Gone);
        self.browsers.take();
        self.log.take();
        self.notices.clear();
        if credential.is_some() {
            Timeout::new(RECONNECT_MS, move || self.open(credential)).forget();
        }
    }
}
