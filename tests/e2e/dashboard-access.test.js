// Who can reach the dashboard: pairing, HTTP checks, and agents.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import { CODE, pair, sharedCode, startDashboard } from "../support/dashboard.js";
import { startBrowser, startHome, startServer, until } from "../support/index.js";
import { shows } from "../support/views.js";

const server = await startServer();
const browser = await startBrowser();
await browser.ok(["policy", "deny", "secret.example"]);

async function open(t, web) {
  const page = await browser.openTab(web.url);
  t.after(() => page.close());
  return page;
}

async function paired(t, web) {
  const page = await pair(web, browser);
  t.after(() => page.close());
  return page;
}

/** Runs in the page: sends messages on a socket of its own, and gives all that comes back. */
function converse(messages) {
  const socket = new globalThis.WebSocket(`ws://${globalThis.location.host}/live`);
  const heard = [];
  socket.onopen = () => messages.forEach((message) => socket.send(JSON.stringify(message)));
  socket.onmessage = ({ data }) => heard.push(Object.keys(JSON.parse(data))[0]);
  return new Promise((resolve) => (socket.onclose = () => resolve(heard)));
}

test("it fails on an address off loopback, a busy port, a bad token or no browser", async (t) => {
  assert.equal((await browser.error(["web", "--listen", "0.0.0.0:0"])).status, 2);
  assert.match((await browser.error(["web", "--listen", server.port])).message, /cannot listen/);
  assert.equal((await browser.error(["web"], { env: { REINS_TOKEN: "reins_unknown" } })).status, 3);
  assert.equal((await startHome({ t }).error(["web"])).status, 4);
});

test("--open hands the address to the desktop", { skip: process.platform !== "linux" }, async (t) => {
  const { folder } = browser.home;
  writeFileSync(join(folder, "xdg-open"), `#!/bin/sh\nprintf %s "$1" > "$HOME/opened"\n`, { mode: 0o755 });
  const web = await startDashboard(t, browser, ["--open"], { env: { PATH: folder } });
  await until(() => readFileSync(join(folder, "opened"), "utf8") === web.url);
});

test("only a yes to the code on show pairs, and a new tab borrows the credential", async (t) => {
  const web = await startDashboard(t, browser);
  assert.match(web.url, /^http:\/\/127\.0\.0\.1:\d+$/);
  web.stdin.write("y\n");
  const page = await open(t, web);
  await sharedCode(web, page);
  assert.doesNotMatch(await page.text(), /secret|Activity/);
  web.stdin.write("n\n");
  await page.click("button", "Pair again");
  await sharedCode(web, page);
  web.stdin.write("y\n");
  await shows(page, "secret.example");

  const stored = await page.evaluate(`(async () =>
    [document.cookie, location.search + location.hash, localStorage.length, sessionStorage.length,
     (await indexedDB.databases()).length])()`);
  assert.deepEqual(stored, ["", "", 0, 0, 0]);
  const second = await open(t, web);
  await shows(second, "secret.example");
  await second.close();
  await page.send("Page.reload");
  await shows(page, CODE);
});

test("a second attempt cancels both and warns", async (t) => {
  const web = await startDashboard(t, browser);
  const first = await open(t, web);
  await sharedCode(web, first);
  const second = await open(t, web);
  for (const page of [first, second]) await shows(page, "both were cancelled");
  await until(() => /both were cancelled/.test(web.output.stderr));
  web.stdin.write("y\n");

  await second.click("button", "Pair again");
  await sharedCode(web, second);
  assert.doesNotMatch(web.output.stdout, /Paired/);
  web.stdin.write("y\n");
  await shows(second, "secret.example");
  assert.doesNotMatch(await first.text(), /secret/);
});

test("a code lasts a minute, and none is shown without a terminal", async (t) => {
  const closed = await startDashboard(t, browser, [], { input: "" });
  await shows(await open(t, closed), "no standard input");
  const web = await startDashboard(t, browser);
  const page = await open(t, web);
  await sharedCode(web, page);
  await until(async () => /within a minute\.\s+Pair again/.test(await page.text()), { timeout: 90_000 });
  await until(() => /has expired/.test(web.output.stderr));
});

