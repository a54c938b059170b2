// Named agents, their tokens and their tabs.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser();
const page = (site, html = "<button>Go</button>") => server.page(site, html);

/** The binary, as the holder of a token. */
function holding(token) {
  const run = (how) => (words) => browser[how](words, { env: { REINS_TOKEN: token } });
  const [ok, json, error] = ["ok", "json", "error"].map(run);
  return {
    ...{ token, ok, json, error },
    open: async (...words) => (await json(["open", ...words])).tabId,
    tabs: async () => (await json(["tabs"])).tabs.map((tab) => tab.tabId),
    add: async (...words) => holding((await json(["agent", "add", ...words])).token),
  };
}

const tokenless = await browser.json(["whoami"]);
const first = await browser.json(["agent", "add", "first"]);
const admin = holding(first.adminToken);

test("the first agent ends access without a token, and hands over the admin's", async () => {
  assert.deepEqual([tokenless.name, tokenless.admin], ["default", true]);
  assert.deepEqual(await admin.json(["whoami"]), tokenless);
  for (const caller of [browser, holding("reins_wrong")]) {
    const { status, code } = await caller.error(["tabs"]);
    assert.deepEqual([status, code], [3, "unauthorized"]);
  }
  assert.equal((await admin.json(["agent", "add", "second"])).adminToken, undefined);
});

test("a token works from a file, and is kept nowhere", async () => {
  writeFileSync(join(browser.home.folder, "token"), `\ufeff${first.token}\r\n`);
  const { name, admin: isAdmin, scripts } = await browser.json(["whoami", "--token-file", "token"]);
  assert.deepEqual([name, isAdmin, scripts], ["first", false, false]);
  const kept = JSON.stringify(await browser.store()) + browser.home.auditText();
  assert.ok(!(kept + (await admin.ok(["agent", "list"]))).includes(first.token));
});

test("an agent is held to its scope, and runs scripts only if given them", async () => {
  const shopper = await admin.add("shopper", "--allow", "shop.localhost");
  const coder = await admin.add("coder", "--scripts");
  await shopper.open(page("shop"));
  await shopper.ok(["click", "--selector", "button"]);
  const { status, layer, message } = await shopper.error(["open", page("mail"), "--allow", "*"]);
  assert.deepEqual([status, layer], [3, "agent"]);
  assert.match(message, /agent shopper — ask an admin/);
  assert.deepEqual(server.seen("mail"), []);

  await coder.open(page("mail"));
  for (const words of [
    ["eval", "1"],
    ["cdp", "Page.getLayoutMetrics"],
  ]) {
    assert.equal((await shopper.error(words)).status, 3);
    await coder.ok(words);
  }
});

test("only an admin manages agents, tightens the profile or reads others' audit entries", async () => {
  const plain = await admin.add("plain");
  const changes = ["agent add spare", "agent list", "agent remove spare", "policy deny x.com"];
  for (const words of changes.map((line) => line.split(" "))) {
    assert.equal((await plain.error(words)).code, "unauthorized");
    await admin.ok(words);
  }
  assert.match(await admin.ok(["audit"]), /plain/);
  assert.doesNotMatch(await plain.ok(["audit"]), /default/);
});

test("a restricted admin cannot outgrow its limits", async () => {
  const chief = await admin.add("chief", "--admin", "--deny", "bank.localhost");
  const deputy = await chief.add("deputy", "--admin", "--scripts", "--allow", "*");
  assert.equal((await deputy.json(["whoami"])).scripts, false);
  assert.equal((await chief.error(["agent", "remove", "chief"])).status, 3);
  assert.equal((await chief.error(["agent", "remove", "default"])).status, 3);
  await deputy.ok(["agent", "remove", "chief"]);
  assert.equal((await deputy.error(["open", page("bank")])).status, 3);
  await deputy.open(page("shop"));
});

test("an agent has only the tabs that it opened, and their popups", async () => {
  const [left, right] = [await admin.add("left"), await admin.add("right")];
  const opener = await left.json(["open", page("shop", `<a target=_blank href="${page("shop")}">More</a>`)]);
  const rights = await right.open(page("shop"));
  const [, ref] = opener.snapshot.match(/(e\d+): link/);
  const [popup] = (await left.json(["click", "--ref", ref])).newTabs;
  assert.deepEqual((await left.tabs()).sort(), [opener.tabId, popup].sort());
  assert.deepEqual(await right.tabs(), [rights]);

  const absent = 2_000_000_000;
  for (const command of ["text", "close", "policy"]) {
    const unknown = await right.error([command, "--tab", absent]);
    assert.equal(unknown.code, "tab_gone");
    const message = unknown.message.replace(absent, popup);
    assert.deepEqual(await right.error([command, "--tab", popup]), { ...unknown, message });
  }
  assert.equal((await right.error(["click", "--ref", ref])).status, 1);
  assert.equal((await right.json(["policy"])).tabs.length, 1);
  await admin.ok(["text", "--tab", popup]);

  assert.equal(await right.open(page("shop"), "--reuse"), rights);
  assert.notEqual(await right.open(page("news"), "--reuse"), rights);
});

test("another agent's session cannot be entered, seen or ended", async () => {
  const [owner, other] = [await admin.add("owner"), await admin.add("other")];
  const { session } = await owner.json(["session", "new"]);
  assert.equal((await other.error(["tabs", "--session", session])).code, "unknown_session");
  assert.equal((await other.error(["session", "end", session])).code, "unknown_session");
  assert.deepEqual((await other.json(["session", "list"])).sessions, []);
  await owner.ok(["tabs", "--session", session]);
});

test("a tab keeps its agent's limits for an admin, and after the agent is gone", async () => {
  const brief = await admin.add("brief", "--allow", "shop.localhost");
  const tab = ["--tab", await brief.open(page("shop"))];
  await admin.ok(["agent", "remove", "brief"]);
  assert.equal((await brief.error(["tabs"])).code, "unauthorized");
  assert.equal((await admin.error(["nav", page("news"), ...tab])).layer, "agent");
  await admin.ok(["nav", page("shop"), ...tab]);
  assert.deepEqual(await (await admin.add("brief")).tabs(), []);
});

test("the person hands a tab to an agent, and revokes the agent, in the popup", async () => {
  const guest = await admin.add("guest");
  const { tabId } = await browser.openTab(page("shop", "Theirs"));
  assert.equal((await guest.error(["text", "--tab", tabId])).code, "tab_gone");
  await browser.inPopup(async (popup) => {
    await popup.evaluate("document.querySelector('label select').value = 'guest'");
    await popup.click("button", "Hand over");
    await until(async () => (await guest.ok(["text"])) === "Theirs\n");
    await popup.click("button", "Remove agent guest");
    await until(async () => (await guest.error(["tabs"])).code === "unauthorized");
  });
});

test("ownership outlives the host and the worker, and agents outlive the browser", async () => {
  const steady = await admin.add("steady", "--allow", "shop.localhost");
  const tab = await steady.open(page("shop"));
  for (const restart of ["killHost", "stopWorker"]) {
    await browser[restart]();
    assert.deepEqual(await steady.tabs(), [tab]);
  }
  await browser.restart();
  assert.deepEqual(await steady.tabs(), []);
  assert.equal((await steady.error(["open", page("news")])).layer, "agent");
  await steady.open(page("shop"));
  assert.equal((await browser.error(["tabs"])).code, "unauthorized");
});
