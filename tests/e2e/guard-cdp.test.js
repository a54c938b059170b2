// Raw DevTools methods, raw socket messages, and the pages that no rule opens.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser();

const withCookie = (site) =>
  server.route(site, "/", { headers: { "set-cookie": `id=${site}; HttpOnly` }, body: `<p>${site}` });
for (const site of ["bank", "news"]) await browser.openTab(withCookie(site));
const { tabId } = await browser.json(["open", withCookie("app")]);
const cdp = (method, params = {}, ...flags) => [
  "cdp",
  method,
  JSON.stringify(params),
  "--tab",
  tabId,
  ...flags,
];
const LIMITS = ["--deny", "bank.localhost", "--readonly", "news.localhost"];
const POPUP = `chrome-extension://${browser.extensionId}/popup.html`;

test("cookies are those of full sites only", async () => {
  const urls = ["bank", "news", "app"].map((site) => server.url(site));
  const values = async (...args) =>
    (await browser.json(cdp(...args))).result.cookies.map((c) => c.value).sort();
  for (const method of ["Network.getAllCookies", "Storage.getCookies", "Network.getCookies"]) {
    const params = method === "Network.getCookies" ? { urls } : {};
    assert.deepEqual(await values(method, params), ["app", "bank", "news"]);
    assert.deepEqual(await values(method, params, ...LIMITS), ["app"]);
  }
});

test("a method that names a site needs full access to it", async () => {
  const naming = (site) => [
    ["Network.setCookie", { name: "a", value: "b", url: server.url(site) }],
    ["Network.setCookies", { cookies: [{ name: "a", value: "b", domain: `${site}.localhost` }] }],
    ["Network.deleteCookies", { name: "a", domain: `${site}.localhost` }],
    ["Storage.clearDataForOrigin", { origin: server.url(site, ""), storageTypes: "local_storage" }],
    ["Target.createTarget", { url: server.url(site, "/by-cdp") }],
    ["Page.navigate", { url: server.url(site, "/by-cdp") }],
  ];
  for (const [method, params] of [...naming("bank"), ...naming("news")]) {
    assert.equal((await browser.error(cdp(method, params, ...LIMITS))).status, 3, method);
  }
  for (const [method, params] of naming("app")) await browser.ok(cdp(method, params, ...LIMITS));
  assert.deepEqual(
    server.requests.filter(({ path }) => path === "/by-cdp").map(({ site }) => site),
    ["app", "app"],
  );
});

test("methods that may reach anywhere pass only while nothing is restricted", async () => {
  const script = ["Page.addScriptToEvaluateOnNewDocument", { source: "planted = 1" }];
  assert.equal((await browser.error(cdp(...script, ...LIMITS))).status, 3);
  await browser.ok(cdp(...script));
  const isPlanted = async (...flags) => {
    await browser.ok(["nav", "reload", "--tab", tabId, ...flags]);
    return (await browser.json(["eval", "'planted' in window", "--tab", tabId, ...flags])).value;
  };
  assert.equal(await isPlanted(), true);
  assert.equal(await isPlanted(...LIMITS), false);
});

test("local files, other worlds and other targets are out of reach under any policy", async () => {
  assert.equal((await browser.json(cdp("Runtime.evaluate", { expression: "1 + 1" }))).result.result.value, 2);
  for (const [method, params] of [
    ["DOM.setFileInputFiles", { files: ["/etc/hostname"], nodeId: 1 }],
    ["Page.setDownloadBehavior", { behavior: "allow", downloadPath: "/tmp" }],
    ["Runtime.evaluate", { expression: "chrome.runtime.id", contextId: 2 }],
    ["Debugger.enable", {}],
    ["Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: false }],
    ["Target.createTarget", { url: POPUP }],
    ["Page.navigate", { url: POPUP }],
    ["Network.loadNetworkResource", { url: "file:///etc/hostname" }],
  ]) {
    assert.equal((await browser.error(cdp(method, params))).status, 3, method);
  }
});

test("extension pages and local files are denied on a fresh install", async () => {
  const file = join(browser.home.folder, "private.html");
  writeFileSync(file, "<title>private</title>private");
  for (const url of [POPUP, `file://${file}`]) {
    assert.equal((await browser.error(["open", url])).status, 3);
    const tab = await browser.openTab(url);
    const listed = (await browser.json(["tabs"])).tabs.find((listed) => listed.tabId === tab.tabId);
    assert.deepEqual([listed.blocked, listed.url, listed.title], [true, "", ""]);
    for (const command of [
      ["text"],
      ["screenshot"],
      ["eval", "1"],
      ["cdp", "Page.enable"],
      ["nav", "reload"],
    ]) {
      assert.equal((await browser.error([...command, "--tab", tab.tabId])).status, 3, command[0]);
    }
    await tab.close();
  }
});

test("a tab that an agent blanks does not get the extension's origin", async () => {
  const { tabId } = await browser.json(["open", server.url("app")]);
  await browser.ok(["nav", "about:blank", "--tab", tabId]);
  const { value } = await browser.json(["eval", "[location.href, origin]", "--tab", tabId]);
  assert.deepEqual(value, ["about:blank", "null"]);
  await browser.ok(["nav", "back", "--tab", tabId]);
  assert.match(await browser.ok(["text", "--tab", tabId]), /app/);
});

test("a script planted for new documents does not run in a local file from the history", async () => {
  const file = join(browser.home.folder, "earlier.html");
  writeFileSync(file, "private");
  const tab = await browser.openTab(`file://${file}`);
  await tab.send("Page.navigate", { url: server.url("app") });
  const run = (...args) => browser.json([...args, "--tab", tab.tabId]);
  await until(() => run("text"));
  const source = `fetch("${server.url("app", "/ran")}?" + location.protocol, { keepalive: true })`;
  await run("cdp", "Page.addScriptToEvaluateOnNewDocument", JSON.stringify({ source }));
  await run("eval", "history.back()");
  await until(async () => (await run("eval", "location.href")).value === "about:blank");
  await run("nav", server.url("app"));
  await until(() => server.seen("app", "/ran").length);
  assert.deepEqual(
    server.seen("app", "/ran").map(({ url }) => url),
    ["/ran?http:"],
  );
});

test("the socket takes no message of the popup's, and no grant", async () => {
  await browser.ok(["policy", "default", "read"]);
  const grant = { setRule: { pattern: "app.localhost", tier: "full", replaces: null } };
  for (const command of [
    grant,
    { edit: grant },
    { policy: { action: { allow: { patterns: ["app.localhost"] } } } },
    { policy: { action: { default: { tier: "full" } } } },
    { eval: { expression: "1" } },
  ]) {
    assert.ok((await browser.ask(command, { tab: tabId })).error, JSON.stringify(command));
  }
  assert.ok((await browser.ask({ text: {} }, { tab: tabId })).ok);
  assert.equal((await browser.json(["policy", "explain", server.url("app")])).tier, "read");
});
