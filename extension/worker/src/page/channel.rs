//! The port to one document's page script. It closes when the document goes.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use futures_channel::oneshot;
use reins_shared::failure::{Code, Failure, Outcome};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::protocol::{Cancel, Op, PageFailure};
use crate::{
    chrome::{self, Port, Raw},
    gate::Permit,
    tabs::{Document, Surface, Tab},
    waiting,
};

#[derive(Deserialize)]
struct Answer {
    call: u32,
    #[serde(default)]
    ok: Raw,
    error: Option<String>,
}

pub struct Channel {
    port: Port,
    last_call: Cell<u32>,
    waiting: RefCell<HashMap<u32, oneshot::Sender<Answer>>>,
}

thread_local! {
    /// By document id.
    static CHANNELS: RefCell<HashMap<String, Rc<Channel>>> = RefCell::default();
}

impl Channel {
    fn post<O: Op>(&self, op: &O) -> chrome::Result<u32> {
        #[derive(Serialize)]
        struct Message {
            call: u32,
            op: &'static str,
            args: String,
        }
        let call = self.last_call.get().wrapping_add(1);
        self.last_call.set(call);
        let args = serde_json::to_string(op).unwrap_or_default();
        self.port.post(&Message { call, op: O::NAME, args }).map(|()| call)
    }
}

pub fn existing(document: &Document) -> Option<Rc<Channel>> {
    CHANNELS.with_borrow(|channels| channels.get(&document.id).cloned())
}

pub async fn open(tab: &Rc<Tab>, document: &Document) -> Outcome<Rc<Channel>> {
    if let Some(channel) = existing(document) {
        return Ok(channel);
    }
    chrome::inject(tab.id, Some(&document.id), "page.js").await.map_err(|error| {
        if error.says("showing error page") {
            super::unavailable(Surface::Error)
        } else if error.says("Cannot access") || error.says("cannot be scripted") {
            super::unavailable(Surface::Closed)
        } else {
            tab.documents.forget();
            Permit::page_changed()
        }
    })?;
    if let Some(channel) = existing(document) {
        return Ok(channel);
    }

    let port = chrome::connect_page(tab.id, &document.id)?;
    let mut inbox = port.inbox();
    let channel = Rc::new(Channel { port, last_call: Cell::new(0), waiting: RefCell::default() });
    CHANNELS.with_borrow_mut(|channels| channels.insert(document.id.clone(), channel.clone()));
    let (tab, id, listening) = (tab.clone(), document.id.clone(), channel.clone());
    waiting::spawn(async move {
        while let Ok(message) = inbox.next().await {
            let Ok(answer) = chrome::from_js::<Answer>(message) else { continue };
            if let Some(asker) = listening.waiting.borrow_mut().remove(&answer.call) {
                drop(asker.send(answer));
            }
        }
        CHANNELS.with_borrow_mut(|channels| channels.remove(&id));
        tab.documents.forget();
        listening.waiting.take();
        waiting::wake();
    });
    Ok(channel)
}

pub async fn ask<O: Op>(
    tab: &Rc<Tab>,
    document: &Document,
    op: &O,
) -> Outcome<Result<O::Answer, PageFailure>> {
    let channel = open(tab, document).await?;
    let call = channel.post(op).map_err(|error| match error.says("disconnected") {
        true => Permit::page_changed(),
        false => Failure::from(error),
    })?;
    let (sender, receiver) = oneshot::channel();
    channel.waiting.borrow_mut().insert(call, sender);
    let _cancel_if_abandoned = waiting::Finally(|| {
        if channel.waiting.borrow_mut().remove(&call).is_some() {
            drop(channel.post(&Cancel { call }));
        }
    });
    match receiver.await.map_err(|_| Permit::page_changed())? {
        Answer { error: Some(error), .. } => parse(&error).map(Err),
        Answer { ok: Raw(ok), .. } => match ok.as_string() {
            Some(json) => parse(&json).map(Ok),
            None => chrome::from_js(ok).map(Ok).map_err(unreadable),
        },
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Outcome<T> {
    serde_json::from_str(text).map_err(unreadable)
}

fn unreadable(error: impl std::fmt::Display) -> Failure {
    Code::Internal
        .because(format!("the page script's answer is unreadable ({error}) — reload the page"))
}
