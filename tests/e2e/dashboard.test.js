// What the dashboard shows, and what it can do.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createConnection, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { pair, startDashboard } from "../support/dashboard.js";
import { startBrowser, startHome, startServer, until } from "../support/index.js";
import {
  assertLegibleInLightAndDark,
  checkedIn,
  importRules,
  manyRules,
  shows,
  stopsShowing,
  tabTo,
} from "../support/views.js";

const server = await startServer();
const request = (site) => ["request", site, "--tier", "full"];

async function strictBrowser(t) {
  const browser = await startBrowser({ t });
  await browser.ok(["policy", "default", "read"]);
  return browser;
}

test("it denies, tightens, ends sessions and pauses, by keyboard, and cannot grant", async (t) => {
  const browser = await strictBrowser(t);
  await browser.grant("shop.example", "full");
  const { session } = await browser.json(["session", "new"]);
  const page = await pair(await startDashboard(t, browser), browser);
  assert.equal(await page.evaluate("document.title"), "reins · All sessions");
  const use = async (role, name) => {
    await until(async () => !(await page.find(role, name)).disabled);
    await tabTo(page, role, name);
    await page.press("Enter");
  };

  const waiting = browser.reins([...request("docs.example"), "--wait"]);
  await shows(page, /click the reins icon in the toolbar of the profile “.+”[^]*docs\.example/);
  assert.deepEqual(await page.findAll("button", /allow|resume/i), []);
  await use("button", "Deny");
  assert.equal((await waiting).status, 3);

  await use("button", `End session ${session}`);
  await shows(page, "No sessions");
  await use("button", "Make read-only shop.example");
  await shows(page, "shop.example is read-only");
  await tabTo(page, "radio", "Read");
  await page.press("ArrowLeft");
  await until(async () => (await checkedIn(page, "Default tier")) === "Deny");
  await page.fill("Site pattern", "other.example");
  await page.press("Enter");
  await shows(page, "can only tighten — grant read access");
  await page.click("button", "Block");
  await shows(page, "other.example is denied");
  await use("button", "Pause");
  await shows(page, "Resume in this profile's popup");

  const policy = await browser.json(["policy"]);
  assert.deepEqual(
    [policy.default, policy.paused, ...policy.rules.map(({ pattern, tier }) => `${pattern} ${tier}`)],
    ["deny", true, "other.example deny", "shop.example read"],
  );
});

test("an answer given anywhere clears the request everywhere", async (t) => {
  const browser = await strictBrowser(t);
  const page = await pair(await startDashboard(t, browser), browser);
  await browser.ok(request("a.example"));
  await browser.ok(request("b.example"));
  await page.find("group", "Request for a.example");
  const popup = await browser.popup();
  await popup.click("button", "Allow 15 minutes");
  await shows(page, /Temporary grants[^]*a\.example/);
  assert.deepEqual(await page.findAll("group", "Request for a.example"), []);
  // A real click would take the focus, and so close the popup.
  await until(async () => !(await page.find("button", "Deny")).disabled);
  await page.evaluate("document.querySelector('.answers button').click()");
  await stopsShowing(popup, "Waiting for you");
  await shows(page, "None are waiting");
});

test("no notification is raised while it has the focus", async (t) => {
  const browser = await strictBrowser(t);
  const page = await pair(await startDashboard(t, browser), browser);
  let n = 0;
  const nextRequestNotifies = async () => {
    const { id } = await browser.json(request(`site-${n++}.example`));
    await until(async () => (await browser.inWorker("chrome.action.getBadgeText({})")) === "1");
    const shown = await browser.inWorker("chrome.notifications.getAll()");
    await browser.ask({ "deny-request": { id } });
    await shows(page, "None are waiting");
    return Object.keys(shown).length > 0;
  };
  await until(async () => !(await nextRequestNotifies()));
  await browser.openTab(server.page("shop", "Shop"));
  await until(nextRequestNotifies);
});

test("it shows no more than its token and its session may see", async (t) => {
  const browser = await strictBrowser(t);
  const { token, adminToken } = await browser.json(["agent", "add", "docs"]);
  const [docs, admin] = [token, adminToken].map((REINS_TOKEN) => ({ env: { REINS_TOKEN } }));
  const { session } = await browser.json(["session", "new"], admin);
  await browser.error(["open", server.url("admins")], admin);
  await browser.error(["open", server.url("sessions"), "--session", session], admin);
  await browser.error(["open", server.url("agents")], docs);
  const sitesShown = async (page, last) => {
    await shows(page, new RegExp(`Activity[^]*${last}\\.localhost`));
    return [...new Set((await page.text()).match(/\w+(?=\.localhost)/g))].sort();
  };

  const all = await pair(await startDashboard(t, browser, [], admin), browser);
  assert.deepEqual(await sitesShown(all, "agents"), ["admins", "agents", "sessions"]);
  const one = await pair(await startDashboard(t, browser, ["--session", session], admin), browser);
  assert.deepEqual(await sitesShown(one, "sessions"), ["sessions"]);
  assert.equal(await one.evaluate("document.title"), `reins · Session ${session}`);
  const own = await pair(await startDashboard(t, browser, [], docs), browser);
  assert.deepEqual(await sitesShown(own, "agents"), ["agents"]);
  assert.deepEqual(await own.findAll("textbox", "Site pattern"), []);

  await browser.ok(["agent", "remove", "docs"], admin);
  await shows(own, "was revoked");
  await stopsShowing(own, "agents.localhost");
});

