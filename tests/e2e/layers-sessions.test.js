// Sessions, and limits on one call or one tab.

import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser();
const page = (site, html = "<button>Go</button>") => server.page(site, html);
const click = ["click", "--selector", "button"];
const tabIds = async () => (await browser.json(["tabs"])).tabs.map((tab) => tab.tabId);
const open = async (url, flags = []) => (await browser.json(["open", url, ...flags])).tabId;

/** Starts a session, and returns the flag that enters it. */
async function session(...flags) {
  const id = await browser.ok(["session", "new", ...flags]);
  assert.match(id, /^\S+\n$/);
  return ["--session", id.trim()];
}

/** A page whose button posts to a site, and then says that it has tried. */
const poster = (site) =>
  page(
    "shop",
    `<button onclick="fetch('${server.url(site, "/post")}', { method: 'POST', mode: 'no-cors' })
      .catch(() => {}).then(() => this.after('Tried'))">Go</button>`,
  );

test("scope flags narrow one call, and the guard on what it starts", async () => {
  const tab = ["--tab", await open(poster("sink"))];
  const refusal = await browser.error([...click, ...tab, "--readonly", "shop.localhost"]);
  assert.deepEqual([refusal.status, refusal.layer, refusal.tier], [3, "call", "read"]);

  await browser.ok([...click, ...tab, "--deny", "sink.localhost"]);
  await browser.ok(["wait", "--text", "Tried", ...tab]);
  assert.deepEqual(server.seen("sink"), []);
  await browser.ok([...click, ...tab]);
  await until(() => server.seen("sink").length);
});

test("a session's scope binds its commands, and a refusal names it", async () => {
  const inside = await session("--allow", "shop.localhost,news.localhost", "--readonly", "news.localhost");
  await open(page("shop"), inside);
  await browser.ok([...click, ...inside]);
  for (const [site, tier] of Object.entries({ news: "read", mail: "deny" })) {
    const refusal = await browser.error(["open", page(site)], { env: { REINS_SESSION: inside[1] } });
    assert.deepEqual([refusal.status, refusal.layer, refusal.tier], [3, "session", tier]);
    assert.ok(refusal.message.includes(inside[1]));
    assert.deepEqual(server.seen(site), []);
    await open(page(site));
  }
  const { layers } = await browser.json(["policy", "explain", server.url("news"), ...inside]);
  const tiers = Object.fromEntries(layers.map(({ layer, tier }) => [layer, tier]));
  assert.deepEqual(tiers, { profile: "full", session: "read" });
});

test("nothing widens a session, and one made inside another stays inside it", async () => {
  const outer = await session("--allow", "a.localhost,b.localhost");
  const inner = await session("--allow", "*", ...outer);
  const tier = async (site, flags) =>
    (await browser.json(["policy", "explain", server.url(site), ...flags])).tier;
  await browser.ok(["session", "narrow", "--allow", "a.localhost,c.localhost", ...outer]);
  for (const flags of [outer, inner]) {
    const tiers = [await tier("a", flags), await tier("b", flags), await tier("c", flags)];
    assert.deepEqual(tiers, ["full", "deny", "deny"]);
  }
  assert.equal((await browser.json(["session", "show", inner[1]])).parent, outer[1]);
  assert.ok((await browser.ok(["session", "list"])).includes(`${inner[1]} (agent default, inside`));

  await browser.ok(["session", "end", outer[1]]);
  for (const flags of [outer, inner, ["--session", "s-unknown"]]) {
    assert.equal((await browser.error(["tabs", ...flags])).code, "unknown_session");
  }
});

test("a session's tabs are grouped, keep its limits for anyone, and close when it ends", async () => {
  const inside = await session("--no-scripts", "--deny", "hole.localhost");
  const [own, others] = [await open(poster("hole"), inside), await open(page("shop"))];
  const groupTitle = async (id) => {
    const { chrome } = globalThis;
    return (await chrome.tabGroups.get((await chrome.tabs.get(id)).groupId)).title;
  };
  await until(async () => (await browser.inWorker(groupTitle, own)).includes(inside[1]));

  assert.equal((await browser.error(["eval", "1", "--tab", own])).status, 3);
  await browser.ok(["eval", "1", "--tab", others]);
  await browser.ok([...click, "--tab", own]);
  await browser.ok(["wait", "--text", "Tried", "--tab", own]);
  assert.deepEqual(server.seen("hole"), []);

  await browser.ok(["session", "end", ...inside]);
  const left = await tabIds();
  assert.deepEqual([left.includes(own), left.includes(others)], [false, true]);
});

test("narrowing a session binds the tabs that it already has", async () => {
  const inside = await session();
  const tabId = await open(page("shop"), inside);
  await browser.ok(["session", "narrow", "--deny", "shop.localhost", ...inside]);
  assert.equal((await browser.error(["text", "--tab", tabId])).layer, "session");
  const { blocked, url } = (await browser.json(["tabs"])).tabs.find((tab) => tab.tabId === tabId);
  assert.deepEqual([blocked, url], [true, ""]);
});

test("a session with two tabs must name one", async () => {
  const inside = await session();
  const tabs = [await open(page("shop"), inside), await open(page("shop"), inside)];
  const { code, candidates } = await browser.error(["text", ...inside]);
  assert.deepEqual([code, candidates.sort()], ["ambiguous_tab", tabs.sort()]);
});

test("policy narrow limits one tab, and policy shows that layer", async () => {
  const [narrowed, free] = [await open(page("shop")), await open(page("shop"))];
  await browser.ok(["policy", "narrow", "--tab", narrowed, "--readonly", "*"]);
  assert.equal((await browser.error([...click, "--tab", narrowed])).layer, "tab");
  await browser.ok(["text", "--tab", narrowed]);
  await browser.ok([...click, "--tab", free]);
  const { layers } = await browser.json(["policy", "--tab", narrowed]);
  assert.deepEqual(
    layers.map(({ layer, scope }) => [layer, scope.readonly]),
    [["tab", ["*"]]],
  );
});

test("cdp follows the limits of the tab that it is sent to", async () => {
  await open(page("private", "<script>document.cookie = 'who=me'</script>"));
  const cookies = async (flags) => {
    const tab = await open(page("shop"), flags);
    const params = JSON.stringify({ urls: [server.url("private")] });
    return (await browser.reins(["cdp", "Network.getCookies", params, "--tab", tab])).stdout;
  };
  assert.match(await cookies([]), /who/);
  assert.doesNotMatch(await cookies(await session("--deny", "private.localhost")), /who/);
});

test("sessions outlive the host and the worker, but not the browser", async () => {
  const inside = await session("--no-scripts");
  const tab = await open(page("shop", "Mine"), inside);
  await open(page("shop"));
  for (const restart of ["killHost", "stopWorker"]) {
    await browser[restart]();
    assert.equal(await browser.ok(["text", ...inside]), "Mine\n");
    assert.equal((await browser.error(["eval", "1", "--tab", tab])).status, 3);
  }
  await browser.restart();
  assert.equal((await browser.error(["tabs", ...inside])).code, "unknown_session");
});
