//! The calls, with the parts of their results that we read.

use std::collections::BTreeMap;

use reins_shared::TabId;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::{Pending, Port, Raw, Result, call, call_now, field, from_js};

const NO_ARGUMENTS: [u8; 0] = [];
pub const BLANKING_PAGE: &str = "blank.html";

pub fn own_url(path: &str) -> String {
    call_now("chrome.runtime.getURL", (path,)).unwrap_or_default()
}

pub fn connect_native(name: &str) -> Result<Port> {
    call_now("chrome.runtime.connectNative", (name,)).map(|Raw(port)| port.unchecked_into())
}

pub fn open_popups() -> Pending<Vec<Raw>> {
    call("chrome.runtime.getContexts", (json!({ "contextTypes": ["POPUP"] }),))
}

pub fn may_reach_every_site() -> Pending<bool> {
    call("chrome.permissions.contains", (json!({ "origins": ["<all_urls>"] }),))
}

/// Arranges for a stopped worker to be woken: at once by the keeper page, else by an alarm.
pub fn stay_reachable() {
    let why = "Restarts the worker that answers commands and guards tabs";
    let keeper = json!({ "url": "keeper.html", "reasons": ["WORKERS"], "justification": why });
    // This fails, harmlessly, if the page is still open.
    call::<Raw>("chrome.offscreen.createDocument", (keeper,));
    call::<Raw>("chrome.alarms.create", ("wake", json!({ "periodInMinutes": 0.5 })));
}

pub fn browser_brand() -> String {
    #[derive(Deserialize)]
    struct Brand {
        brand: String,
        version: String,
    }
    let data = field(&field(&js_sys::global(), "navigator"), "userAgentData");
    let brands: Vec<Brand> = from_js(field(&data, "brands")).unwrap_or_default();
    // The list holds a decoy, and "Chromium" beside the vendor's own name.
    let real = brands.into_iter().filter(|brand| !brand.brand.contains("Brand"));
    let named = real.min_by_key(|brand| brand.brand == "Chromium");
    named.map_or("Browser".into(), |Brand { brand, version }| format!("{brand} {version}"))
}

#[derive(Clone, Copy)]
pub enum Storage {
    /// Survives a restart of the browser.
    Local,
    /// Survives a restart of the worker.
    Session,
    Managed,
}

impl Storage {
    fn call<T>(self, method: &str, args: impl Serialize) -> Pending<T> {
        let area = match self {
            Self::Local => "local",
            Self::Session => "session",
            Self::Managed => "managed",
        };
        call(&format!("chrome.storage.{area}.{method}"), args)
    }

    pub async fn all(self) -> Result<BTreeMap<String, Value>> {
        self.call("get", NO_ARGUMENTS).await
    }

    /// What [`Storage::put`] stored, if it is there and whole.
    pub async fn get<T: DeserializeOwned>(self, key: &str) -> Option<T> {
        let found: BTreeMap<String, String> = self.call("get", (key,)).await.ok()?;
        serde_json::from_str(found.get(key)?).ok()
    }

    /// Stores a value as JSON text.
    pub fn put(self, key: &str, value: &impl Serialize) -> Pending<()> {
        match serde_json::to_string(value) {
            Ok(text) => self.call("set", (BTreeMap::from([(key, text)]),)),
            Err(error) => Pending(Err(super::Error(error.to_string())), Default::default()),
        }
    }

    pub fn remove(self, key: &str) -> Pending<()> {
        self.call("remove", (key,))
    }