test("an unpaired socket is told nothing and orders nothing", async (t) => {
  const web = await startDashboard(t, browser);
  const page = await paired(t, web);
  const pause = { order: { browser: browser.id, order: "pause" } };
  assert.deepEqual(await page.evaluate(converse, [pause]), []);
  assert.deepEqual(await page.evaluate(converse, [{ hello: { credential: "guess" } }]), ["refused"]);
  assert.deepEqual(await page.evaluate(converse, [{ hello: { credential: null } }, pause]), ["code"]);
  assert.equal((await browser.json(["policy"])).paused, false);
});

test("it checks Host and Origin, and cannot be framed", async (t) => {
  const web = await startDashboard(t, browser);
  const ask = async (path, headers) => {
    const request = get(web.url + path, { headers, agent: false });
    const [response] = await Promise.race([once(request, "response"), once(request, "upgrade")]);
    response.socket.destroy();
    return response;
  };
  const status = async (...args) => (await ask(...args)).statusCode;
  assert.equal(await status("/", { host: `localhost:${web.port}` }), 200);
  assert.equal(await status("/", { host: `rebound.example:${web.port}` }), 403);
  assert.equal(await status("/", { origin: server.url("shop", "") }), 403);
  assert.equal(await status("/../Cargo.toml"), 404);

  const upgrade = {
    connection: "upgrade",
    upgrade: "websocket",
    "sec-websocket-version": 13,
    "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
  };
  assert.equal(await status("/live", { ...upgrade, origin: web.url }), 101);
  for (const origin of [{}, { origin: "null" }, { origin: `http://127.0.0.1:${server.port}` }]) {
    assert.equal(await status("/live", { ...upgrade, ...origin }), 403);
  }
  const { headers } = await ask("/");
  assert.match(headers["content-security-policy"], /^default-src 'none';.*frame-ancestors 'none'/);
  assert.doesNotMatch(headers["content-security-policy"], /'unsafe-/);
  assert.equal(headers["x-frame-options"], "DENY");
});

test("no command opens or reads it, and no guarded tab reaches it, while it runs", async (t) => {
  const web = await startDashboard(t, browser);
  const page = await paired(t, web);
  const hosts = ["127.0.0.1", "localhost", "LOCALHOST.", "any.localhost", "127.1", "2130706433"];
  const spellings = [...hosts, "127.0.0.2", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"];
  const { tabId } = await browser.json(["open", server.page("shop", "Shop")]);
  const reaches = async (host, port) => {
    const blocked = [];
    const watch = ({ errorText }) => blocked.push(errorText);
    const tab = await browser.tab(tabId);
    await tab.send("Network.enable");
    browser.chromium.on("Network.loadingFailed", watch);
    const send = `fetch("http://${host}:${port}/", { mode: "no-cors" }).then(() => true, () => false)`;
    if (!(await tab.evaluate(send))) await until(() => blocked.length);
    browser.chromium.off("Network.loadingFailed", watch);
    await tab.detach();
    return !blocked.includes("net::ERR_BLOCKED_BY_CLIENT");
  };
  const assertProtected = async () => {
    for (const command of [["text"], ["screenshot"], ["eval", "1"], ["cdp", "DOM.getDocument"], ["close"]]) {
      assert.match((await browser.error([...command, "--tab", page.tabId])).message, /protected/);
    }
    assert.ok((await browser.json(["tabs"])).tabs.find((tab) => tab.tabId === page.tabId).blocked);
    for (const host of spellings) {
      assert.match((await browser.error(["open", `http://${host}:${web.port}/`])).message, /protected/, host);
      assert.equal(await reaches(host, web.port), false, host);
    }
  };
  await assertProtected();
  assert.ok(await reaches("127.0.0.1", server.port));
  await browser.killHost();
  await assertProtected();
  await browser.stopWorker();
  await assertProtected();

  web.kill();
  await shows(page, "has stopped");
  const text = await until(() => browser.ok(["text", "--tab", page.tabId]));
  assert.doesNotMatch(text, /secret/);
});
