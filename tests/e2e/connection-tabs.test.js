// Tabs that are in a bad way, and a browser that is left alone.

import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { startBrowser, startServer, until } from "../support/index.js";

const server = await startServer();

test("listing 30 tabs wakes none that is discarded or frozen, and waits for none that is hung", async (t) => {
  const browser = await startBrowser({ t });
  server.route("crowd", "/", "<h1>One of many</h1>");
  const create = (url) => browser.inWorker(`chrome.tabs.create({ url: "${url}", active: false })`);
  for (let count = 0; count < 26; count++) await create(server.url("crowd"));

  const sleeperUrl = server.page("sleeper", "<title>Sleeper</title>");
  const { id } = await create(sleeperUrl);
  await until(async () => (await browser.inWorker(`chrome.tabs.get(${id})`)).status === "complete");
  const discarded = await browser.inWorker(`chrome.tabs.discard(${id})`);
  const onResume = "<script>document.onresume = () => fetch('/woke')</script>";
  const frozen = await browser.openTab(server.page("frozen", onResume), { background: true });
  await frozen.send("Page.setWebLifecycleState", { state: "frozen" });
  const hung = await browser.openTab(server.page("hung", ""), { background: true });
  await hung.evaluate("setTimeout(() => { navigator.sendBeacon('/hanging'); for (;;); })");
  await until(() => server.seen("hung", "/hanging").length);

  const { tabs } = await browser.json(["tabs"]);
  assert.equal(tabs.length, 30);
  assert.equal(tabs.find((tab) => tab.tabId === discarded.id).url, sleeperUrl);
  await browser.ok(["policy"]);
  const healthy = tabs.find((tab) => tab.url === server.url("crowd"));
  assert.match(await browser.ok(["text", "--tab", healthy.tabId]), /One of many/);
  assert.equal((await browser.inWorker(`chrome.tabs.get(${discarded.id})`)).discarded, true);
  assert.deepEqual(server.seen("frozen", "/woke"), []);
});

test("with a password manager's frame in the page, reading works and acting works or says why not", async (t) => {
  const extensions = [];
  const prepare = ({ home }) => {
    const folder = join(home.folder, "manager");
    const files = {
      "manifest.json": JSON.stringify({
        manifest_version: 3,
        name: "Password manager",
        version: "1",
        content_scripts: [{ matches: ["<all_urls>"], js: ["inject.js"] }],
        web_accessible_resources: [{ resources: ["menu.html"], matches: ["<all_urls>"] }],
      }),
      "inject.js": `const frame = document.createElement("iframe");
        frame.src = chrome.runtime.getURL("menu.html");
        frame.onload = () => fetch("/framed");
        document.body.append(frame);`,
      "menu.html": "<p>Saved logins</p>",
    };
    fs.mkdirSync(folder);
    Object.entries(files).forEach(([name, text]) => fs.writeFileSync(join(folder, name), text));
    extensions.push(folder);
  };
  const browser = await startBrowser({ t, prepare, extensions });
  const page = await browser.openTab(
    server.page("login", `<button onclick="this.append('ned')">Sig</button>`),
  );
  await until(() => server.seen("login", "/framed").length);

  const snapshot = await browser.ok(["snapshot"]);
  assert.match(snapshot, /button "Sig"/);
  assert.doesNotMatch(snapshot + (await browser.ok(["text"])), /Saved logins/);
  const { status, stderr } = await browser.reins(["click", "--selector", "button"]);
  assert.equal(await page.text(), status === 0 ? "Signed" : "Sig");
  if (status !== 0) assert.match(stderr, /another extension|password manager/i);
});

test("after two idle minutes the same host serves the same refs, and has used no CPU", async (t) => {
  const browser = await startBrowser({ t });
  await browser.openTab(server.page("idle", `<button onclick="this.append('ke')">Wo</button>`));
  const { ref } = (await browser.json(["snapshot"])).refs[0];
  const { hostPid } = browser;
  const proc = (file) => fs.readFileSync(`/proc/${hostPid}/${file}`, "utf8");
  const wakings = () => Number(proc("status").match(/^voluntary_ctxt_switches:\s+(\d+)/m)[1]);
  const before = wakings();
  // The time itself is under test: Chrome stops a worker that has been idle for 30 seconds.
  await sleep(120_000);
  assert.ok(wakings() - before <= 2, "only the last caller's leaving may wake the host");
  assert.match(await browser.ok(["click", "--ref", ref]), /Woke/);
  assert.equal(browser.hostPid, hostPid);
});
