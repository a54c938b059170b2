//! Commands on a tab as a whole.

use reins_shared::{
    command::{Dialog, Resize},
    failure::{Code, Failure, Outcome},
    policy::Tier,
    reply::Report,
};
use serde_json::json;

use super::aftermath::Watch;
use crate::{
    chrome::{self, Raw},
    debugger,
    gate::Permit,
    page::protocol::Settled,
    waiting,
};

const HUNG_MS: u32 = 1000;
const VIEWPORT_PIXELS: std::ops::RangeInclusive<u32> = 1..=10_000;

fn report(permit: &Permit, verb: &str) -> Report {
    let tab_id = permit.tab().id;
    Report { did: format!("{verb} tab {tab_id}"), tab_id, ..Report::default() }
}

pub async fn close(permit: &Permit) -> Outcome<Report> {
    let tab = permit.tab();
    let asks_first = || tab.session.borrow().is_asking_to_stay();
    permit.call().begin_acting();
    let asked_first = async {
        // The browser never gives up on a hung page that is being debugged, unless asked again.
        if !waiting::soon(HUNG_MS, asks_first).await && tab.session.borrow().is_attached() {
            chrome::close_tab(tab.id);
        }
        waiting::until(asks_first).await;
    };
    waiting::unless(asked_first, chrome::close_tab(tab.id)).await.transpose()?;
    waiting::until(|| tab.closed.get() || asks_first()).await;
    if !tab.closed.get() {
        debugger::require_no_dialog(permit)?;
    }
    Ok(report(permit, "closed"))
}

pub async fn focus(permit: &Permit) -> Outcome<Report> {
    permit.call().begin_acting();
    chrome::focus_tab(permit.tab().id).await?;
    Ok(report(permit, "focused"))
}

pub async fn resize(permit: &Permit, &Resize { width, height }: &Resize) -> Outcome<Report> {
    if !VIEWPORT_PIXELS.contains(&width) || !VIEWPORT_PIXELS.contains(&height) {
        return Err(Code::Usage
            .because(format!("a width and a height are from 1 to {}", VIEWPORT_PIXELS.end())));
    }
    debugger::attach_for_input(permit).await?;
    permit.call().begin_acting();
    // The window is the person's, and is shared with their other tabs.
    let size = json!({ "width": width, "height": height, "deviceScaleFactor": 0, "mobile": false });
    debugger::unless_stuck(
        permit,
        debugger::send::<Raw>(permit, "Emulation.setDeviceMetricsOverride", &size),
    )
    .await?;
    Ok(report(permit, &format!("set a viewport of {width}x{height} in")))
}

/// Anyone on the page may dismiss a dialog, or it would be stuck. Accepting one is input to its frame.
pub fn require_dialog(permit: &Permit, accept: bool) -> Outcome<()> {
    let owner = permit.tab().session.borrow().dialog_owner();
    let owner = owner.ok_or_else(|| {
        Code::NotFound.because(
            "no dialog is open that an agent can answer — one that opened before an agent acted on \
             the tab needs the person",
        )
    })?;
    if accept && !owner.has(&permit.policy()?, Tier::Full) {
        return Err(Failure::blocked(
            "a frame that takes no input opened this dialog — use --dismiss",
        ));
    }
    Ok(())
}

pub async fn dialog(permit: &Permit, args: &Dialog) -> Outcome<Report> {
    let accept = args.accept || args.text.is_some();
    if accept == args.dismiss {
        return Err(Code::Usage.because("give --accept (with any --text) or --dismiss"));
    }
    require_dialog(permit, accept)?;
    let (tab, watch) = (permit.tab(), Watch::start(permit));
    let (was_leaving, serial) =
        (tab.session.borrow().is_asking_to_stay(), tab.session.borrow().dialogs_closed);
    let text = args.text.clone().unwrap_or_else(|| tab.session.borrow().default_answer.clone());
    permit.call().begin_acting();
    let answer = json!({ "accept": accept, "promptText": text });
    let answered = debugger::send::<Raw>(permit, "Page.handleJavaScriptDialog", &answer).await;
    if !(was_leaving && accept) {
        answered?;
    }
    waiting::until(|| {
        tab.session.borrow().dialogs_closed != serial || !tab.session.borrow().has_dialog()
    })
    .await;

    // The action that opened the dialog goes on now, and its watch is still set.
    let settled = match watch.settle(permit).await {
        Ok(settled) => Settled {
            failure: None,
            leaving: settled.leaving || (was_leaving && accept),
            ..settled
        },
        Err(_) => Settled::default(),
    };
    let did = if accept { "accepted the dialog" } else { "dismissed the dialog" };
    watch.report(did.into(), permit, settled).await
}
