// In each fault the caller gets a true error, no action runs twice, and no policy or guard is lost.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser();
await browser.ok(["policy", "deny", "bank.localhost"]);

/** Opens a guarded tab on a site of its own, with a command that has acted and never ends. */
async function midCommand(site) {
  const url = server.page(site, `<button onclick="this.append('ed')">Click</button>`);
  const { tabId } = await browser.json(["open", url]);
  const { ref } = (await browser.json(["snapshot", "--tab", tabId])).refs[0];
  const script = "fetch('/acted'); new Promise(() => {})";
  const caller = browser.spawn(["eval", "--await", script, "--tab", tabId, "--json", "--timeout", 60_000]);
  await until(() => server.seen(site, "/acted").length);
  const error = async () => JSON.parse((await caller.done).stdout).error;
  return { tabId, ref, caller, error };
}

async function assertGuarded(tabId) {
  const page = await browser.tab(tabId);
  const reaches = (site) =>
    page.evaluate(`fetch("${server.url(site)}", { mode: "no-cors" }).then(() => true, () => false)`);
  assert.deepEqual([await reaches("bank"), await reaches("cdn")], [false, true]);
  assert.deepEqual(server.seen("bank"), []);
  await page.detach();
}

for (const [site, fault] of [
  ["host", "killHost"],
  ["worker", "stopWorker"],
]) {
  test(`the ${site} ends mid-command, and comes back with the same tabs, refs and guards`, async () => {
    const { tabId, ref, error } = await midCommand(site);
    await browser[fault]();
    const { code, message } = await error();
    assert.equal(code, "disconnected");
    assert.match(message, /outcome is unknown/);
    await assertGuarded(tabId);
    assert.match(await browser.ok(["click", "--ref", ref]), /Clicked/);
    assert.equal(server.seen(site, "/acted").length, 1);
    const { entries } = await browser.json(["audit", "--last", 3]);
    assert.ok(
      entries.some(({ command }) => ["eval", "gap"].includes(command)),
      "the lost command is in the log",
    );
  });
}

test("a command that is started just as the host is killed waits for the next one", async () => {
  process.kill(browser.hostPid, "SIGKILL");
  await browser.ok(["tabs"]);
});

test("a tab is closed mid-command", async () => {
  const { tabId, error } = await midCommand("closed");
  await (await browser.tab(tabId)).close();
  assert.equal((await error()).code, "tab_gone");
});

test("a tab crashes mid-command, and works again once it is reloaded", async () => {
  const { tabId, error } = await midCommand("crashed");
  const page = await browser.tab(tabId);
  page.send("Page.crash").catch(() => {});
  assert.match((await error()).message, /crash/);
  assert.match((await browser.error(["text", "--tab", tabId])).message, /crash/);
  await browser.ok(["nav", "reload", "--tab", tabId]);
  await browser.ok(["click", "--selector", "button", "--tab", tabId]);
  await assertGuarded(tabId);
  assert.equal(server.seen("crashed", "/acted").length, 1);
});

test("a tab that is only being read crashes", async () => {
  const page = await browser.openTab(server.page("read", "<h1>Read</h1>"));
  const waiting = browser.error(["wait", "--selector", "#never", "--tab", page.tabId]);
  await browser.ok(["text", "--tab", page.tabId]);
  page.send("Page.crash").catch(() => {});
  assert.match((await waiting).message, /crash/);
  assert.match((await browser.error(["eval", "1", "--tab", page.tabId])).message, /crash/);
});

test("a page hangs: the outcome is unknown, other tabs work, and it can be closed", async () => {
  const healthy = await browser.json(["open", server.page("healthy", "<h1>Fine</h1>")]);
  const html = `<button onclick="navigator.sendBeacon('/acted'); for (;;);">Hang</button>`;
  const { tabId } = await browser.json(["open", server.page("hung", html)]);
  const { code, message } = await browser.error([
    "click",
    "--selector",
    "button",
    "--tab",
    tabId,
    "--timeout",
    5000,
  ]);
  assert.equal(code, "timeout");
  assert.match(message, /unknown/);
  assert.match(await browser.ok(["text", "--tab", healthy.tabId]), /Fine/);
  await browser.ok(["close", "--tab", tabId]);
  assert.equal(server.seen("hung", "/acted").length, 1);
});

