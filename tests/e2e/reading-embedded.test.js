import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, startServer } from "../support/index.js";
import { visitor } from "../support/visit.js";

const server = await startServer();
const browser = await startBrowser();
const visit = visitor(browser, server);

const WIDGET = `<p>Inner words</p><input id=note aria-label=Note><button id=go onclick="this.textContent = 'Got ' + this.previousSibling.value">Go</button>`;
const shadow = (mode, html) => `<div><template shadowrootmode=${mode}>${html}</template></div>`;
const frame = (site, html, style = "") =>
  `<iframe style="${style}" src="${server.page(site, html)}"></iframe>`;

const PLACES = {
  "an open shadow root": shadow("open", WIDGET),
  "a closed shadow root": shadow("closed", shadow("closed", WIDGET)),
  "a slot of a closed root": `<x-card><template shadowrootmode=closed><section><slot></slot></section></template>${WIDGET}</x-card>`,
  "a frame of the same site": frame("app", WIDGET),
  "a cross-site frame": frame("widget", WIDGET),
  "a scaled frame far down the page": `<div style="height: 3000px"></div>${frame("widget", WIDGET, "scale: 0.7; border: 9px solid; padding: 12px")}`,
  "a frame in a frame": frame("middle", frame("widget", WIDGET), "width: 500px; height: 300px"),
  "a frame in a closed shadow root": shadow("closed", frame("widget", WIDGET)),
};
for (const [place, html] of Object.entries(PLACES)) {
  test(`what is in ${place} can be read, found and used`, async (t) => {
    const tab = await visit(t, `<p>Before</p>${html}<p>After</p>`);
    await tab.ok("wait", "--selector", "#go");
    const outline = (await tab.outline()).filter((line) => !line.startsWith("iframe"));
    assert.deepEqual(outline, ["text Before", "text Inner words", "textbox Note", "button Go", "text After"]);
    for (const flags of [[], ["--markdown"]])
      assert.match(await tab.ok("text", ...flags), /Before\s+Inner words\s+Go\s+After/);
    await tab.ok("fill", "--label", "Note", "--value", "a");
    await tab.ok("type", "--text", "b");
    assert.match(await tab.ok("click", "--selector", "#go"), /button "Got ab"/);
    await tab.ok("wait", "--text", "Got ab");
  });
}

test("wait ends when its condition comes true, and fails when it does not", async (t) => {
  const tab = await visit(t, `<p id=spinner>Loading</p><p id=result hidden>Ready</p><div id=host></div>`);
  const conditions = [
    ["--selector", "#result"],
    ["--selector", "#spinner", "--state", "hidden"],
    ["--selector", "#late", "--state", "present"],
    ["--text", "ready"],
    ["--url", "/done"],
  ];
  for (const condition of conditions) await tab.fails("timeout", "wait", ...condition, "--timeout", 300);
  const waits = conditions.map((condition) => tab.ok("wait", ...condition));
  await tab.evaluate(`spinner.remove(); result.hidden = false; history.pushState(0, "", "/done");
    host.attachShadow({ mode: "closed" }).innerHTML = "<i id=late></i>"`);
  await Promise.all(waits);
});

test("wait --idle outlasts a request", async (t) => {
  server.route("app", "/later", (_, response) => setTimeout(() => response.end(), 900));
  const tab = await visit(
    t,
    `<button onclick="fetch('/later').then(() => (window.loaded = true))">Go</button>`,
  );
  await tab.ok("click", "--selector", "button", "--quiet");
  await tab.ok("wait", "--idle");
  assert.equal(await tab.evaluate("window.loaded"), true);
});
