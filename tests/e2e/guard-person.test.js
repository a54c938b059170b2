// The guard lasts, and never locks the person out. A real window, for the address bar.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser({ headful: true });
await browser.ok(["policy", "deny", "bank.localhost"]);

const APP = server.page("app", "<button>Go</button>");
server.route("bank", "/", { headers: { "set-cookie": "id=1; SameSite=Strict" }, body: "Bank" });

const xdotool = (...args) =>
  execFileSync("xdotool", args.map(String), { env: { DISPLAY: browser.display, PATH: process.env.PATH } });
const isGuarded = async (tabId) => (await browser.json(["policy", "--tab", tabId])).tabs[0].guarded;
const arrived = (site, path) => until(() => server.seen(site, path)[0], { what: `${site} ${path}` });

let probes = 0;
/** Whether the page's own script can reach a site. */
async function reaches(tab, site) {
  const path = `/probe-${probes++}`;
  await tab.evaluate(
    (url) => fetch(url, { method: "POST", mode: "no-cors" }).catch(() => {}),
    server.url(site, path),
  );
  return server.seen(site, path).length > 0;
}

async function guardedTab() {
  const tab = await browser.openTab(APP);
  await browser.ok(["click", "--selector", "button", "--tab", tab.tabId]);
  assert.equal(await reaches(tab, "bank"), false);
  return tab;
}

async function typeAddress(url, shortcut = "ctrl+l") {
  xdotool("mousemove", 600, 600, "click", 1);
  xdotool("key", shortcut);
  xdotool("type", "--delay", 5, `${url}\n`);
}

test("the person's tabs, old and new, and tabs that are only read are untouched", async () => {
  const old = await browser.openTab(APP);
  await guardedTab();
  await browser.ok(["snapshot", "--tab", old.tabId]);
  await browser.ok(["screenshot", "--tab", old.tabId]);
  assert.equal(await reaches(old, "bank"), true);

  const fresh = await browser.openTab(server.url("bank"));
  assert.equal(await fresh.text(), "Bank");
  assert.equal(await reaches(fresh, "bank"), true);

  const submit = (action) => {
    const { document } = globalThis;
    document.body.innerHTML = `<form method="post" target="_blank" action="${action}"><input name="a" value="b">`;
    document.forms[0].submit();
  };
  const expression = `(${submit})("${server.url("bank", "/posted")}")`;
  await old.send("Runtime.evaluate", { expression, userGesture: true });
  await until(async () => (await arrived("bank", "/posted")).body === "a=b");
});

test("typing a denied address in a guarded tab loads it, with its cookies, and ends the guard", async () => {
  const { tabId } = await guardedTab();
  await typeAddress(server.url("bank", "/typed"));
  assert.equal((await arrived("bank", "/typed")).headers.cookie, "id=1");
  assert.equal(await isGuarded(tabId), false);
});

test("typing an allowed address ends the guard too, and no command does", async () => {
  const { tabId } = await guardedTab();
  const navigate = JSON.stringify({ url: APP, transitionType: "address_bar" });
  for (const command of [
    ["nav", APP],
    ["nav", "reload"],
    ["cdp", "Page.navigate", navigate],
    ["press", "--key", "Control+l"],
  ]) {
    await browser.ok([...command, "--tab", tabId]);
    assert.equal(await isGuarded(tabId), true);
  }
  await typeAddress(server.url("app", "/typed"));
  await until(async () => !(await isGuarded(tabId)));

  await browser.ok(["nav", APP, "--tab", tabId]);
  await browser.ok(["nav", "back", "--tab", tabId]);
  assert.equal(await isGuarded(tabId), true);
});

test("a page cannot pass a prefetch off as a typed address", async () => {
  const tab = await guardedTab();
  const [url, held] = [server.url("bank", "/faked"), `chrome-extension://${browser.extensionId}/held`];
  const script = `const rules = document.createElement("script");
    rules.type = "speculationrules";
    rules.text = JSON.stringify({ prefetch: [{ urls: ["${url}"] }] });
    document.head.append(rules);
    location.href = "${held}?${url}"`;
  await browser.ok(["eval", script, "--tab", tab.tabId]);
  await browser.ok(["wait", "--idle", "--tab", tab.tabId]);
  assert.equal(await isGuarded(tab.tabId), true);
  assert.deepEqual(server.seen("bank", "/faked"), []);
});

test("Release in the popup ends the guard", async () => {
  for (const { tabId, guarded } of (await browser.json(["policy"])).tabs) {
    if (guarded) await browser.ok(["close", "--tab", tabId]);
  }
  const tab = await guardedTab();
  await browser.inPopup(async (popup) => {
    await popup.click("button", /^Release/);
    await until(() => reaches(tab, "bank"));
  });
});

