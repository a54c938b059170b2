// What each answer to a request gives, to whom, and for how long.

import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";
import { shows, stopsShowing } from "../support/views.js";

const server = await startServer();
const shop = server.page(
  "shop",
  `<button onclick="fetch('/first', { method: 'POST' }).then(() => fetch('/second', { method: 'POST' }))">Buy</button>`,
);

/** A browser with the shop open and read-only. `click` gives its exit status. */
async function readOnlyShop(t) {
  const browser = await startBrowser({ t });
  await browser.ok(["policy", "default", "read"]);
  const page = await browser.openTab(shop);
  const command = ["click", "--selector", "button", "--tab", page.tabId];
  const click = async (flags = [], options = {}) =>
    (await browser.reins([...command, ...flags], options)).status;
  const answer = (button) =>
    browser.inPopup(async (popup) => {
      await popup.click("button", button);
      await stopsShowing(popup, "Waiting for you");
    });
  return { browser, page, click, answer };
}

/** Whether a POST from the page reaches its server. */
const posts = (page) => page.evaluate("fetch('/ping', { method: 'POST' }).then(() => true, () => false)");

/** Brings every grant and request to within two seconds of its end, and restarts the worker. */
async function nearlyExpire(browser) {
  await browser.inWorker(async () => {
    const { session } = globalThis.chrome.storage;
    const live = JSON.parse((await session.get("live")).live);
    live.requests.grants.forEach((grant) => (grant.expiry.at = Date.now() + 2000));
    live.requests.pending.forEach((request) => (request.expires = Date.now() + 2000));
    await session.set({ live: JSON.stringify(live) });
  });
  await browser.stopWorker();
}

test("Allow once is spent by one command, whose requests go through", async (t) => {
  const { page, click, answer } = await readOnlyShop(t);
  assert.equal(await click(), 3);
  await answer("Allow once");
  const before = server.seen("shop", "/second").length;
  assert.deepEqual((await Promise.all([click(), click()])).sort(), [0, 3]);
  await until(() => server.seen("shop", "/second").length === before + 1);
  await until(async () => !(await posts(page)));
  assert.equal(await click(), 3);
});

test("Allow 15 minutes binds only the asker, and ends on time across a restart", async (t) => {
  const { browser, page, click, answer } = await readOnlyShop(t);
  const { token, adminToken } = await browser.json(["agent", "add", "other", "--admin"]);
  const [asker, other] = [adminToken, token].map((REINS_TOKEN) => ({ env: { REINS_TOKEN } }));
  assert.equal(await click([], asker), 3);
  await answer("Allow 15 minutes");
  assert.equal(await click([], other), 3);
  await browser.stopWorker();
  assert.deepEqual([await click([], asker), await click([], asker), await posts(page)], [0, 0, true]);
  await browser.inPopup((popup) => shows(popup, /Temporary grants[^]*default · 14:\d\d left/));

  await nearlyExpire(browser);
  await until(async () => !(await posts(page)), { what: "the guard to close, with no command" });
  const askers = async () => (await browser.json(["requests"], other)).requests.map(({ agent }) => agent);
  await until(async () => !(await askers()).includes("other"), { what: "the request to expire" });
  assert.equal(await click([], asker), 3);
});

test("Allow for session is offered to a session, binds only it, and can be ended", async (t) => {
  const { browser, click, answer } = await readOnlyShop(t);
  const start = async () => ["--session", (await browser.json(["session", "new"])).session];
  const [asker, other] = [await start(), await start()];
  assert.equal(await click(asker), 3);
  await answer("Allow for session");
  assert.deepEqual([await click(), await click(asker)], [3, 0]);

  const popup = await browser.popup();
  await popup.find("button", "Allow once");
  assert.deepEqual(await popup.findAll("button", "Allow for session"), []);
  assert.equal(await click(other), 3);
  // That request moves the grant's row down.
  await popup.find("button", "Allow for session");
  await shows(popup, "until the session ends");
  await popup.click("button", "End grant for shop.localhost");
  await stopsShowing(popup, "Temporary grants");
  assert.equal(await click(asker), 3);
});

test("Always allow writes the rule that was shown, and lifts no other layer", async (t) => {
  const { browser, click, answer } = await readOnlyShop(t);
  await browser.ok(["policy", "default", "deny"]);
  await browser.ok(["request", "shop.localhost", "--tier", "read"]);
  await answer("Always allow");
  assert.deepEqual((await browser.json(["policy"])).rules, [{ pattern: "shop.localhost", tier: "read" }]);
  assert.equal(await click(), 3);
  await answer("Always allow");
  assert.deepEqual([await click(["--readonly", "shop.localhost"]), await click()], [3, 0]);
  assert.equal((await browser.json(["policy", "explain", server.url("sub.shop")])).tier, "deny");
});

test("Deny quiets that request, also in a new session", async (t) => {
  const { browser, click, answer } = await readOnlyShop(t);
  assert.equal(await click(), 3);
  await answer("Deny");
  const { session } = await browser.json(["session", "new"]);
  assert.deepEqual([await click(), await click(["--session", session])], [3, 3]);
  await browser.ok(["request", "docs.example", "--tier", "full"]);
  const { requests } = await browser.json(["requests"]);
  assert.deepEqual(
    requests.map(({ host }) => host),
    ["docs.example"],
  );
});
