// What the popup does about agents, sessions, layers and tabs.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";
import { shows, stopsShowing } from "../support/views.js";

const server = await startServer();
const shop = server.page("shop", "<title>&lt;i>Cart&lt;/i></title><button>Buy</button>");
const as = (token) => ({ env: { REINS_TOKEN: token } });

test("agents are listed with their limits, given new tokens and removed", async (t) => {
  const browser = await startBrowser({ t });
  const status = async (options) => (await browser.reins(["whoami"], options)).status;
  const { token } = await browser.json(["agent", "add", "docs", "--allow", "docs.example"]);
  let popup = await browser.popup();
  await shows(popup, /allow docs\.example\s+scripts off/);

  await popup.click("button", "New token for docs");
  const { value: replacement } = await popup.find("textbox", "New token");
  assert.deepEqual([await status(as(token)), await status(as(replacement))], [3, 0]);
  await popup.close();
  popup = await browser.popup();
  await shows(popup, "docs");
  assert.deepEqual(await popup.findAll("textbox", "New token"), []);

  await popup.click("button", "Remove agent docs");
  await stopsShowing(popup, "allow docs.example");
  assert.equal(await status(as(replacement)), 3);

  assert.equal(await status(), 3);
  await popup.click("checkbox", "Access without a token");
  await until(async () => (await popup.find("checkbox", "Access without a token")).checked === "true");
  assert.equal(await status(), 0);
});

test("a policy file's layer, and its limits on default, are lifted", async (t) => {
  const browser = await startBrowser({ t });
  const file = join(browser.home.folder, "policy.json");
  const agents = [{ name: "default", admin: true, deny: ["bank.example"] }];
  writeFileSync(file, JSON.stringify({ readonly: ["shop.localhost"], agents }));
  await browser.ok(["policy", "apply", file]);
  const tierOf = async (url) => (await browser.json(["policy", "explain", url])).tier;
  assert.deepEqual([await tierOf(shop), await tierOf("bank.example")], ["read", "deny"]);

  await browser.openTab(shop);
  const popup = await browser.popup();
  await shows(popup, "This site is read-only by the policy file");
  await popup.click("button", "Remove policy file");
  await stopsShowing(popup, "readonly shop.localhost");
  await popup.click("button", "Clear limits of default");
  await stopsShowing(popup, "deny bank.example");
  assert.deepEqual([await tierOf(shop), await tierOf("bank.example")], ["full", "full"]);
});

test("a session is listed with its limits, and ending it closes its tabs", async (t) => {
  const browser = await startBrowser({ t });
  const { session } = await browser.json(["session", "new", "--deny", "bank.example"]);
  const { tabId } = await browser.json(["open", shop, "--background", "--session", session]);
  const popup = await browser.popup();
  await shows(popup, new RegExp(`${session}[^]*deny bank.example`));
  await popup.click("button", `End session ${session}`);
  await shows(popup, "No sessions");
  assert.equal((await browser.error(["tabs", "--session", session])).code, "unknown_session");
  await until(async () => (await browser.json(["tabs"])).tabs.every((tab) => tab.tabId !== tabId));
});

test("the current tab is handed to an agent, and released again", async (t) => {
  const browser = await startBrowser({ t });
  const { token } = await browser.json(["agent", "add", "buyer"]);
  const { tabId } = await browser.openTab(shop);
  const read = ["text", "--tab", tabId];
  assert.equal((await browser.error(read, as(token))).code, "tab_gone");

  const popup = await browser.popup();
  await popup.click("button", "Hand over");
  await shows(popup, /<i>Cart<\/i>\s+shop\.localhost · buyer/);
  assert.match(await browser.ok(read, as(token)), /Buy/);
  await popup.click("button", "Release");
  await stopsShowing(popup, "Cart");
  assert.equal((await browser.error(read, as(token))).code, "tab_gone");
});

test("Pause refuses page commands until Resume", async (t) => {
  const browser = await startBrowser({ t });
  const { tabId } = await browser.openTab(shop);
  const popup = await browser.popup();
  await popup.click("button", "Pause");
  await shows(popup, "paused from the popup");
  assert.match((await browser.error(["text", "--tab", tabId])).message, /paused/);
  await popup.click("button", "Resume");
  await popup.find("button", "Pause");
  await browser.ok(["text", "--tab", tabId]);
  await browser.ok(["pause"]);
  await shows(popup, "paused from the command line");
});
