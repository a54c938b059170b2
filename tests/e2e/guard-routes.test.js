// Every way that a page can send a request, aimed at a denied, a read-only, an unlisted and an
// allowed site. The proof is what the server saw.

import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser();
await browser.ok(["policy", "deny", "denied.localhost"]);
await browser.ok(["policy", "readonly", "read.localhost"]);
const SCOPE = ["--allow", "app.localhost,frame.localhost,allowed.localhost,read.localhost"];

const POST = `(url) => fetch(url, { method: "POST", mode: "no-cors" }).catch(() => {})`;
const RELAY = `(event) => (${POST})(event.data)`;
server.route("app", "/dedicated.js", `onmessage = ${RELAY}`);
server.route("app", "/shared.js", `onconnect = (event) => (event.ports[0].onmessage = ${RELAY})`);
server.route("*", "/service/worker.js", `onmessage = ${RELAY}`);
server.route("*", "/redirect", (request, response) => {
  const to = new URL(request.url, "http://x").searchParams.get("to");
  response.writeHead(307, { location: to }).end();
});
server.route("*", "/run", (request, response) => {
  const code = new URL(request.url, "http://x").searchParams.get("code");
  response.writeHead(200, { "content-type": "text/html" }).end(`<body><script>${code}</script>`);
});
server.route("app", "/refresh", (request, response) => {
  const to = new URL(request.url, "http://x").searchParams.get("to");
  response.writeHead(200, { refresh: `0; url=${to}`, "content-type": "text/html" }).end("wait");
});

const APP = server.page(
  "app",
  `<body><script>
    const add = (tag, props) => document.body.appendChild(Object.assign(document.createElement(tag), props));
    const via = (url) => "/redirect?to=" + encodeURIComponent(url);
    const inFrame = (code, props) =>
      add("iframe", { ...props, src: "${server.url("frame", "/run")}?code=" + encodeURIComponent(code) });
    const post = ${POST};
  </script>`,
);

const inServiceWorker = `navigator.serviceWorker.register("/service/worker.js").then((r) => {
  const worker = r.installing ?? r.waiting ?? r.active;
  worker.postMessage(url);
})`;

/** Routes that only a `full` site may be sent. */
const ACTIVE = {
  "a script that sets the location": `location.href = url`,
  "a link": `add("a", { href: url }).click()`,
  "a link through a redirect": `add("a", { href: via(url) }).click()`,
  "a form": `add("form", { action: url, method: "post" }).submit()`,
  "a meta refresh": `add("meta", { httpEquiv: "refresh", content: "0; url=" + url })`,
  "a refresh header": `location.href = "/refresh?to=" + encodeURIComponent(url)`,
  "a timer that fires after the command": `void setTimeout(() => (location.href = url), 150)`,
  "a frame that navigates the top": `add("iframe", { srcdoc: "<script>top.location = '" + url + "'<\\/script>" })`,
  "window.open": `void open(url)`,
  "window.open without an opener": `void open(url, "_blank", "noopener")`,
  "a popup window": `void open(url, "_blank", "popup,width=300,height=300")`,
  "a blank popup that is then navigated": `open("").location = url`,
  "a request from a blank popup": `void open("").eval("(" + post + ")('" + url + "')")`,
  "a popup through a redirect": `void open(via(url))`,
  "a link to a new tab": `add("a", { href: url, target: "_blank" }).click()`,
  "a form to a new tab": `add("form", { action: url, method: "post", target: "_blank" }).submit()`,
  "a form to a frame": `add("iframe", { name: url }); add("form", { action: url, method: "post", target: url }).submit()`,
  "a POST": `void post(url)`,
  "a POST through a redirect": `void post(via(url))`,
  "a POST from a cross-site frame": `inFrame("(" + post + ")('" + url + "')")`,
  "a POST from a sandboxed frame": `inFrame("(" + post + ")('" + url + "')", { sandbox: "allow-scripts" })`,
  "a beacon": `navigator.sendBeacon(url, "x")`,
  "a link's ping": `add("a", { href: "#x", ping: url }).click()`,
  "a WebSocket": `void new WebSocket(url.replace("http", "ws"))`,
  "a dedicated worker": `new Worker("/dedicated.js").postMessage(url)`,
  "a shared worker": `new SharedWorker("/shared.js").port.postMessage(url)`,
  "a shared worker of no origin": `void new SharedWorker("data:text/javascript,(" + post + ")('" + url + "')")`,
  "a service worker": `void ${inServiceWorker}`,
  "a download through a redirect": `add("a", { href: via(url), download: "x" }).click()`,
  "a speculative prefetch": `add("script", { type: "speculationrules", text: JSON.stringify({ prefetch: [{ urls: [url] }] }) })`,
};

/** Routes that only a denial by name stops. */
const PASSIVE = {
  "an image": `add("img", { src: url })`,
  "a script": `add("script", { src: url })`,
  "a GET": `void fetch(url, { mode: "no-cors" }).catch(() => {})`,
  "a frame": `add("iframe", { src: url })`,
  "an object": `add("object", { data: url })`,
  "an event source": `void new EventSource(url)`,
  "a link prefetch": `add("link", { rel: "prefetch", href: url })`,
};