    /// By default page scripts can write to local storage too.
    pub fn keep_from_pages(self) -> Pending<()> {
        self.call("setAccessLevel", (json!({ "accessLevel": "TRUSTED_CONTEXTS" }),))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TabFacts {
    pub id: TabId,
    pub window_id: i32,
    pub url: String,
    pub pending_url: Option<String>,
    pub title: String,
    pub active: bool,
    pub status: String,
    pub discarded: bool,
    pub frozen: bool,
    pub width: u32,
    pub height: u32,
}

pub fn all_tabs() -> Pending<Vec<TabFacts>> {
    call("chrome.tabs.query", (json!({}),))
}

pub fn active_tabs() -> Pending<Vec<TabFacts>> {
    call("chrome.tabs.query", (json!({ "active": true, "lastFocusedWindow": true }),))
}

pub fn tab(id: TabId) -> Pending<TabFacts> {
    call("chrome.tabs.get", (id,))
}

pub async fn create_blank_tab(active: bool) -> Result<TabFacts> {
    #[derive(Deserialize)]
    struct Window {
        tabs: (TabFacts,),
    }
    match call("chrome.tabs.create", (json!({ "url": "about:blank", "active": active }),)).await {
        Err(error) if error.says("No current window") => {
            let blank = json!({ "url": "about:blank", "focused": active });
            call("chrome.windows.create", (blank,)).await.map(|window: Window| window.tabs.0)
        }
        created => created,
    }
}

/// Sent straight to `about:blank`, a tab would get this extension's origin, and with it the means
/// to script our pages. By way of a sandboxed page it gets none.
pub fn blank_tab(id: TabId) -> Pending<Raw> {
    call("chrome.tabs.update", (id, json!({ "url": BLANKING_PAGE })))
}

pub async fn focus_tab(id: TabId) -> Result<Raw> {
    let tab: TabFacts = call("chrome.tabs.update", (id, json!({ "active": true }))).await?;
    call("chrome.windows.update", (tab.window_id, json!({ "focused": true }))).await
}

pub fn zoom(id: TabId) -> Pending<f64> {
    call("chrome.tabs.getZoom", (id,))
}

pub fn reload_tab(id: TabId) -> Pending<()> {
    call("chrome.tabs.reload", (id,))
}

pub fn close_tab(id: TabId) -> Pending<()> {
    call("chrome.tabs.remove", (id,))
}

pub async fn add_to_group(tab: TabId, title: &str) -> Result<Raw> {
    #[derive(Deserialize)]
    struct Group {
        id: i32,
    }
    let groups: Vec<Group> = call("chrome.tabGroups.query", (json!({ "title": title }),)).await?;
    if let Some(Group { id }) = groups.first() {
        return call("chrome.tabs.group", (json!({ "tabIds": tab, "groupId": id }),)).await;
    }
    let id: i32 = call("chrome.tabs.group", (json!({ "tabIds": tab }),)).await?;
    call("chrome.tabGroups.update", (id, json!({ "title": title, "color": "orange" }))).await
}

/// A frame, as `webNavigation` lists it and reports its events.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameFacts {
    pub tab_id: TabId,
    pub frame_id: i32,
    pub document_id: String,
    pub parent_document_id: Option<String>,
    pub document_lifecycle: String,
    pub url: String,
    pub error_occurred: bool,
    pub error: Option<String>,
    pub transition_type: String,
    pub transition_qualifiers: Vec<String>,
}

pub fn frames(tab: TabId) -> Pending<Option<Vec<FrameFacts>>> {
    call("chrome.webNavigation.getAllFrames", (json!({ "tabId": tab }),))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Injected {
    pub document_id: String,
    pub result: Option<Value>,
}

/// Runs one of our files in a document, or with `None` in the tab's top one.
pub fn inject(tab: TabId, document: Option<&str>, file: &str) -> Pending<(Injected,)> {
    let target = json!({ "tabId": tab, "documentIds": document.map(|id| [id]) });
    let script = json!({ "target": target, "files": [file], "injectImmediately": true });
    call("chrome.scripting.executeScript", (script,))
}

pub fn inject_everywhere(tab: TabId, file: &str) -> Pending<Vec<Injected>> {
    let target = json!({ "tabId": tab, "allFrames": true });
    let script = json!({ "target": target, "files": [file], "injectImmediately": true });
    call("chrome.scripting.executeScript", (script,))
}

fn user_style(tab: TabId, document: &str, css: &str) -> (Value,) {
    (json!({ "target": { "tabId": tab, "documentIds": [document] }, "css": css, "origin": "USER" }),)
}

pub fn add_style(tab: TabId, document: &str, css: &str) -> Pending<()> {
    call("chrome.scripting.insertCSS", user_style(tab, document, css))
}

pub fn remove_style(tab: TabId, document: &str, css: &str) -> Pending<()> {
    call("chrome.scripting.removeCSS", user_style(tab, document, css))
}

pub fn connect_page(tab: TabId, document: &str) -> Result<Port> {
    let to = (tab, json!({ "documentId": document }));
    call_now("chrome.tabs.connect", to).map(|Raw(port)| port.unchecked_into())
}

/// A tab's debugging session, or that of a frame in another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Debuggee {
    pub tab_id: TabId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
}

impl Debuggee {
    pub fn tab(tab_id: TabId) -> Self {
        Self { tab_id, session_id: None }
    }

