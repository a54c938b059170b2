// The main job, on a real site.

import assert from "node:assert/strict";
import { test } from "node:test";

import { rustDocs, startBrowser, startServer, until } from "../support/index.js";

test("an agent reads Rust's docs, is held to each tier, and is let back in from the popup", async (t) => {
  const server = await startServer({ t });
  const browser = await startBrowser({ t });
  const docs = server.folder("docs", rustDocs());
  const refOf = async (wanted, ...args) => (await browser.json(["snapshot", ...args])).refs.find(wanted).ref;

  const { tabId } = await browser.json(["open", `${docs}std/index.html`]);
  await browser.ok(["press", "--key", "s"]);
  await browser.ok(["wait", "--selector", "input.search-input"]);
  const searchBox = await refOf(({ role }) => role === "searchbox");
  await browser.ok(["type", "--ref", searchBox, "--text", "BinaryHeap"]);
  await browser.ok(["wait", "--text", "A priority queue implemented with a binary heap"]);
  const result = await refOf(({ role, name }) => role === "link" && /A priority queue/.test(name));
  assert.match((await browser.json(["click", "--ref", result])).url, /struct\.BinaryHeap\.html/);
  const read = () => browser.ok(["text", "--selector", "#main-content > .top-doc"]);
  assert.match(await read(), /This will be a max-heap/);

  const click = ["click", "--selector", "#toggle-all-docs", "--tab", tabId];
  await browser.ok(["policy", "readonly", "docs.localhost"]);
  assert.match(await read(), /This will be a max-heap/);
  assert.deepEqual(await browser.reins(click), {
    status: 3,
    stdout: "",
    stderr:
      "blocked by policy: docs.localhost is read-only — grant full access from the reins extension popup\n",
  });

  await browser.ok(["policy", "deny", "docs.localhost"]);
  const listed = (await browser.json(["tabs"])).tabs.find((tab) => tab.tabId === tabId);
  assert.deepEqual([listed.blocked, listed.url, listed.title], [true, "", ""]);
  assert.equal((await browser.error(["text", "--tab", tabId])).code, "policy_denied");

  await browser.inPopup(async (popup) => {
    const thisSite = { within: ["radiogroup", "This site"] };
    await popup.click("radio", "Full", thisSite);
    await until(async () => (await browser.json(["policy", "explain", docs])).tier === "full");
  });
  await browser.ok(click);

  await browser.ok(["policy", "default", "deny"]);
  await browser.restart();
  await browser.ok(["open", `${docs}std/collections/struct.BinaryHeap.html`]);
  await browser.ok(["click", "--selector", "#toggle-all-docs"]);
  assert.equal((await browser.error(["open", server.url("other")])).code, "policy_denied");
});
