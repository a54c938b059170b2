//! `cdp`: raw DevTools methods, each let through only as far as its reach allows.

mod sites;
mod table;

use reins_shared::{
    command::{Cdp, Open, Params},
    failure::{Code, Failure, Outcome},
    reply::Reply,
    text::excerpt,
};
use serde_json::{Value, json};
use table::Reach;

use super::{aftermath::Watch, eval, logs, navigation, tab};
use crate::{chrome, debugger, gate::Permit};

const WEB_PAGES_ONLY: &str =
    "if (location.protocol != 'http:' && location.protocol != 'https:') throw 'not a web page';";

pub async fn cdp(permit: &Permit, args: &Cdp) -> Outcome<Reply> {
    let method = args.method.as_str();
    let is_word = |word: &str| {
        (1..=64).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_alphanumeric())
    };
    if !method.split_once('.').is_some_and(|(domain, name)| is_word(domain) && is_word(name)) {
        let method = excerpt(method);
        return Err(Code::Usage.because(format!(
            "{method} is not a method — give one such as Page.getLayoutMetrics"
        )));
    }
    permit.call().note_detail(method);
    let params = args.params.clone().unwrap_or_default();
    let url = params.get("url").and_then(Value::as_str).unwrap_or_default();

    // Our own commands already know how to go somewhere safely.
    let (result, notes) = match table::reach(method, &params) {
        Reach::Never(why) => return Err(Failure::blocked(format_args!("{method} {why}"))),
        Reach::Navigate if params.contains_key("frameId") => {
            return Err(Failure::blocked(
                "Page.navigate takes no frameId here — set the frame's src with `reins eval`",
            ));
        }
        Reach::Navigate => {
            let report = navigation::go(permit, &url.parse()?, "navigated").await?;
            (json!({ "frameId": permit.tab().session.borrow().main_frame }), report.blocked)
        }
        Reach::Revisit => {
            let entry = params.get("entryId").and_then(Value::as_i64);
            (json!({}), navigation::revisit_entry(permit, entry).await?.blocked)
        }
        Reach::NewTab => {
            let background = params.get("background") == Some(&Value::Bool(true));
            let report = navigation::open(
                permit.call(),
                &Open { url: url.into(), background, reuse: false },
            )
            .await?;
            let target = chrome::debug_targets()
                .await?
                .into_iter()
                .find(|t| t.tab_id == Some(report.tab_id));
            (json!({ "targetId": target.map(|target| target.id) }), vec![report.did])
        }
        reach => pass(permit, method, params, reach).await?,
    };
    let result = serde_json::value::to_raw_value(&result)
        .map_err(|error| Code::Internal.because(error.to_string()))?;
    Ok(Reply::Cdp { result, notes })
}

async fn pass(
    permit: &Permit,
    method: &str,
    mut params: Params,
    reach: Reach,
) -> Outcome<(Value, Vec<String>)> {
    sites::require_named(permit, method, &params)?;
    if reach != Reach::Dialog {
        debugger::attach_for_input(permit).await?;
    }
    let check = async |params: &Params| match reach {
        Reach::Frames(need) => permit.require_every_frame(need).await,
        Reach::Anywhere if permit.policy()?.restricts_sites() => {
            Err(Failure::blocked(format_args!(
                "{method} can reach beyond this page, so it passes only while no site is restricted — use \
             reins' own commands"
            )))
        }
        Reach::Request => {
            let id = params.get("requestId").and_then(Value::as_str);
            logs::readable_request(permit, |exchange| Some(exchange.request_id.as_str()) == id)
                .map(drop)
        }
        _ => permit.check(),
    };
    check(&params).await?;
    match reach {
        Reach::Script => {
            drop(params.insert("uniqueContextId".into(), eval::context(permit).await?.into()))
        }
        Reach::Dialog => {
            tab::require_dialog(permit, params.get("accept") != Some(&Value::Bool(false)))?
        }
        Reach::Anywhere => permit.tab().session.borrow_mut().is_unconfined = true,
        _ => {}
    }

    // The tab's history may hold a local file or an extension's page.
    if let ("Page.addScriptToEvaluateOnNewDocument", Some(Value::String(source))) =
        (method, params.get_mut("source"))
    {
        source.insert_str(0, WEB_PAGES_ONLY);
    }

    let watch = Watch::start(permit);
    permit.tab().session.borrow_mut().has_run_scripts = true;
    permit.call().begin_acting();
    let sent = debugger::send::<Option<Value>>(permit, method, &params.clone().into());
    let result = if reach == Reach::Dialog {
        sent.await
    } else {
        debugger::unless_stuck(permit, sent).await
    };
    let mut result = result?.unwrap_or_else(|| json!({}));
    // Input may rightly have led to another page, and returns nothing of it.
    if result.as_object().is_none_or(|fields| !fields.is_empty()) {
        check(&params).await?;
        if matches!(reach, Reach::Frames(_)) {
            watch.require_no_denied_frame()?;
        }
    }
    match reach {
        Reach::Cookies => sites::filter_cookies(&mut result, &permit.policy()?),
        Reach::History => sites::filter_history(&mut result, &permit.policy()?),
        _ => {}
    }
    Ok((result, watch.notes().await?))
}
