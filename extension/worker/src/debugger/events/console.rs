//! Turns console calls, exceptions and the browser's own complaints into log entries.

use reins_shared::{Millis, command::Level, policy::Place, reply::ConsoleEntry, text::shortened};
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::{
    chrome::{self, Debuggee, field, from_js},
    debugger::{Remote, Thrown},
    tabs::{Happening, Tab},
};

const MAX_MESSAGE_CHARS: usize = 10_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    #[serde(rename = "type")]
    kind: String,
    level: String,
    text: String,
    url: Option<String>,
    args: Vec<Remote>,
    exception_details: Option<Thrown>,
    execution_context_id: Option<i64>,
    timestamp: f64,
}

fn level(name: &str) -> Level {
    match name {
        "error" | "assert" => Level::Error,
        "warning" => Level::Warning,
        "info" => Level::Info,
        "debug" | "verbose" => Level::Debug,
        _ => Level::Log,
    }
}

/// Joins a call's arguments as the console does, filling in `%s` and its kin.
fn format(args: &[Remote]) -> String {
    let mut args = args.iter().map(Remote::describe);
    let template = args.next().unwrap_or_default();
    let mut text = String::new();
    let mut chars = template.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|next| c == '%' && "sdifoOc".contains(*next) && args.len() > 0) {
            Some('c') => drop(args.next()),
            Some(_) => text.extend(args.next()),
            None => text.push(c),
        }
    }
    args.fold(text, |text, arg| text + " " + &arg)
}

pub fn on_event(tab: &Tab, source: &Debuggee, method: &str, params: JsValue) -> chrome::Result<()> {
    let is_browsers = method == "Log.entryAdded";
    let message: Message = from_js(if is_browsers { field(&params, "entry") } else { params })?;
    if tab.log.borrow().has_message_from(message.timestamp) {
        return Ok(());
    }
    let session = tab.session.borrow();
    let thrown = message.exception_details.as_ref();
    let context_id =
        message.execution_context_id.or(thrown.and_then(|thrown| thrown.execution_context_id));
    let mut contexts =
        session.contexts.iter().filter(|context| context.session == source.session_id);

    let context = contexts.find(|context| context_id.is_none_or(|id| context.id == id));
    let mut seen = match context {
        Some(context) => session.seen_in(session.place_of_context(context)),
        None if is_browsers && source.session_id.is_none() => {
            session.seen_in(session.top.clone().unwrap_or(Place::Unknown))
        }
        None => return Ok(()),
    };

    // The browser does not say which of a session's frames it complains of.
    if is_browsers {
        let others = contexts.map(|context| &context.place).filter(|place| place.site().is_some());
        seen.or_else = others.filter(|place| **place != seen.frame).cloned().collect();
    }

    let (level, text) = match (thrown, &message.url) {
        (Some(thrown), _) => (Level::Error, thrown.describe()),
        (_, Some(url)) => (level(&message.level), format!("{} ({url})", message.text)),
        _ if is_browsers => (level(&message.level), message.text.clone()),
        _ => (level(&message.kind), format(&message.args)),
    };
    let text = shortened(&text, MAX_MESSAGE_CHARS).into_owned();
    if thrown.is_some() {
        let first_line = text.lines().next().unwrap_or_default().into();
        tab.progress.borrow_mut().note(Happening::Threw { seen: seen.clone(), text: first_line });
    }
    let entry = ConsoleEntry { level, text, timestamp: message.timestamp as Millis };
    tab.log.borrow_mut().add_message(message.timestamp, entry, seen);
    Ok(())
}
