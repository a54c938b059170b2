//! `eval`.

use reins_shared::{
    command::Eval,
    failure::{Code, Failure, Outcome},
    policy::{Place, Tier},
    reply::Reply,
    text::shortened,
};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

use super::aftermath::Watch;
use crate::{
    chrome::Raw,
    debugger::{self, Remote, Thrown, redact},
    gate::Permit,
    waiting,
};

/// Runs in the page, where key order and `toJSON` are still known.
const TO_JSON: &str = "async function () {
  const plain = (key, value) =>
    typeof value === 'bigint' || value instanceof Error || value instanceof RegExp ? String(value)
    : value instanceof Node ? (value.cloneNode(false).outerHTML ?? value.nodeValue ?? value.nodeName)
    : value instanceof Map || value instanceof Set || value instanceof NodeList ? [...value]
    : value;
  return JSON.stringify(await this, plain);
}";
const CONTEXT_MS: u32 = 2000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evaluated {
    result: Remote,
    exception_details: Option<Thrown>,
}

/// The debugger's name for the permitted document's world. Code sent there can run nowhere else.
pub async fn context(permit: &Permit) -> Outcome<String> {
    debugger::attach_for_input(permit).await?;
    let session = &permit.tab().session;
    waiting::soon(CONTEXT_MS, || session.borrow().main_context().is_some()).await;
    let found = session
        .borrow()
        .main_context()
        .map(|context| (context.unique_id.clone(), context.place.clone()));
    let (id, place) = found.ok_or_else(|| {
        Code::PageUnavailable
            .because("this page runs no scripts, or has crashed — try `reins nav reload`")
    })?;
    // A world of no origin says nothing of its document, so the browser is asked.
    if place == Place::Unknown {
        permit.confirm().await?;
    } else if place != permit.document().place {
        permit.call().require(Some(permit.tab().id), &place, Tier::Full)?;
    }
    session.borrow_mut().has_run_scripts = true;
    Ok(id)
}

async fn run(permit: &Permit, method: &str, params: Value) -> Outcome<Remote> {
    let Evaluated { result, exception_details } =
        debugger::unless_stuck(permit, debugger::send(permit, method, &params)).await?;
    let Some(thrown) = exception_details else { return Ok(result) };
    let message = thrown.describe();
    let message = redact::text(message.lines().next().unwrap_or_default(), &permit.policy()?);
    Err(Code::ScriptError.because(format!("the script threw: {}", shortened(&message, 1000))))
}

async fn to_json(permit: &Permit, result: Remote) -> Outcome<Option<String>> {
    let Some(object) = &result.object_id else {
        let special = result.unserializable_value.map(Value::String);
        return Ok(special.or(result.value).map(|value| value.to_string()));
    };
    if result.kind != "object" {
        return Ok(Some(Value::String(result.describe()).to_string()));
    }
    let call = json!({ "objectId": object, "functionDeclaration": TO_JSON, "awaitPromise": true });
    match run(permit, "Runtime.callFunctionOn", call).await?.value {
        Some(Value::String(text)) => Ok(Some(text)),
        _ => Ok(None),
    }
}

pub async fn eval(permit: &Permit, args: &Eval) -> Outcome<Reply> {
    let context = context(permit).await?;
    let watch = Watch::start(permit);
    let mut notes = Vec::new();
    permit.call().begin_acting();
    let evaluating = async {
        let script = json!({
            "expression": args.expression,
            "uniqueContextId": context,
            "replMode": args.r#await,
            "userGesture": true,
            // Ends a script that loops, which would otherwise hang the page for good.
            "timeout": permit.call().request.timeout_ms(),
        });
        let result = run(permit, "Runtime.evaluate", script).await?;
        let object = result.object_id.clone();
        let text = if result.subtype == "promise" && !args.r#await {
            notes.push("the script returned a promise; add --await for its value".into());
            Ok(None)
        } else {
            match to_json(permit, result).await {
                Err(failure) if failure.code == Code::PageChanged && !args.r#await => {
                    notes.push(
                        "the script ran, but the page left before its value could be read".into(),
                    );
                    Ok(None)
                }
                text => text,
            }
        };
        if let Some(object) = object {
            drop(debugger::send::<Raw>(
                permit,
                "Runtime.releaseObject",
                &json!({ "objectId": object }),
            ));
        }
        text
    };
    let text = evaluating.await;
    notes.extend(watch.notes().await?);
    let text = text.map_err(|failure| with_notes(failure, &notes))?;
    permit.check()?;
    let value = RawValue::from_string(text.unwrap_or_else(|| "null".into())).map_err(|_| {
        Code::ScriptError.because("the page has replaced JSON.stringify — return a string instead")
    })?;
    Ok(Reply::Value { value, notes })
}

/// A script's `fetch` says only that it failed. The guard's note says why.
fn with_notes(mut failure: Failure, notes: &[String]) -> Failure {
    for note in notes {
        failure.message.extend(["; ", note]);
    }
    failure
}
