//! One request's way through: parse, authenticate, run within its time, audit, respond.

use std::rc::Rc;

use reins_shared::{
    VERSION,
    audit::Entry,
    command::Command,
    failure::{Code, Failure, Outcome, within_limit},
    reply::Reply,
    text::excerpt,
    wire::{MAX_REQUEST_BYTES, MAX_RESPONSE_BYTES, Request, Response},
};
use serde::Deserialize;

use crate::{
    attention, audit, commands,
    gate::Call,
    link::{self, Connection},
    overview, store, waiting,
};

const UNKNOWN_CALLER: &str = "(unknown)";

pub async fn answer(connection: Rc<Connection>, text: String) {
    let request = parse(text);
    let is_kill = matches!(request, Ok(Request { command: Command::Kill, .. }));
    let (outcome, entry) = match request {
        Ok(request) => run(&connection, request).await,
        Err(failure) => (Err(failure), Some(audit::entry(UNKNOWN_CALLER, "invalid"))),
    };
    let restart_after = (is_kill && outcome.is_ok()).then(|| connection.closed());
    let entry = entry.map(|entry| Entry { outcome: audit::outcome_of(&outcome), ..entry });
    entry.iter().for_each(audit::show);
    connection.respond(&encode(outcome), entry).await;
    if let Some(closed) = restart_after {
        // The host has to pass the reply on first.
        waiting::within(200, closed).await;
        link::restart();
    }
}

fn parse(text: String) -> Outcome<Request> {
    #[derive(Deserialize)]
    struct Header {
        version: String,
    }

    within_limit(text.len(), MAX_REQUEST_BYTES, "bytes in the request")?;
    let parsed = serde_json::from_str::<Request>(&text);
    let version = match &parsed {
        Ok(Request { command: Command::Identify, .. }) => None,
        Ok(request) => Some(request.version.clone()),
        Err(_) => serde_json::from_str(&text).ok().map(|header: Header| header.version),
    };
    if let Some(version) = version.filter(|version| version != VERSION) {
        return Err(Code::VersionMismatch.because(format!(
            "this command is version {} and the extension is {VERSION} — run `reins install`, then \
             reload the extension",
            excerpt(&version)
        )));
    }
    parsed.map_err(|error| {
        let why = reins_shared::text::shortened(&error.to_string(), 200).into_owned();
        Code::Usage.because(format!("that is not a request: {why}"))
    })
}

fn encode(outcome: Outcome<Reply>) -> String {
    let to_text = |response| serde_json::to_string(&response).unwrap_or_default();
    let text = to_text(Response::from(outcome));
    match within_limit(text.len(), MAX_RESPONSE_BYTES, "bytes in the result") {
        Ok(()) => text,
        Err(failure) => to_text(Response::Error(failure)),
    }
}

async fn run(connection: &Rc<Connection>, request: Request) -> (Outcome<Reply>, Option<Entry>) {
    if matches!(request.command, Command::Identify) {
        let caller = store::state().authenticate(&request.caller).ok();
        return (Ok(Reply::Identity(overview::identity(caller.as_ref()))), None);
    }
    let name = request.command.name();
    if let Command::Protect { port } = request.command {
        let caller = store::state().authenticate(&request.caller).map(|caller| caller.name);
        let entry = audit::entry(caller.as_deref().unwrap_or(UNKNOWN_CALLER), &name);
        let entry = Entry { detail: Some(format!("port {port}")), ..entry };
        return (commands::protect(connection.clone(), port).await, Some(entry));
    }
    let call = match Call::admit(connection.clone(), request) {
        Ok(call) => call,
        Err(failure) => return (Err(failure), Some(audit::entry(UNKNOWN_CALLER, &name))),
    };
    // A dashboard's polling is no event.
    let is_poll = matches!(call.command(), Command::Overview { .. });
    if is_poll {
        connection.promise_no_entry().await;
    }
    let _at_work = call.command().tier().map(|_| attention::at_work());

    // Input that has begun is finished even for a caller that has gone, so no key stays down.
    // A script may never end, and would keep the tab's turn.
    let must_finish = || call.has_acted() && !call.command().runs_scripts();
    let abandoned = waiting::until(|| connection.ending().is_some() && !must_finish());
    let running = waiting::within(call.request.timeout_ms(), commands::run(&call));
    let outcome = match waiting::unless(abandoned, running).await {
        Some(Some(outcome)) => outcome,
        Some(None) => Err(call.timed_out()),
        None => Err(hung_up()),
    };
    call.finish().await;
    let entry = (!is_poll).then(|| call.audit_entry(&outcome));
    (outcome, entry)
}

fn hung_up() -> Failure {
    Code::Disconnected.because("the caller hung up")
}
