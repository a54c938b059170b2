//! Turns network events into log entries.

use reins_shared::{
    policy::Place,
    reply::{Headers, NetworkEntry},
    text::shortened,
};
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::{
    chrome::{self, Debuggee, from_js},
    debugger::Exchange,
    tabs::Tab,
};

const MAX_URL_CHARS: usize = 4000;
/// These stay open, or lose their end as the page changes process, so a response ends them.
const STREAMS: &[&str] = &["Document", "EventSource", "Media", "WebSocket"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    request_id: String,
    frame_id: String,
    #[serde(rename = "documentURL")]
    document_url: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    url: String,
    request: Option<Message>,
    response: Option<Message>,
    redirect_response: Option<Message>,
    error_text: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    url: String,
    method: String,
    status: Option<u16>,
    headers: Option<Headers>,
}

pub fn on_event(tab: &Tab, source: &Debuggee, name: &str, params: JsValue) -> chrome::Result<()> {
    let (starts, ends) = match name {
        "requestWillBeSent" | "webSocketCreated" => (true, true),
        "loadingFinished" | "loadingFailed" | "webSocketClosed" => (false, true),
        "responseReceived" | "webSocketHandshakeResponseReceived" => (false, false),
        _ => return Ok(()),
    };
    let mut event: Event = from_js(params)?;
    let mut log = tab.log.borrow_mut();
    log.last_network_activity = chrome::now();
    if let Some(exchange) = log.exchange(&event.request_id) {
        if let Some(response) = event.response.take().or(event.redirect_response.take()) {
            (exchange.entry.status, exchange.entry.response_headers) =
                (response.status, response.headers);
        }
        exchange.entry.error = event.error_text.take().or(exchange.entry.error.take());
        exchange.session.clone_from(&source.session_id);
        exchange.is_done |= ends || STREAMS.contains(&exchange.kind.as_str());
        // The redirect that holds a navigation is the guard's, and no answer from the site.
        if event.request.as_ref().is_some_and(|next| Place::of(&next.url) == Place::Protected) {
            (exchange.entry.status, exchange.entry.response_headers) = (None, None);
            exchange.entry.error = Some("blocked by policy".into());
        }
    }
    if starts && let Some(exchange) = started(tab, source, event) {
        log.add_exchange(exchange);
    }
    Ok(())
}

fn started(tab: &Tab, source: &Debuggee, event: Event) -> Option<Exchange> {
    let socket = || Message { url: event.url, method: "GET".into(), ..Message::default() };
    let request = event.request.unwrap_or_else(socket);
    let place = Some(Place::of(&request.url)).filter(|place| place.site().is_some())?;
    let kind = event.kind.unwrap_or_else(|| "WebSocket".into());

    let session = tab.session.borrow();
    let in_session = || {
        let context = session.contexts.iter().find(|context| context.session == source.session_id);
        context.map_or(Place::Unknown, |context| session.place_of_context(context))
    };
    let frame = match event.document_url {
        // A navigation names its own URL, but the document that asked for it is the one there now.
        Some(_) if kind == "Document" && source.session_id.is_none() => Place::Hostless,
        Some(url) if kind != "Document" => session.place_of_frame(&event.frame_id, &url),
        _ => in_session(),
    };
    let mut seen = session.seen_in(frame);
    if seen.frame == Place::Hostless {
        // A new page's own request belongs to it, and not to the blank page that it replaces.
        if seen.top == Place::Hostless {
            seen.top = place.clone();
        }
        seen.frame = seen.top.clone();
    }
    let entry = NetworkEntry {
        method: request.method,
        url: shortened(&request.url, MAX_URL_CHARS).into_owned(),
        timestamp: chrome::now(),
        request_headers: request.headers,
        ..NetworkEntry::default()
    };
    let session = source.session_id.clone();
    Some(Exchange {
        entry,
        place,
        seen,
        request_id: event.request_id,
        session,
        kind,
        is_done: false,
    })
}
