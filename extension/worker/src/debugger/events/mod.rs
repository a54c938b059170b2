//! Follows a debugging session's events.

mod console;
mod network;

use reins_shared::{policy::Place, reply::Dialog};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::JsValue;

use super::{Context, Seen, Session, subscribe};
use crate::{
    chrome::{self, Debuggee, Raw, from_js},
    guard::watch,
    tabs::{self, Happening, Tab},
    waiting,
};

/// A hung frame or worker is not waited for longer than this.
const CHILD_PATIENCE_MS: u32 = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameTree {
    frame_tree: HasFrame,
}

impl FrameTree {
    pub fn main_frame(self) -> String {
        self.frame_tree.frame.id
    }
}

#[derive(Deserialize)]
struct HasFrame {
    frame: Frame,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    id: String,
    parent_id: Option<String>,
    url: String,
    security_origin: String,
}

/// The fields that we read of the events below, whichever of them an event has.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    frame_id: String,
    session_id: Option<String>,
    url: String,
    disposition: String,
    message: String,
    default_prompt: String,
    #[serde(rename = "type")]
    kind: String,
    execution_context_unique_id: String,
}

impl Session {
    fn seen_in(&self, frame: Place) -> Seen {
        Seen { frame, top: self.top.clone().unwrap_or(Place::Unknown), or_else: Vec::new() }
    }

    fn place_of_context(&self, context: &Context) -> Place {
        match (&context.place, &self.top) {
            (Place::Unknown, Some(top)) if context.frame == self.main_frame => top.clone(),
            (place, _) => place.clone(),
        }
    }

    fn place_of_frame(&self, frame: &str, url: &str) -> Place {
        if !Place::is_inherited(url) {
            return Place::of(url);
        }
        let context = self.contexts.iter().rfind(|context| context.frame == frame);
        context.map_or(Place::Unknown, |context| self.place_of_context(context))
    }
}

pub fn on_event(source: &Debuggee, method: &str, params: JsValue) -> chrome::Result<()> {
    let Some(tab) = tabs::known(source.tab_id) else { return Ok(()) };
    match method.split_once('.').unwrap_or_default() {
        ("Network", event) => network::on_event(&tab, source, event, params),
        ("Runtime", "consoleAPICalled" | "exceptionThrown") | ("Log", _) => {
            console::on_event(&tab, source, method, params)
        }
        ("Runtime", "executionContextCreated") => on_context(&tab, source, params),
        ("Page", "frameNavigated") => {
            let HasFrame { frame } = from_js(params)?;
            if frame.parent_id.is_none() && source.session_id.is_none() {
                on_top_navigated(&tab, frame);
            }
            Ok(())
        }
        ("Input", "dragIntercepted") => {
            tab.session.borrow_mut().drag = Some(Raw(chrome::field(&params, "data")));
            Ok(())
        }
        (_, event) => from_js(params).map(|fields| on_simple_event(&tab, source, event, fields)),
    }
}

fn on_simple_event(tab: &Tab, source: &Debuggee, event: &str, fields: Fields) {
    let (mut session, mut progress) = (tab.session.borrow_mut(), tab.progress.borrow_mut());
    let is_top = fields.frame_id == session.main_frame;
    match event {
        "executionContextDestroyed" => {
            session
                .contexts
                .retain(|context| context.unique_id != fields.execution_context_unique_id);
        }
        "executionContextsCleared" => {
            session.contexts.retain(|c| c.session != source.session_id);
            if source.session_id.is_none() {
                tab.log.borrow_mut().expect_replay();
            }
        }
        "detachedFromTarget" => session.contexts.retain(|c| c.session != fields.session_id),
        "attachedToTarget" => {
            let child = Debuggee { tab_id: tab.id, session_id: fields.session_id };
            let (subscribed, id) = (subscribe(&child), tab.id);
            session.starting_children += 1;
            waiting::spawn(async move {
                waiting::within(CHILD_PATIENCE_MS, subscribed).await;
                if let Some(tab) = tabs::known(id) {
                    let mut session = tab.session.borrow_mut();
                    session.starting_children = session.starting_children.saturating_sub(1);
                }
                waiting::wake();
            });
            child.send::<Raw>("Runtime.runIfWaitingForDebugger", &json!({}));
        }
        "frameRequestedNavigation" if fields.disposition.starts_with("new") => {
            progress.note(Happening::Opening)
        }
        "frameRequestedNavigation" if is_top => progress.note(Happening::Leaving),
        "frameStoppedLoading" if is_top => progress.on_stopped(),
        "targetCrashed" if source.session_id.is_none() => {
            tab.crashes.update(|crashes| crashes + 1);
            tab.documents.forget();
        }
        "windowOpen" => progress.note(Happening::Opening),
        "downloadWillBegin" => {
            drop((session, progress));
            watch::on_download(tab, fields.url);
        }
        "javascriptDialogOpening" => {
            let seen = session.seen_in(session.place_of_frame(&fields.frame_id, &fields.url));
            session.dialog = Some((Dialog { kind: fields.kind, message: fields.message }, seen));
            session.default_answer = fields.default_prompt;
        }
        "javascriptDialogClosed" => {
            session.dialog = None;
            session.dialogs_closed += 1;
        }
        _ => {}
    }
}

fn on_top_navigated(tab: &Tab, frame: Frame) {
    let mut session = tab.session.borrow_mut();
    let place = if Place::is_inherited(&frame.url) { &frame.security_origin } else { &frame.url };
    // A blank page of no origin stays whose the tab was.
    session.top =
        Some(Place::of(place)).filter(|place| *place != Place::Unknown).or(session.top.take());
    session.main_frame = frame.id;
    session.has_run_scripts = false;
    tab.log.borrow_mut().finish_all();
}

fn on_context(tab: &Tab, source: &Debuggee, params: JsValue) -> chrome::Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Description {
        id: i64,
        unique_id: String,
        origin: String,
        aux_data: Option<World>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct World {
        is_default: bool,
        frame_id: String,
    }

    let Description { id, unique_id, origin, aux_data } =
        from_js(chrome::field(&params, "context"))?;
    // Extensions' worlds, ours among them, are no part of the page. A worker has only its own.
    if aux_data.as_ref().is_none_or(|world| world.is_default) {
        let frame = aux_data.map_or("worker".into(), |world| world.frame_id);
        let session = source.session_id.clone();
        tab.session.borrow_mut().contexts.push(Context {
            session,
            id,
            unique_id,
            frame,
            place: Place::of(&origin),
        });
    }
    Ok(())
}