    pub fn attach(&self) -> Pending<()> {
        call("chrome.debugger.attach", (self, "1.3"))
    }

    pub fn detach(&self) -> Pending<()> {
        call("chrome.debugger.detach", (self,))
    }

    pub fn send<T>(&self, method: &str, params: &impl Serialize) -> Pending<T> {
        call("chrome.debugger.sendCommand", (self, method, params))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DebugTarget {
    pub id: String,
    pub tab_id: Option<TabId>,
    pub attached: bool,
}

pub fn debug_targets() -> Pending<Vec<DebugTarget>> {
    call("chrome.debugger.getTargets", NO_ARGUMENTS)
}

pub async fn session_rule_ids() -> Result<Vec<u32>> {
    #[derive(Deserialize)]
    struct Rule {
        id: u32,
    }
    let rules: Vec<Rule> =
        call("chrome.declarativeNetRequest.getSessionRules", NO_ARGUMENTS).await?;
    Ok(rules.into_iter().map(|rule| rule.id).collect())
}

/// Atomic: on an error, the old rules stay.
pub fn update_session_rules(remove: &[u32], add: &impl Serialize) -> Pending<()> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Update<'a, T> {
        remove_rule_ids: &'a [u32],
        add_rules: &'a T,
    }
    let update = Update { remove_rule_ids: remove, add_rules: add };
    call("chrome.declarativeNetRequest.updateSessionRules", (update,))
}

/// A request, as `webRequest` reports it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestFacts {
    pub request_id: String,
    pub tab_id: TabId,
    pub url: String,
    pub method: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub initiator: Option<String>,

    pub status_code: Option<u16>,
    pub error: Option<String>,
}

/// Sees every request until it is dropped. That slows page loads, so keep it briefly.
pub struct RequestWatch(Closure<dyn Fn(JsValue)>);

impl RequestWatch {
    pub fn start(see: impl Fn(RequestFacts) + 'static) -> Result<Self> {
        let watch = Self(Closure::new(move |facts| drop(from_js(facts).map(&see))));
        let args = (Raw(watch.0.as_ref().clone()), json!({ "urls": ["<all_urls>"] }));
        call_now::<Raw>("chrome.webRequest.onBeforeRequest.addListener", args).map(|_| watch)
    }
}

impl Drop for RequestWatch {
    fn drop(&mut self) {
        let listener = (Raw(self.0.as_ref().clone()),);
        drop(call_now::<Raw>("chrome.webRequest.onBeforeRequest.removeListener", listener));
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Download {
    pub id: u32,
    pub url: String,
    pub final_url: String,
    pub filename: String,
    pub state: String,
    pub error: Option<String>,
}

pub fn downloads_since(time: reins_shared::Millis) -> Pending<Vec<Download>> {
    let since = String::from(js_sys::Date::new(&(time as f64).into()).to_iso_string());
    call("chrome.downloads.search", (json!({ "startedAfter": since }),))
}

/// Stops a download, and removes its file if it has already ended.
pub async fn discard_download(id: u32) {
    drop(call::<Raw>("chrome.downloads.cancel", (id,)).await);
    call::<Raw>("chrome.downloads.removeFile", (id,));
}

pub fn set_icon(state: &str, title: &str) {
    let path = |size| format!("icons/{state}-{size}.png");
    call::<Raw>("chrome.action.setIcon", (json!({ "path": { "16": path(16), "32": path(32) } }),));
    call::<Raw>("chrome.action.setTitle", (json!({ "title": title }),));
}

pub fn set_badge(text: &str, colour: &str) {
    call::<Raw>("chrome.action.setBadgeText", (json!({ "text": text }),));
    call::<Raw>("chrome.action.setBadgeBackgroundColor", (json!({ "color": colour }),));
}

pub fn open_popup() -> Pending<Raw> {
    call("chrome.action.openPopup", NO_ARGUMENTS)
}

const NOTIFICATION: &str = "requests";

pub fn notify(title: &str, message: &str) {
    let icon = "icons/idle-128.png";
    let options = json!({ "type": "basic", "iconUrl": icon, "title": title, "message": message });
    call::<Raw>("chrome.notifications.create", (NOTIFICATION, options));
}

pub fn clear_notification() {
    call::<Raw>("chrome.notifications.clear", (NOTIFICATION,));
}