test("the guard outlives the debugger, the host and the worker, and follows the policy", async () => {
  const tab = await guardedTab();
  for (const end of [
    () => browser.reconnecting(() => browser.ok(["kill"])),
    () => browser.killHost(),
    () => browser.stopWorker(),
  ]) {
    await end();
    assert.deepEqual([await reaches(tab, "bank"), await reaches(tab, "shop")], [false, true]);
  }
  await browser.ok(["policy", "readonly", "shop.localhost"]);
  assert.equal(await reaches(tab, "shop"), false);
  await browser.grant("shop.localhost", "full");
  assert.equal(await reaches(tab, "shop"), true);
});

test("a page that its service worker serves is caught after it commits", async () => {
  const serve = `oninstall = () => skipWaiting(); onfetch = (event) => event.respondWith(new Response("Secret"))`;
  server.route("offline", "/worker.js", serve);
  const install = await browser.openTab(server.route("offline", "/", "Install"));
  await install.evaluate(
    `navigator.serviceWorker.register("/worker.js").then(() => navigator.serviceWorker.ready).then(() => 1)`,
  );
  await browser.ok(["policy", "deny", "offline.localhost"]);

  const link = `<a href="${server.url("offline", "/inside")}">Go</a>`;
  const { tabId } = await browser.json(["open", server.page("app", link)]);
  const report = await browser.ok(["click", "--selector", "a", "--tab", tabId]);
  assert.match(report, /offline\.localhost is denied/);
  assert.doesNotMatch(report, /secret|inside/i);
  await until(
    async () => (await browser.json(["tabs"])).tabs.find((tab) => tab.tabId === tabId).url === "about:blank",
  );
});

test("dismissing the debugging bar pauses agents until the popup resumes them", async (t) => {
  const browser = await startBrowser({ t, headful: true });
  const { tabId } = await browser.json(["open", APP]);
  const env = { DISPLAY: browser.display, PATH: process.env.PATH };
  // Alt+Shift+A moves the focus to the bar's button.
  await until(async () => {
    execFileSync("xdotool", ["mousemove", "600", "600", "click", "1", "key", "alt+shift+a", "key", "space"], {
      env,
    });
    return (await browser.reins(["text", "--tab", tabId])).status === 3;
  });
  assert.match((await browser.error(["open", APP])).message, /debugging bar.*popup/);

  await browser.restart();
  assert.match((await browser.error(["open", APP])).message, /paused/);
  await browser.inPopup(async (popup) => {
    await popup.click("button", /^Resume/);
    await until(async () => !(await browser.store()).paused);
  });
  await browser.ok(["open", APP]);
});

test("after a reload of the extension, a guarded tab is guarded again", async (t) => {
  const browser = await startBrowser({ t });
  await browser.ok(["policy", "deny", "bank.localhost"]);
  const tab = await browser.tab((await browser.json(["open", APP])).tabId);
  const settings = await browser.openTab("chrome://extensions");
  await settings.evaluate("chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })");
  await browser.reconnecting(() =>
    settings.evaluate(`chrome.developerPrivate.reload("${browser.extensionId}")`),
  );
  assert.deepEqual([await reaches(tab, "bank"), await reaches(tab, "shop")], [false, true]);
  await browser.ok(["click", "--selector", "button", "--tab", tab.tabId]);
});

test("an app with a CDN, an API and a frame works under a deny default", async (t) => {
  const browser = await startBrowser({ t });
  await browser.grant("*.shop.localhost", "full");
  await browser.ok(["policy", "default", "deny"]);
  const api = server.route("api.shop", "/order", {
    headers: { "access-control-allow-origin": "*" },
    body: "Ordered",
  });
  const library = server.route(
    "cdn",
    "/library.js",
    `order = async () => document.body.append(await (await fetch("${api}", { method: "POST" })).text())`,
  );
  const frame = server.page("pay.shop", `<button onclick="parent.postMessage(0, '*')">Pay</button>`);
  const shop = server.page(
    "shop",
    `<script src="${library}"></script><script>onmessage = order</script><iframe src="${frame}"></iframe>`,
  );

  await browser.ok(["open", shop]);
  await browser.ok(["click", "--role", "button", "--name", "Pay"]);
  await browser.ok(["wait", "--text", "Ordered"]);
  assert.equal((await browser.error(["nav", library])).status, 3);
});

test("ten thousand rules install, ports and long hosts among them", async (t) => {
  const browser = await startBrowser({ t });
  const many = Array.from(
    { length: 10_000 },
    (_, n) => `${n % 3 ? "" : "*."}${"a.".repeat(n % 11)}site${n}.test`,
  );
  const ports = Array.from(
    { length: 300 },
    (_, n) => `${n % 2 ? "a.".repeat(n % 11) : ""}dev.localhost:${10_007 + n * 181}`,
  );
  const addresses = Array.from({ length: 30 }, (_, n) => `127.0.0.9:${10_007 + n * 1811}`);
  await browser.ok(["policy", "deny", ...many, ...ports, ...addresses, `bank.localhost:${server.port}`]);
  const tab = await browser.tab((await browser.json(["open", APP])).tabId);
  assert.deepEqual([await reaches(tab, "bank"), await reaches(tab, "x.bank")], [false, true]);
});
