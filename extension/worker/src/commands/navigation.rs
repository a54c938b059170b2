//! `open` and `nav`.

use std::rc::Rc;

use reins_shared::{
    command::Open,
    failure::{Code, Failure, Outcome},
    policy::{Destination, Place, Tier},
    reply::Report,
};
use serde::Deserialize;
use serde_json::json;

use super::aftermath::Watch;
use crate::{
    chrome::{self, Raw},
    debugger,
    gate::{self, Call, Permit},
    guard::{claims, watch},
    tabs::{self, Happening, Surface, choice},
    waiting,
};

/// How long the browser has to start on a navigation, or to say why it stopped one.
const START_MS: u32 = 1000;
/// A response with an error status and no body. It is still the site's answer.
const EMPTY_ERROR_RESPONSE: &str = "net::ERR_HTTP_RESPONSE_CODE_FAILURE";

pub async fn open(call: &Rc<Call>, args: &Open) -> Outcome<Report> {
    let destination: Destination = args.url.parse()?;
    if args.reuse
        && let Some(report) = reuse(call, &destination).await?
    {
        return Ok(report);
    }
    let permit = gate::open_tab(call, &destination, !args.background).await?;
    let (id, caller) = (permit.tab().id, call.caller()?);
    call.begin_acting();
    let grouping = async {
        if let Some(session) = &caller.asker.session {
            watch::group(id, session.clone()).await;
        }
    };
    let (loaded, ()) = futures_util::join!(go(&permit, &destination, "opened"), grouping);
    match &loaded {
        Ok(report) if report.url.is_some() => choice::note_use(&caller, id),
        _ => drop(chrome::close_tab(id).await),
    }
    loaded
}

async fn reuse(call: &Rc<Call>, destination: &Destination) -> Outcome<Option<Report>> {
    call.require(None, &destination.place, Tier::Full)?;
    let caller = call.caller()?;
    let is_in_no_other_session =
        |id: &_| claims::get(*id).is_some_and(|c| c.session == caller.asker.session);
    for tab in
        claims::tabs_of(&caller).into_iter().filter(is_in_no_other_session).filter_map(tabs::known)
    {
        if tab.top().await.is_ok_and(|top| top.place == destination.place) {
            let permit = gate::reenter(call, &tab).await?;
            let mut report = Report {
                did: format!("reused tab {}", tab.id),
                tab_id: tab.id,
                ..Report::default()
            };
            Watch::start(&permit).describe_page(&mut report).await?;
            choice::note_use(&caller, tab.id);
            return Ok(Some(report));
        }
    }
    Ok(None)
}

pub async fn nav(call: &Rc<Call>, to: &str) -> Outcome<Report> {
    match to {
        "back" => step(&gate::enter(call).await?, -1, "went back").await,
        "forward" => step(&gate::enter(call).await?, 1, "went forward").await,
        "reload" => reload(&gate::enter(call).await?).await,
        url => {
            let destination = url.parse()?;
            go(&gate::enter(call).await?, &destination, "navigated").await
        }
    }
}

fn require_destination(permit: &Permit, place: &Place) -> Outcome<()> {
    debugger::require_no_dialog(permit)?;
    permit.call().require(Some(permit.tab().id), place, Tier::Full)
}

/// Every navigation goes through the debugger, which gives it an initiator. The guard takes one
/// without for the person's.
pub async fn go(permit: &Permit, destination: &Destination, verb: &str) -> Outcome<Report> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Navigated {
        loader_id: Option<String>,
        error_text: Option<String>,
    }

    require_destination(permit, &destination.place)?;
    let is_blank_already =
        permit.document().surface == Surface::Blank && destination.place == Place::Hostless;
    if !is_blank_already
        && (debugger::attach(permit).await.is_err() || destination.place == Place::Hostless)
    {
        // The debugger cannot leave a page that it is kept out of.
        let watch = Watch::start(permit);
        permit.check()?;
        permit.call().begin_acting();
        chrome::blank_tab(permit.tab().id).await?;
        watch.until(|| watch.saw(|h| matches!(h, Happening::Committed { is_blank: true }))).await;
        debugger::require_no_dialog(permit)?;
    }
    debugger::attach(permit).await?;
    let watch = Watch::start(permit);
    if destination.place == Place::Hostless {
        return arrive(permit, &watch, verb).await;
    }

    permit.call().begin_acting();
    let going =
        debugger::send::<Navigated>(permit, "Page.navigate", &json!({ "url": destination.url }));
    match debugger::unless_stuck(permit, going).await {
        Ok(Navigated { loader_id: None, error_text: None }) => {}
        Ok(Navigated { error_text: Some(error), .. }) if error == "net::ERR_ABORTED" => {
            let has_reason =
                |h: &Happening| matches!(h, Happening::Blocked { .. } | Happening::Download { .. });
            if watch.soon(START_MS, || watch.saw(has_reason)).await {
                return end_without_a_page(&watch).await;
            }
            return Err(failed(&error));
        }
        Ok(_) => await_ending(&watch).await,
        Err(failure) if failure.code == Code::DialogOpen => {}
        Err(failure) => return Err(failure),
    }
    arrive(permit, &watch, verb).await
}

