//! Hands each browser event to the parts that follow it.

use js_sys::Array;
use reins_shared::{TabId, policy::Place};
use serde::Deserialize;
use wasm_bindgen::JsCast;

use crate::{
    chrome::{self, FrameFacts, RequestFacts, TabFacts, from_js},
    commands, debugger,
    guard::{self, held, watch},
    page, popup, store,
    tabs::{self, Happening, strip},
    waiting,
};

pub fn dispatch(name: &str, args: &Array) -> chrome::Result<()> {
    let first = args.get(0);
    let event = name.split_once('.').unwrap_or_default();
    match event {
        ("tabs", "onUpdated") | ("webNavigation", _) => strip::on_tab_changed(),
        ("tabs" | "windows", _) => strip::on_rearranged(),
        _ => {}
    }
    match event {
        ("debugger", "onEvent") => {
            debugger::on_event(&from_js(first)?, &from_js::<String>(args.get(1))?, args.get(2))?;
        }
        ("debugger", "onDetach") => {
            debugger::on_detach(&from_js(first)?, &from_js::<String>(args.get(1))?);
        }
        ("webNavigation", "onCreatedNavigationTarget") => {
            #[derive(Deserialize)]
            #[serde(rename_all = "camelCase")]
            struct Target {
                source_tab_id: TabId,
                tab_id: TabId,
                url: String,
            }
            let Target { source_tab_id, tab_id, url } = from_js(first)?;
            watch::on_popup(source_tab_id, tab_id, url);
        }
        ("webNavigation", event) => on_navigation(event, &from_js(first)?),
        ("webRequest", event) => on_request(event, &from_js(first)?),
        ("tabs", "onCreated") => watch::on_created(from_js::<TabFacts>(first)?.id),
        ("tabs", "onRemoved") => on_removed(from_js(first)?),
        ("tabs", "onReplaced") => {
            let (added, removed) = (from_js(first)?, from_js(args.get(1))?);
            watch::on_replaced(added, removed);
            on_removed(removed);
        }
        ("tabs", "onUpdated") => {
            let has = |key| !chrome::field(&args.get(1), key).is_undefined();
            if ["url", "discarded", "frozen"].into_iter().any(has) {
                tabs::known(from_js(first)?).inspect(|tab| tab.documents.forget());
                popup::refresh();
            }
        }

        ("runtime", "onConnect") => popup::on_connect(first.unchecked_into()),
        ("storage", _) => waiting::spawn(async {
            store::read_managed().await;
            store::changed();
        }),
        ("permissions", _) => guard::invalidate(),
        ("downloads", _) => commands::on_download_changed(),
        ("alarms", _) => store::expire(),
        ("notifications", _) => drop(chrome::open_popup()),
        // The rest only wake the worker, or whoever waits.
        _ => {}
    }
    Ok(())
}

fn on_navigation(event: &str, frame: &FrameFacts) {
    if frame.tab_id < 0 || !["active", ""].contains(&frame.document_lifecycle.as_str()) {
        return;
    }
    let Some(tab) = tabs::known(frame.tab_id) else { return };
    match event {
        "onBeforeNavigate" => watch::on_heading_for(frame),
        "onCommitted" => {
            tab.documents.on_committed(frame);
            watch::on_committed(&tab, frame);
        }
        "onErrorOccurred" => tab.documents.forget(),
        _ => {}
    }
    if frame.frame_id == 0 {
        tab.progress.borrow_mut().on_navigation(event, frame);
    } else if event == "onCommitted" && !Place::is_inherited(&frame.url) {
        tab.progress.borrow_mut().note(Happening::FrameLoaded(Place::of(&frame.url)));
    }
}

fn on_request(event: &str, request: &RequestFacts) {
    match event {
        "onBeforeRequest" => held::on_request(request),
        "onHeadersReceived" => {
            held::on_ended(request);
            let tab = tabs::known(request.tab_id);
            tab.inspect(|tab| tab.progress.borrow_mut().status = request.status_code);
        }
        _ => {
            held::on_ended(request);
            watch::on_failed(request);
        }
    }
}

fn on_removed(id: TabId) {
    tabs::remove(id);
    page::refs::forget_tab(id);
    guard::claims::on_closed(id);
}
