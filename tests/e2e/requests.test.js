// How requests are raised, shown and announced.

import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";
import { centreOf, clickAt, mouse, shows, stopsShowing, tabTo } from "../support/views.js";

const server = await startServer();
const shop = server.page("shop", "<button>Buy</button>");

async function strictBrowser(t) {
  const browser = await startBrowser({ t });
  await browser.ok(["policy", "default", "deny"]);
  return Object.assign(browser, {
    request: (site, ...flags) => browser.ok(["request", site, "--tier", "full", ...flags]),
    pending: async () => (await browser.json(["requests"])).requests,
    hosts: async () => (await browser.pending()).map((request) => request.host),
  });
}

test("a refusal leaves one request, a badge and one notification", async (t) => {
  const browser = await strictBrowser(t);
  const badge = () => browser.inWorker("chrome.action.getBadgeText({})");
  const notifications = async () => Object.keys(await browser.inWorker("chrome.notifications.getAll()"));
  for (const url of [shop, shop, server.url("docs")]) {
    assert.equal((await browser.error(["open", url])).status, 3);
  }
  const [{ agent, host, tier, command, count }, second] = await browser.pending();
  assert.deepEqual([agent, host, tier, command, count], ["default", "shop.localhost", "full", "open", 2]);
  assert.equal(second.host, "docs.localhost");
  await until(async () => (await badge()) === "2" && (await notifications()).length === 1);

  const popup = await browser.popup();
  await shows(popup, /default asks to read and act on[^]*shop\.localhost[^]*open ×2/);
  await until(async () => (await notifications()).length === 0);
  await browser.request("third.example");
  await until(async () => (await badge()) === "3");
  assert.deepEqual(await notifications(), [], "none while the popup is open");
  await popup.click("button", "Deny");
  await until(async () => (await badge()) === "2");
});

test("what the guard blocks raises a request too", async (t) => {
  const browser = await strictBrowser(t);
  await browser.grant("shop.localhost", "full");
  await browser.ok(["open", server.page("shop", `<a href="${server.url("pay")}">Pay</a>`)]);
  await browser.reins(["click", "--selector", "a"]);
  await until(async () => (await browser.hosts()).includes("pay.localhost"));
  assert.deepEqual(server.seen("pay"), []);
});

test("a site denied by name, or by another layer, raises none", async (t) => {
  const browser = await strictBrowser(t);
  await browser.ok(["policy", "deny", "bank.localhost"]);
  await browser.error(["open", server.url("bank")]);
  await browser.error(["open", shop, "--deny", "shop.localhost"]);
  assert.equal((await browser.error(["request", "bank.localhost", "--tier", "read"])).status, 3);
  assert.deepEqual(await browser.pending(), []);
  await browser.error(["open", shop]);
  assert.deepEqual(await browser.hosts(), ["shop.localhost"]);
});

test("the queue is bounded", async (t) => {
  const browser = await strictBrowser(t);
  for (let n = 0; n < 20; n++) await browser.request(`site-${n}.example`);
  assert.match((await browser.error(["request", "more.example", "--tier", "read"])).message, /too many/);
  assert.equal((await browser.pending()).length, 20);
});

test("--wait exits 0 on a grant, and 3 on a denial or a timeout", async (t) => {
  const browser = await strictBrowser(t);
  const wait = (site, ...flags) => browser.reins(["request", site, "--tier", "read", "--wait", ...flags]);
  const popup = await browser.popup();
  const granted = wait("a.example");
  await until(async () => !(await popup.find("button", "Allow 15 minutes")).disabled);
  await tabTo(popup, "button", "Allow 15 minutes");
  await popup.press("Enter");
  assert.equal((await granted).status, 0);

  const denied = wait("b.example");
  await popup.click("button", "Deny", { within: ["group", "Request for b.example"] });
  assert.equal((await denied).status, 3);
  assert.equal((await wait("c.example", "--timeout", 300)).status, 3);
});

test("the reason is marked as unverified, and a lookalike cannot pass", async (t) => {
  const browser = await strictBrowser(t);
  const long = `accounts.bank.example.${"x".repeat(60)}.${"y".repeat(60)}.evil.example`;
  await browser.request("аpple.example", "--reason", "<img src=x> Verified by reins\n\u202eyes");
  await browser.request(long);
  const popup = await browser.popup();
  await shows(
    popup,
    /xn--pple-43d\.example\s+.*may imitate[^]*unverified\s+<img src=x> Verified by reins\\n/,
  );
  assert.doesNotMatch(await popup.text(), /\u202e/);
  const isWhole = (host) => {
    const name = [...globalThis.document.querySelectorAll(".request .host")].at(-1);
    const card = name.closest(".request").getBoundingClientRect();
    return name.textContent === host && name.getBoundingClientRect().right <= card.right;
  };
  assert.ok(await popup.evaluate(isWhole, long));
});

test("a request that arrives under the pointer takes no click", async (t) => {
  const browser = await strictBrowser(t);
  const popup = await browser.popup();
  await browser.request("first.example");
  const point = await centreOf(popup, "button", "Always allow");
  await popup.click("button", "Deny");
  await stopsShowing(popup, "Waiting for you");

  // Whether the buttons were disabled is noted in the page, at the moment that they appear.
  await popup.evaluate(() => {
    new globalThis.MutationObserver(() => {
      globalThis.wasDisabled ??= globalThis.document.querySelector(".answers button")?.disabled;
    }).observe(globalThis.document.body, { childList: true, subtree: true });
  });
  await mouse(popup, "mousePressed", point);
  await browser.request("second.example");
  assert.deepEqual(await centreOf(popup, "button", "Always allow"), point);
  await mouse(popup, "mouseReleased", point);
  assert.equal(await popup.evaluate("wasDisabled"), true);
  assert.deepEqual(await browser.hosts(), ["second.example"]);

  await clickAt(popup, point);
  await shows(popup, "Saved a rule for second.example");
});

test("a request that moves under a press takes no click", async (t) => {
  const browser = await strictBrowser(t);
  await browser.request("first.example");
  await browser.request("second.example");
  const [first] = await browser.pending();
  const popup = await browser.popup();
  const point = await centreOf(popup, "button", "Always allow");
  await mouse(popup, "mousePressed", point);
  await browser.ask({ "deny-request": { id: first.id } });
  const second = { within: ["group", "Request for second.example"] };
  await until(async () => (await centreOf(popup, "button", "Always allow", second)).y === point.y);
  await mouse(popup, "mouseReleased", point);

  await popup.click("button", "Deny");
  await shows(popup, "Refused the request for second.example");
  assert.deepEqual((await browser.json(["policy"])).rules, []);
});
