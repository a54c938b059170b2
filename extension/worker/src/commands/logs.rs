//! `console` and `network`.

use reins_shared::{
    Millis,
    command::{Console, Network},
    failure::{Code, Outcome},
    policy::Tier,
    reply::{ConsoleEntry, NetworkEntry, Reply},
};
use serde::Deserialize;
use serde_json::json;

use crate::{
    debugger::{self, Exchange, redact},
    gate::Permit,
};

fn gap(whole_since: Option<Millis>, asked_since: Option<Millis>, what: &str) -> Option<String> {
    let time = whole_since.filter(|time| asked_since.is_none_or(|asked| asked < *time))?;
    Some(format!(
        "there is a gap: {what} before {time} may be missing — reload the page to see them all"
    ))
}

pub async fn console(permit: &Permit, args: &Console) -> Outcome<Reply> {
    debugger::attach_and_listen(permit).await?;
    crate::waiting::until(|| permit.tab().session.borrow().starting_children == 0).await;
    permit.check()?;
    let (policy, log) = (permit.policy()?, permit.tab().log.borrow());
    let mut entries: Vec<_> = log
        .messages
        .iter()
        .filter(|(entry, _)| args.since.is_none_or(|since| entry.timestamp >= since))
        .filter(|(entry, _)| args.level.is_empty() || args.level.contains(&entry.level))
        .filter(|(_, seen)| seen.is_readable(&policy))
        .map(|(entry, _)| ConsoleEntry { text: redact::text(&entry.text, &policy), ..*entry })
        .collect();
    entries.sort_by_key(|entry| entry.timestamp);
    Ok(Reply::Console { entries, gap: gap(log.messages_whole_since, args.since, "messages") })
}

pub async fn network(permit: &Permit, args: &Network) -> Outcome<Reply> {
    debugger::attach_and_listen(permit).await?;
    permit.check()?;
    if let Some(id) = args.body {
        return body(permit, id).await;
    }
    let (policy, log) = (permit.policy()?, permit.tab().log.borrow());
    let bare = |entry| NetworkEntry { request_headers: None, response_headers: None, ..entry };
    // The filter sees only what is shown, or it could be used to guess at a hidden path.
    let entries = log
        .exchanges
        .iter()
        .filter(|exchange| args.since.is_none_or(|since| exchange.entry.timestamp >= since))
        .filter_map(|exchange| redact::exchange(exchange, &policy))
        .filter(|entry| args.url.as_ref().is_none_or(|part| entry.url.contains(part)))
        .map(|entry| if args.headers { entry } else { bare(entry) })
        .collect();
    Ok(Reply::Network { entries, gap: gap(log.exchanges_whole_since, args.since, "requests") })
}

/// The debugger's name and session for a request, if its content may be read.
pub fn readable_request(
    permit: &Permit,
    is_it: impl Fn(&Exchange) -> bool,
) -> Outcome<(String, Option<String>)> {
    let (policy, log) = (permit.policy()?, permit.tab().log.borrow());
    let found =
        log.exchanges.iter().find(|exchange| is_it(exchange) && exchange.seen.is_readable(&policy));
    let found = found.ok_or_else(|| {
        Code::NotFound.because("no such request is recorded — see `reins network`")
    })?;
    // Redirects share a name, and the body is the last one's.
    for hop in log.exchanges.iter().filter(|hop| hop.request_id == found.request_id) {
        policy.judge(&hop.place).require(Tier::Read, &hop.place)?;
    }
    Ok((found.request_id.clone(), found.session.clone()))
}

async fn body(permit: &Permit, id: u64) -> Outcome<Reply> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Body {
        body: String,
        base64_encoded: bool,
    }

    let (request, session) = readable_request(permit, |exchange| exchange.entry.id == id)?;
    let asked = debugger::send_to(
        permit,
        session,
        "Network.getResponseBody",
        &json!({ "requestId": request }),
    );
    let Body { body, base64_encoded } =
        debugger::unless_stuck(permit, asked).await.map_err(|failure| match failure.code {
            Code::CdpError => {
                Code::NotFound.because("the browser has not kept that body — repeat the request")
            }
            _ => failure,
        })?;
    readable_request(permit, |exchange| exchange.entry.id == id)?;
    Ok(Reply::Body { body, base64: base64_encoded })
}