test("a profile that connects later is protected and shown, until it leaves", async (t) => {
  const browser = await startBrowser({ t });
  const web = await startDashboard(t, browser);
  const page = await pair(web, browser);
  const later = await startBrowser({ home: browser.home, t });
  await later.ok(["policy", "deny", "later.example", "--browser", later.id]);
  await shows(page, /later\.example[^]*Activity/);
  assert.equal((await page.findAll("article")).length, 2);
  assert.match((await later.error(["open", web.url, "--browser", later.id])).message, /protected/);

  await page.click("button", "Pause", { within: ["article", (await page.findAll("article"))[0].name] });
  await shows(page, "Agents cannot read or act");
  const paused = async ({ id }) => (await browser.json(["policy", "--browser", id])).paused;
  assert.notEqual(await paused(browser), await paused(later));
  const only = await pair(await startDashboard(t, browser, ["--browser", later.id]), browser);
  await shows(only, "later.example");
  assert.equal((await only.findAll("article")).length, 1);
  await later.chromium.quit();
  await stopsShowing(page, "later.example");
});

test("a profile that does not know the token protects it too, and is not shown", async (t) => {
  const browser = await startBrowser({ t });
  const { token } = await browser.json(["agent", "add", "docs"]);
  const stranger = await startBrowser({ home: browser.home, t });
  await stranger.ok(["policy", "deny", "private.example", "--browser", stranger.id]);
  const web = await startDashboard(t, browser, [], { env: { REINS_TOKEN: token } });
  const page = await pair(web, stranger);
  await shows(page, new RegExp(`${stranger.id}: that token is unknown`));
  assert.doesNotMatch(await page.text(), /private/);
  const read = ["text", "--tab", page.tabId, "--browser", stranger.id];
  assert.match((await stranger.error(read)).message, /protected/);
});

for (const count of [0, 1000]) {
  test(`with ${count} rules it is legible in light and dark`, async (t) => {
    const browser = await startBrowser({ t });
    await browser.inPopup(async (popup) => {
      await importRules(popup, manyRules(count));
      await shows(popup, "Imported");
    });
    await browser.error(["open", server.url("shop")]);
    const page = await pair(await startDashboard(t, browser), browser);
    await shows(page, count ? "Show more (950 left)" : "No rules");
    await shows(page, "refused");
    await assertLegibleInLightAndDark(page);
  });
}

test("100,000 entries scroll, filter and stay in place while more arrive", async (t) => {
  const browser = await startBrowser({ t });
  await browser.ok(["whoami"]);
  const yesterday = Date.now() - 86_400_000;
  const line = (_, n) => {
    const [caller, outcome] = n % 1000 ? ["bulk", "ok"] : ["<b>rare</b>", "policy_denied"];
    const entry = { version: 1, time: yesterday + n, browser: browser.id, caller, outcome };
    return `${JSON.stringify({ ...entry, command: "click", host: `n${n}.example`, tier: "full" })}\n`;
  };
  const day = new Date(yesterday).toISOString().slice(0, 10);
  writeFileSync(join(browser.home.path, "audit", `${day}.jsonl`), Array.from({ length: 1e5 }, line).join(""));
  const page = await pair(await startDashboard(t, browser), browser);
  await shows(page, /whoami[^]*n99999\.example/);

  const rowInSight = () => {
    const { left, top } = globalThis.document.querySelector(".viewport").getBoundingClientRect();
    return globalThis.document.elementFromPoint(left + 20, top + 13).closest("li").innerText;
  };
  await page.evaluate("document.querySelector('.viewport').scrollTop = 26 * 50_000");
  const row = await until(() => page.evaluate(rowInSight));
  assert.match(row, /n500\d\d\.example/);
  assert.ok((await page.evaluate("document.querySelectorAll('li.entry').length")) < 100);
  const [, total] = (await page.text()).match(/Activity\s+(\d+)/);
  await browser.ok(["whoami"]);
  await shows(page, new RegExp(`Activity\\s+${Number(total) + 1}`));
  assert.equal(await page.evaluate(rowInSight), row);

  await tabTo(page, "combobox", "Filter by result");
  await page.press("r");
  await shows(page, /Activity\s+100 of[^]*<b>rare<\/b>\s+click\s+n99000\.example/);
  await page.fill("Filter by site", "N5000.");
  await shows(page, /Activity\s+1 of/);
  await page.fill("Filter by agent", "bulk");
  await shows(page, "Nothing to show");
});

test("a forwarded socket serves uploads, screenshots and the dashboard with no shared disk", async (t) => {
  const browser = await startBrowser({ t });
  const remote = startHome({ t });
  const REINS_SOCKET = join(remote.folder, "forwarded.sock");
  const forwarder = createServer((near) => {
    const far = createConnection(browser.socketPath);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from.on("error", () => to.destroy()).pipe(to);
  });
  await once(forwarder.listen(REINS_SOCKET), "listening");
  t.after(() => forwarder.close());
  const options = { env: { REINS_SOCKET } };

  assert.equal((await remote.error(["tabs"])).status, 4);
  await remote.ok(["open", server.page("shop", "<input type=file>"), "--socket", REINS_SOCKET]);
  writeFileSync(join(remote.folder, "note.txt"), "from afar");
  await remote.ok(["upload", "--selector", "input", "--file", "note.txt"], options);
  const read = ["eval", "document.querySelector('input').files[0].text()", "--await"];
  assert.equal((await remote.json(read, options)).value, "from afar");
  const { file } = await remote.json(["screenshot"], options);
  assert.ok(file.startsWith(remote.path) && readFileSync(file).includes("PNG"));

  const web = await startDashboard(t, remote, [], options);
  const page = await pair(web, browser);
  await page.fill("Site pattern", "far.example");
  await page.click("button", "Block");
  await shows(page, "far.example is denied");
  await shows(page, "A remote browser keeps its own");
  assert.match((await browser.error(["open", web.url])).message, /protected/);
});
