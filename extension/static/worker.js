// Starts the WebAssembly worker. Chrome wakes a stopped worker only for listeners that were added
// in its first synchronous run, so they are added here and wait for the start.
import init, { held, on_event, start } from "./reins_worker.js";

const started = init().then(start);
const everywhere = { urls: ["<all_urls>"] };
const navigations = { ...everywhere, types: ["main_frame"] };

/** @type {[api: string, event: string, filter?: object][]} */
const events = [
  ["alarms", "onAlarm"],
  ["debugger", "onDetach"],
  ["debugger", "onEvent"],
  ["downloads", "onChanged"],
  ["downloads", "onCreated"],
  ["notifications", "onClicked"],
  ["permissions", "onAdded"],
  ["permissions", "onRemoved"],
  ["runtime", "onConnect"],
  ["runtime", "onStartup"],
  ["storage", "onChanged"],
  ["tabs", "onActivated"],
  ["tabs", "onAttached"],
  ["tabs", "onCreated"],
  ["tabs", "onMoved"],
  ["tabs", "onRemoved"],
  ["tabs", "onReplaced"],
  ["tabs", "onUpdated"],
  ["webNavigation", "onBeforeNavigate"],
  ["webNavigation", "onCommitted"],
  ["webNavigation", "onCompleted"],
  ["webNavigation", "onCreatedNavigationTarget"],
  ["webNavigation", "onDOMContentLoaded"],
  ["webNavigation", "onErrorOccurred"],
  ["webRequest", "onBeforeRequest", navigations],
  ["webRequest", "onErrorOccurred", everywhere],
  ["webRequest", "onHeadersReceived", navigations],
  ["windows", "onFocusChanged"],
];

for (const [api, event, ...filter] of events) {
  // Only the managed area matters, and watching the others would copy the store on every write.
  const source = api === "storage" ? chrome.storage.managed : Reflect.get(chrome, api);
  const forward = (/** @type {unknown[]} */ ...args) => {
    void started.then(() => on_event(`${api}.${event}`, args));
  };
  source[event].addListener(forward, ...filter);
}

// The guard sends restricted navigations here. A 204 leaves the page as it was.
self.addEventListener("fetch", (/** @type {any} */ event) => {
  const { url, destination, isHistoryNavigation, isReloadNavigation } = event.request;
  if (new URL(url).pathname !== "/held") return;
  const stay = new Response(null, { status: 204, headers: { "content-type": "text/html" } });
  const decide = async () => {
    await started;
    const onward = destination === "document" && (await held(url, isHistoryNavigation || isReloadNavigation));
    return onward ? Response.redirect(onward, 307) : stay;
  };
  event.respondWith(decide().catch(() => stay));
});