async fn end_without_a_page(watch: &Watch) -> Outcome<Report> {
    if let Some(refusal) = watch.refused_navigation() {
        return Err(refusal);
    }
    let did = "that address is a download, and no page".into();
    let mut report = Report { did, tab_id: watch.tab().id, ..Report::default() };
    watch.describe_events(&mut report).await.map(|()| report)
}

fn failed(error: &str) -> Failure {
    Code::NavigationFailed.because(format!(
        "the page did not load ({error}) — check the address, and that its server is up"
    ))
}

/// Waits until a navigation has committed or failed, and its page is parsed.
async fn await_ending(watch: &Watch) {
    use Happening::*;
    let has_ended = || {
        let is_over = |h: &Happening| {
            matches!(
                h,
                Committed { .. }
                    | Failed { .. }
                    | Blocked { is_navigation: true, .. }
                    | Download { .. }
            )
        };
        (watch.saw(is_over) || watch.was_abandoned())
            && !watch.tab().progress.borrow().is_navigating()
    };
    // When time runs short, a page that has committed but is still loading is reported as that.
    if !watch.soon(u32::MAX, has_ended).await {
        watch.until(|| has_ended() || watch.saw(|h| matches!(h, Committed { .. }))).await;
    }
}

async fn arrive(permit: &Permit, watch: &Watch, verb: &str) -> Outcome<Report> {
    let tab = permit.tab();
    if !permit.call().request.quiet {
        watch.follow_work().await?;
    }
    watch.follow_navigation(false).await;
    if let Some(refusal) = watch.refused_navigation() {
        return Err(refusal);
    }
    if let Some(error) = watch.failed_navigation().filter(|error| error != EMPTY_ERROR_RESPONSE) {
        return Err(failed(&error));
    }
    if watch.was_abandoned() && !watch.saw(|h| matches!(h, Happening::Download { .. })) {
        return Err(failed("net::ERR_ABORTED"));
    }
    permit.current_page().await?;
    let mut report =
        Report { did: format!("{verb} tab {}", tab.id), tab_id: tab.id, ..Report::default() };
    if tab.session.borrow().has_dialog() && !watch.saw(|h| matches!(h, Happening::Committed { .. }))
    {
        report.did = format!("tab {} has not left yet: its page asks first", tab.id);
    } else if tab.progress.borrow().is_parsing {
        report.notes.push("the page is still loading".into());
    }
    watch.describe_page(&mut report).await?;
    watch.describe_events(&mut report).await?;
    Ok(report)
}

async fn reload(permit: &Permit) -> Outcome<Report> {
    require_destination(permit, &permit.document().place)?;
    // A reload is never taken for the person's, and works on a crashed or unloaded tab.
    let can_watch =
        permit.document().surface != Surface::Discarded && debugger::attach(permit).await.is_ok();
    let watch = Watch::start(permit);
    permit.call().begin_acting();
    chrome::reload_tab(permit.tab().id).await?;
    if !can_watch {
        waiting::soon(START_MS, || watch.saw(|h| matches!(h, Happening::Started))).await;
    }
    await_ending(&watch).await;
    arrive(permit, &watch, "reloaded").await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct History {
    current_index: usize,
    entries: Vec<HistoryEntry>,
}

#[derive(Deserialize)]
struct HistoryEntry {
    id: i64,
    url: String,
}

async fn history(permit: &Permit) -> Outcome<History> {
    debugger::attach(permit).await?;
    debugger::send(permit, "Page.getNavigationHistory", &json!({})).await
}

async fn step(permit: &Permit, by: isize, verb: &str) -> Outcome<Report> {
    let History { current_index, entries } = history(permit).await?;
    let entry = current_index.checked_add_signed(by).and_then(|index| entries.get(index));
    revisit(permit, entry, &format!("{verb} in")).await
}

pub async fn revisit_entry(permit: &Permit, id: Option<i64>) -> Outcome<Report> {
    let entries = history(permit).await?.entries;
    revisit(permit, entries.iter().find(|entry| Some(entry.id) == id), "navigated").await
}

async fn revisit(permit: &Permit, entry: Option<&HistoryEntry>, verb: &str) -> Outcome<Report> {
    let entry = entry.ok_or_else(|| {
        Code::NavigationFailed.because("the tab's history has no such page — give a URL")
    })?;
    require_destination(permit, &Place::of(&entry.url))?;
    let watch = Watch::start(permit);
    permit.call().begin_acting();
    debugger::send::<Raw>(permit, "Page.navigateToHistoryEntry", &json!({ "entryId": entry.id }))
        .await?;
    // A step within one document only starts and stops loading.
    watch
        .soon(START_MS, || watch.saw(|h| matches!(h, Happening::Started | Happening::Stopped)))
        .await;
    if watch.saw(|h| matches!(h, Happening::Started)) {
        await_ending(&watch).await;
    }
    arrive(permit, &watch, verb).await
}
