//! A tab's debugging session: attached when a command needs it, and dropped when idle.

mod events;
mod log;
pub mod redact;
mod remote;

use std::rc::Rc;

pub use events::on_event;
use futures_util::future::join_all;
pub use log::{Exchange, Log, Seen};
use reins_shared::{
    Millis, TabId,
    audit::PERSON,
    failure::{Code, Failure, Outcome},
    policy::{Place, Policy},
    reply::Dialog,
    state::Pause,
    text::{quoted, shortened},
};
pub use remote::{Remote, Thrown};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::{
    audit,
    chrome::{self, Debuggee, Raw},
    gate::Permit,
    store,
    tabs::{self, Surface, Tab},
    waiting,
};

const IDLE_MS: u32 = 5 * 60_000;
/// Chrome's debugging bar slides in for less than this, and shrinks the tab as it does.
const BAR_MS: u32 = 400;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Detached,
    Attaching,
    /// Commands can be sent, but the page has not yet told of its present state.
    Attached,
    Ready,
}

/// A frame's own JavaScript world.
pub struct Context {
    session: Option<String>,
    id: i64,
    pub unique_id: String,
    frame: String,
    pub place: Place,
}

#[derive(Default)]
pub struct Session {
    stage: Stage,
    /// Tells one attachment from the next.
    serial: u64,
    attached_at: Millis,
    last_used: Millis,
    emulates_focus: bool,
    pub main_frame: String,
    /// The top page's place, as the session's events tell it.
    top: Option<Place>,
    contexts: Vec<Context>,
    /// Frames and workers that have yet to tell of their earlier messages.
    pub starting_children: u32,
    dialog: Option<(Dialog, Seen)>,
    /// What a prompt holds before anything is typed.
    pub default_answer: String,
    pub dialogs_closed: u64,
    /// What the page put in a drag that it began.
    pub drag: Option<Raw>,
    /// A `cdp` method that can reach beyond the tab was used, and its effects may last.
    pub is_unconfined: bool,
    pub has_run_scripts: bool,
}

impl Session {
    pub fn main_context(&self) -> Option<&Context> {
        self.contexts.iter().rfind(|context| context.frame == self.main_frame)
    }

    pub fn is_attached(&self) -> bool {
        matches!(self.stage, Stage::Attached | Stage::Ready)
    }