test("a caller is killed mid-command, and its tab serves the next", async () => {
  const { tabId, ref, caller } = await midCommand("caller");
  caller.kill("SIGKILL");
  assert.match(await browser.ok(["click", "--ref", ref]), /Clicked/);
  const { entries } = await browser.json(["audit", "--host", "caller.localhost"]);
  assert.equal(entries.find(({ command }) => command === "eval").outcome, "disconnected");
  await assertGuarded(tabId);
});

test("a reader that stalls holds up nobody, and loses nothing", async () => {
  const { tabId } = await browser.json(["open", server.page("stalled", "<button>Go</button>")]);
  const stalled = await browser.socket();
  stalled.send({ eval: { expression: "'x'.repeat(5e6)" } }, { tab: tabId });
  await once(stalled.stream, "readable");
  await browser.ok(["click", "--selector", "button", "--tab", tabId]);
  assert.equal((await browser.json(["eval", "'y'.repeat(1e6)", "--tab", tabId])).value.length, 1e6);
  assert.equal((await stalled.response()).ok.value.value.length, 5e6);
  stalled.close();
});

test("a caller of another version is told both versions, and changes nothing", async () => {
  const tighten = { policy: { action: { default: { tier: "deny" } } } };
  const { error } = await browser.ask(tighten, { version: "0.0.1" });
  assert.equal(error.code, "version_mismatch");
  assert.match(error.message, /0\.0\.1.* \d+\.\d+\.\d+ — run `reins install`/);
  assert.equal((await browser.json(["policy"])).default, "full");
});

test("the browser is killed during policy writes: all that was confirmed lasts", async () => {
  const confirmed = [];
  const writer = async (name) => {
    for (let count = 0; ; count++) {
      const patterns = [`${name}${count}.localhost`];
      assert.ok((await browser.ask({ policy: { action: { deny: { patterns } } } })).ok);
      confirmed.push(...patterns);
    }
  };
  const writers = Promise.allSettled(["a", "b", "c"].map(writer));
  await until(() => confirmed.length > 20);
  await browser.chromium.kill();
  await writers;

  // Its host died with it, and left the socket.
  assert.ok(fs.existsSync(browser.socketPath));
  assert.equal((await browser.error(["tabs"])).code, "no_browser");
  fs.linkSync(browser.socketPath, join(browser.home.path, "run/stale.sock"));
  await browser.launch();
  const stored = (await browser.json(["policy"])).rules.map(({ pattern }) => pattern);
  assert.deepEqual(
    ["bank.localhost", ...confirmed].filter((pattern) => !stored.includes(pattern)),
    [],
  );
});

test("a damaged store refuses every command, says why, and is repaired from the popup", async () => {
  const url = server.page("shop", "<h1>Shop</h1>");
  const intact = JSON.stringify(await browser.store());
  for (const store of [intact.slice(0, -9), intact.replace('"deny"', '"maybe"'), 7]) {
    await browser.inWorker(`chrome.storage.local.set(${JSON.stringify({ store })})`);
    await browser.stopWorker();
    for (const command of [["tabs"], ["open", url], ["policy", "deny", "x.localhost"]]) {
      assert.match((await browser.error(command)).message, /store is unreadable .* popup/);
    }
  }
  assert.match((await browser.reins(["doctor"])).stdout, /FAIL +browser .*store is unreadable/);

  await browser.inPopup(async (popup) => {
    await popup.click("button", "Repair");
    await until(() => browser.ok(["tabs"]));
  });
  assert.equal((await browser.error(["open", url])).code, "policy_denied");
  await browser.grant("shop.localhost", "full");
  await browser.ok(["open", url]);
});