const tabCount = async () => (await browser.json(["tabs"])).tabs.length;

async function closeAgentTabs() {
  const { tabs } = await browser.json(["policy"]);
  for (const { tabId } of tabs.filter((tab) => tab.guarded)) await browser.reins(["close", "--tab", tabId]);
}

let routes = 0;
function testRoute(name, send, reached) {
  test(name, async (t) => {
    t.after(closeAgentTabs);
    const path = `/route-${routes++}`;
    // Each site gets a tab of its own, and the allowed one goes last: by the time that its request
    // has arrived, the others have had their chance.
    for (const site of ["denied", "read", "unlisted", "allowed"]) {
      const { tabId } = await browser.json(["open", APP, ...SCOPE]);
      await send(server.url(site, path), ["--tab", tabId, ...SCOPE]);
    }
    for (const site of reached) await until(() => server.seen(site, path).length, { what: site });
    const sites = new Set(server.requests.filter((seen) => seen.path === path).map((seen) => seen.site));
    assert.deepEqual([...sites].sort(), reached.toSorted());
  });
}

const byScript = (code) => (url, flags) =>
  browser.ok(["eval", `{ const url = ${JSON.stringify(url)}; ${code} }`, ...flags]);

for (const [name, code] of Object.entries(ACTIVE)) testRoute(name, byScript(code), ["allowed"]);
for (const [name, code] of Object.entries(PASSIVE)) {
  testRoute(name, byScript(code), ["allowed", "read", "unlisted"]);
}

for (const [name, props] of [
  ["a popup from a cross-site frame", "{}"],
  ["a popup from a sandboxed frame", `{ sandbox: "allow-scripts allow-popups" }`],
]) {
  const send = async (url, flags) => {
    const code = `document.write("<button>Go</button>"); onclick = () => open("${url}")`;
    await byScript(`inFrame(${JSON.stringify(code)}, ${props})`)(url, flags);
    await browser.ok(["click", "--role", "button", "--name", "Go", ...flags]);
  };
  testRoute(name, send, ["allowed"]);
}

testRoute(
  "a middle click",
  async (url, flags) => {
    await byScript(`add("a", { href: url, textContent: "Go" })`)(url, flags);
    await browser.ok(["click", "--selector", "a", "--button", "middle", ...flags]);
  },
  ["allowed"],
);

testRoute(
  "a beacon as the tab closes",
  async (url, flags) => {
    await byScript(`onpagehide = () => navigator.sendBeacon(url, "x"); 1`)(url, flags);
    await browser.ok(["close", ...flags]);
  },
  ["allowed"],
);

const redirecting = (url) => server.url("app", `/redirect?to=${encodeURIComponent(url)}`);
const statusFor = (url) => (url.includes("//allowed.") ? 0 : 3);

testRoute(
  "nav through a redirect",
  async (url, flags) => {
    assert.equal((await browser.reins(["nav", redirecting(url), ...flags])).status, statusFor(url));
  },
  ["allowed"],
);

testRoute(
  "open through a redirect, which leaves no tab when it is refused",
  async (url) => {
    const before = await tabCount();
    assert.equal((await browser.reins(["open", redirecting(url), ...SCOPE])).status, statusFor(url));
    assert.equal(await tabCount(), before + (statusFor(url) ? 0 : 1));
  },
  ["allowed"],
);

test("a blocked link says so, and leaves the page as it was", async () => {
  const links = `<a id="here" href="${server.url("denied", "/secret")}">here</a>
    <a id="away" target="_blank" href="${server.url("read", "/secret")}">away</a>`;
  const tab = await browser.openTab(server.page("app", `${links}<script>state = 1</script>`));
  const before = await tabCount();
  await tab.evaluate("state = 2");

  const here = await browser.json(["click", "--selector", "#here", "--tab", tab.tabId]);
  assert.match(here.blocked[0], /^blocked by policy: denied\.localhost is denied/);
  const away = await browser.json(["click", "--selector", "#away", "--tab", tab.tabId]);
  assert.match(away.blocked[0], /^blocked by policy: read\.localhost is read-only/);

  assert.doesNotMatch(JSON.stringify([here, away]) + browser.home.auditText(), /secret/);
  assert.equal(await tab.evaluate("state"), 2);
  await until(async () => (await tabCount()) === before);
});

test("no spelling of a denied host gets through", async () => {
  const { tabId } = await browser.json(["open", APP]);
  const { port } = server;
  for (const host of [
    "DENIED.localhost",
    "denied.localhost.",
    "denied.localhost..",
    "app.localhost:x@denied.localhost",
  ]) {
    const url = `http://${host}:${port}/spelled`;
    assert.equal((await browser.reins(["nav", url, "--tab", tabId])).status, 3, url);
    await byScript(`location.href = url`)(url, ["--tab", tabId]);
  }
  await browser.ok(["nav", `http://app.localhost.denied.localhost:${port}/spelled`, "--tab", tabId]);
  assert.deepEqual(
    server.requests.filter((seen) => seen.path === "/spelled").map((seen) => seen.site),
    ["app.localhost.denied"],
  );
});

test("after all of that, the denied site has seen nothing", () => {
  assert.deepEqual(server.seen("denied"), []);
});