    pub fn has_dialog(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn is_asking_to_stay(&self) -> bool {
        self.dialog.as_ref().is_some_and(|(dialog, _)| dialog.kind == "beforeunload")
    }

    pub fn dialog_owner(&self) -> Option<Seen> {
        self.dialog.as_ref().map(|(_, seen)| seen.clone())
    }

    /// The open dialog, without its text if the frame that opened it may not be read.
    pub fn dialog(&self, policy: &Policy) -> Option<Dialog> {
        let (dialog, seen) = self.dialog.as_ref()?;
        let hidden = || Dialog { kind: dialog.kind.clone(), message: "(blocked by policy)".into() };
        Some(if seen.is_readable(policy) { dialog.clone() } else { hidden() })
    }
}

/// A page answers nothing while it shows a dialog.
pub fn require_no_dialog(permit: &Permit) -> Outcome<()> {
    if !permit.tab().session.borrow().has_dialog() {
        return Ok(());
    }
    let dialog = permit.tab().session.borrow().dialog(&permit.policy()?);
    dialog.map_or(Ok(()), |Dialog { kind, message }| {
        Err(Code::DialogOpen.because(format!(
            "the page is showing a dialog ({kind} {}) — answer it with `reins dialog --accept` or --dismiss",
            quoted(&shortened(&message, 300))
        )))
    })
}

/// Work that the page has to answer. It ends early if a dialog opens, or the tab closes or crashes.
pub async fn unless_stuck<T>(
    permit: &Permit,
    work: impl Future<Output = Outcome<T>>,
) -> Outcome<T> {
    let tab = permit.tab();
    let crashes = tab.crashes.get();
    let has_crashed = || tab.crashes.get() != crashes;
    let stuck =
        waiting::until(|| tab.session.borrow().has_dialog() || tab.closed.get() || has_crashed());
    match waiting::unless(stuck, work).await {
        Some(result) => result,
        None if has_crashed() => Err(crashed()),
        None => require_no_dialog(permit).and(Err(tabs::gone(tab.id))),
    }
}

fn crashed() -> Failure {
    Code::PageUnavailable.because("the tab has crashed — run `reins nav reload`")
}

fn explain(error: chrome::Error) -> Failure {
    #[derive(serde::Deserialize)]
    struct ProtocolError {
        message: String,
        data: Option<String>,
    }
    let unavailable = |why: &str| Code::DebuggerUnavailable.because(why);
    if let Ok(ProtocolError { message, data }) = serde_json::from_str(&error.0) {
        let said = [Some(message), data].into_iter().flatten().collect::<Vec<_>>().join(": ");
        if ["navigated or closed", "context was destroyed", "uniqueContextId", "find context"]
            .iter()
            .any(|w| said.contains(w))
        {
            return Permit::page_changed();
        }
        if said.contains("crashed") {
            return crashed();
        }
        Code::CdpError.because(format!("the browser answered: {said}"))
    } else if error.says("of different extension") {
        unavailable(
            "another extension, often a password manager, has put its frame in this page, and Chrome \
             then allows no debugger — close its menu or turn it off for this site; snapshot, text \
             and fill still work",
        )
    } else if error.says("Detached while") || error.says("not attached") {
        unavailable(
            "the debugger was detached during the command — look at the page, then try again",
        )
    } else if error.says("Cannot a") || error.says("cannot be scripted") {
        unavailable("the browser allows no debugger on this page — use another tab")
    } else {
        error.into()
    }
}

/// Sends a method to the tab. It is on its way when this returns.
pub fn send<T: DeserializeOwned>(
    permit: &Permit,
    method: &str,
    params: &serde_json::Value,
) -> impl Future<Output = Outcome<T>> + use<T> {
    send_to(permit, None, method, params)
}

/// As [`send`], to a frame's or a worker's own session.
pub fn send_to<T: DeserializeOwned>(
    permit: &Permit,
    session_id: Option<String>,
    method: &str,
    params: &serde_json::Value,
) -> impl Future<Output = Outcome<T>> + use<T> {
    let debuggee = Debuggee { tab_id: permit.tab().id, session_id };
    let sent = permit.check().map(|()| debuggee.send(method, params));
    async { sent?.await.map_err(explain) }
}

/// Has a session report what the page does, and the same for the frames and workers in it.
fn subscribe(debuggee: &Debuggee) -> impl Future + use<> {
    let children = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
    let enable = |domain| debuggee.send::<Raw>(&format!("{domain}.enable"), &json!({}));
    let enabled = ["Page", "Runtime", "Log", "Network"].map(enable);
    join_all(enabled.into_iter().chain([debuggee.send("Target.setAutoAttach", &children)]))
}

pub async fn attach(permit: &Permit) -> Outcome<()> {
    permit.check()?;
    let tab = permit.tab();
    waiting::until(|| tab.session.borrow().stage != Stage::Attaching).await;
    tab.session.borrow_mut().last_used = chrome::now();
    if tab.session.borrow().stage != Stage::Detached {
        return Ok(());
    }
    tab.session.borrow_mut().stage = Stage::Attaching;
    let document = permit.document();
    if document.surface != Surface::Blank {
        tab.log.borrow_mut().note_gap(chrome::now());
    }
    let top = document.lineage().last().map(|top| top.place.clone());
    waiting::uninterrupted(start(tab.clone(), top)).await
}

async fn start(tab: Rc<Tab>, top: Option<Place>) -> Outcome<()> {
    let debuggee = Debuggee::tab(tab.id);
    let mut attached = debuggee.attach().await;
    if attached.as_ref().is_err_and(|error| error.says("already attached")) {
        // That is a session of ours, whose events a stopped worker took with it.
        drop(debuggee.detach().await);
        attached = debuggee.attach().await;
    }
    let serial = {
        let mut session = tab.session.borrow_mut();
        session.stage = if attached.is_ok() { Stage::Attached } else { Stage::Detached };
        (session.top, session.attached_at) = (top, chrome::now());
        session.serial
    };
    waiting::wake();
    attached.map_err(explain)?;

    let tree = debuggee.send::<events::FrameTree>("Page.getFrameTree", &json!({}));
    let subscribed = subscribe(&debuggee);
    waiting::spawn(async move {
        let is_current = || tab.session.borrow().serial == serial && !tab.closed.get();
        let getting_ready = async {
            let (tree, _) = futures_util::join!(tree, subscribed);
            if is_current() {
                let mut session = tab.session.borrow_mut();
                session.main_frame = tree.map(|tree| tree.main_frame()).unwrap_or_default();
                session.stage = Stage::Ready;
                waiting::wake();
            }
        };
        if waiting::within(IDLE_MS, getting_ready).await.is_none() && is_current() {
            detach(tab.id).await;
        }
        while is_current() {
            let idle = chrome::now().saturating_sub(tab.session.borrow().last_used);
            match u32::try_from(idle).ok().and_then(|idle| IDLE_MS.checked_sub(idle)) {
                Some(left @ 1..) => drop(waiting::soon(left, || !is_current()).await),
                _ => detach(tab.id).await,
            }
        }
    });
    Ok(())
}

/// Attaches, and waits until the page has told of its frames and its earlier messages.
pub async fn attach_and_listen(permit: &Permit) -> Outcome<()> {
    attach(permit).await?;
    let session = &permit.tab().session;
    waiting::until(|| session.borrow().stage != Stage::Attached || session.borrow().has_dialog())
        .await;
    Ok(())
}

/// Attaches for input. A tab in the background loses clicks unless it believes it has the focus.
pub async fn attach_for_input(permit: &Permit) -> Outcome<()> {
    require_no_dialog(permit)?;
    attach(permit).await?;
    if !std::mem::replace(&mut permit.tab().session.borrow_mut().emulates_focus, true) {
        let focus =
            send::<Raw>(permit, "Emulation.setFocusEmulationEnabled", &json!({ "enabled": true }));
        unless_stuck(permit, focus).await?;
    }
    attach_and_listen(permit).await
}

/// Waits for the debugging bar to be in place, and says whether it had to.
pub async fn await_bar(permit: &Permit) -> bool {
    let passed = chrome::now().saturating_sub(permit.tab().session.borrow().attached_at);
    let left = u32::try_from(passed).map_or(0, |passed| BAR_MS.saturating_sub(passed));
    if left > 0 {
        waiting::sleep(left).await;
    }
    left > 0
}

/// Wakes a page that the browser has frozen.
pub async fn thaw(permit: &Permit) -> Outcome<()> {
    attach(permit).await?;
    send::<Raw>(permit, "Page.setWebLifecycleState", &json!({ "state": "active" })).await.map(drop)
}

fn reset(tab: &Tab) {
    tab.session.replace_with(|old| Session {
        serial: old.serial + 1,
        has_run_scripts: old.has_run_scripts,
        ..Session::default()
    });
    tab.log.borrow_mut().finish_all();
    waiting::wake();
}

pub async fn detach(id: TabId) {
    if let Some(tab) = tabs::known(id).filter(|tab| tab.session.borrow().is_attached()) {
        reset(&tab);
        drop(Debuggee::tab(id).detach().await);
    }
}

pub async fn detach_all() {
    join_all(tabs::all().iter().map(|tab| detach(tab.id))).await;
}

/// Ends sessions that a stopped worker left, which would never go idle.
pub async fn detach_leftovers() {
    for target in chrome::debug_targets().await.unwrap_or_default() {
        let tab = target.tab_id.filter(|_| target.attached).and_then(tabs::known);
        if let Some(tab) = tab.filter(|tab| tab.session.borrow().stage == Stage::Detached) {
            Debuggee::tab(tab.id).detach();
        }
    }
}

/// Closes a tab, and agrees to leave if its page asks.
pub async fn close_despite_page(id: TabId) {
    let Some(tab) = tabs::known(id) else { return };
    chrome::close_tab(id);
    waiting::soon(2000, || tab.closed.get() || tab.session.borrow().has_dialog()).await;
    Debuggee::tab(id).send::<Raw>("Page.handleJavaScriptDialog", &json!({ "accept": true }));
}

pub fn on_detach(debuggee: &Debuggee, reason: &str) {
    tabs::known(debuggee.tab_id).inspect(|tab| reset(tab));
    if reason == "canceled_by_user" && store::state().store.paused.is_none() {
        drop(store::change(|state, _| {
            state.store.paused = Some(Pause::DebuggingBar);
            Ok(())
        }));
        audit::record(audit::entry(PERSON, "pause"));
    }
}
