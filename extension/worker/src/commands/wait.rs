//! `wait`. It follows the tab across navigations, and passes the gate again on each page.

use futures_util::{FutureExt, StreamExt, future::join_all, stream::FuturesUnordered};
use reins_shared::{
    command::{Locator as Target, Presence, Wait},
    failure::{Code, Outcome},
    reply::Report,
    text::excerpt,
};

use crate::{
    chrome, debugger,
    gate::Permit,
    page::{
        self, frames, lines, locate,
        protocol::{self, Locator, Until},
    },
    store, waiting,
};

const IDLE_MS: u32 = 500;

pub async fn wait(permit: &Permit, args: &Wait) -> Outcome<Report> {
    let target = args.target.locator()?;
    if (target.is_none() && args.state.is_some())
        || (target.is_none() && args.text.is_none() && args.url.is_none() && !args.idle)
    {
        return Err(Code::Usage.because("say what to wait for: a target, --text, --url or --idle"));
    }
    let mut report = Report { tab_id: permit.tab().id, ..Report::default() };
    let mut met = Vec::new();
    let expect = |what: String| {
        let ms = permit.call().request.timeout_ms();
        let why = format!(
            "timed out after {ms} ms waiting for {what} — take a snapshot, or raise --timeout"
        );
        permit.call().on_timeout(Code::Timeout.because(why));
    };

    if let Some(part) = &args.url {
        expect(format!("an address with {}", excerpt(part)));
        report.url = Some(on_each_page(permit, async |page| address(page, part).await).await?);
        met.push("the address matches".into());
    }
    if let Some(target) = &target {
        let state = args.state.unwrap_or(Presence::Visible);
        expect(format!("{} to be {state}", locate::describe(target)));
        let found = on_each_page(permit, async |page| element(page, target, state).await).await?;
        met.push(format!("{state}: {}", found.unwrap_or_else(|| locate::describe(target))));
    }
    if let Some(text) = &args.text {
        expect(format!("the text {}", excerpt(text)));
        let until = Until::Text(text.clone());
        let found = on_each_page(permit, async |page| in_any_document(page, &until).await).await?;
        met.push(format!("found: {}", found.unwrap_or_else(|| excerpt(text))));
    }
    if args.idle {
        expect("the network to be idle".into());
        on_each_page(permit, idle).await?;
        met.push("the network is idle".into());
    }
    Ok(Report { did: met.join("; "), ..report })
}

/// Starts a wait again whenever the tab's documents or the policy change.
async fn on_each_page<T>(permit: &Permit, wait: impl AsyncFn(&Permit) -> Outcome<T>) -> Outcome<T> {
    let tab = permit.tab();
    loop {
        let seen = (tab.documents.changes(), store::revision());
        let has_changed =
            || seen != (tab.documents.changes(), store::revision()) || tab.closed.get();
        let page = permit.current_page().await?;
        page.check()?;
        page::require_loaded(&page)?;
        match waiting::unless(waiting::until(has_changed), wait(&page)).await {
            Some(Err(failure))
                if matches!(
                    failure.code,
                    Code::PageChanged | Code::PageUnavailable | Code::Timeout
                ) =>
            {
                waiting::until(has_changed).await;
            }
            Some(outcome) => return outcome,
            None => {}
        }
    }
}

fn matches(url: &str, pattern: &str) -> bool {
    pattern
        .split('*')
        .try_fold(url, |rest, part| rest.split_once(part).map(|(_, after)| after))
        .is_some()
}

async fn address(page: &Permit, pattern: &str) -> Outcome<String> {
    let url = chrome::tab(page.tab().id).await?.url;
    let is_this_page = reins_shared::policy::Place::of(&url) == page.document().place
        || url == page.document().url;
    if is_this_page && matches(&url, pattern) { Ok(url) } else { Err(Permit::page_changed()) }
}

async fn in_document(permit: &Permit, until: &Until) -> Outcome<Option<String>> {
    let patience = permit.call().request.timeout_ms();
    let line = page::call(permit, &protocol::Wait { until, patience }).await?;
    Ok(line.map(|line| lines::show(permit, &line).text))
}

async fn in_any_document(page: &Permit, until: &Until) -> Outcome<Option<String>> {
    let documents = frames::readable(page).await?;
    let waits = documents
        .iter()
        .map(|permit| in_document(permit, until).map(|found| (permit.document(), found)));
    let mut waits: FuturesUnordered<_> = waits.collect();
    while let Some((document, found)) = waits.next().await {
        // A frame that fails is only one place less to look.
        if found.is_ok() || document.parent.is_none() {
            return found;
        }
    }
    Err(Permit::page_changed())
}

async fn element(page: &Permit, target: &Target, state: Presence) -> Outcome<Option<String>> {
    let until = |locator| match state {
        Presence::Visible => Until::Visible(locator),
        Presence::Present => Until::Present(locator),
        Presence::Hidden => Until::Hidden(locator),
    };
    match (locate::query(target), state) {
        (Err(name), _) => match locate::by_ref(page, name).await {
            Ok((permit, id)) => in_document(&permit, &until(Locator::Id(id))).await,
            Err(failure) if failure.code == Code::StaleRef && state == Presence::Hidden => Ok(None),
            Err(failure) => Err(failure),
        },
        (Ok(query), Presence::Hidden) => {
            let (until, documents) = (until(query), frames::readable(page).await?);
            let waits = join_all(documents.iter().map(|permit| in_document(permit, &until))).await;
            let is_gone =
                |found: &Outcome<_>| found.as_ref().is_err_and(|f| f.code == Code::PageUnavailable);
            waits.into_iter().filter(|found| !is_gone(found)).try_fold(None, |_, found| found)
        }
        (Ok(query), _) => in_any_document(page, &until(query)).await,
    }
}

async fn idle(page: &Permit) -> Outcome<()> {
    debugger::attach_and_listen(page).await?;
    let tab = page.tab();
    let is_busy = || tab.progress.borrow().is_navigating() || tab.log.borrow().is_busy(0, |_| true);
    loop {
        waiting::until(|| !is_busy()).await;
        let log = || tab.log.borrow();
        let last = log().last_network_activity.max(log().exchanges_whole_since.unwrap_or(0));
        let quiet_for = u32::try_from(chrome::now().saturating_sub(last)).unwrap_or(u32::MAX);
        if quiet_for >= IDLE_MS {
            return page.check();
        }
        waiting::sleep(IDLE_MS - quiet_for).await;
    }
}
