import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { startBrowser, startServer } from "../support/index.js";
import { visitor } from "../support/visit.js";

const server = await startServer();
const browser = await startBrowser({ args: ["--force-device-scale-factor=2"] });
const visit = visitor(browser, server);

async function sizeOf(tab, ...flags) {
  const png = readFileSync((await tab.json("screenshot", ...flags)).file);
  return [png.readUInt32BE(16), png.readUInt32BE(20)];
}

test("on a high-density display a screenshot is in CSS pixels", async (t) => {
  const tab = await visit(
    t,
    `<style>html { scrollbar-width: none } body { margin: 0 }</style>
    <div style="height: 2000px"></div><div id=box style="width: 120px; height: 50px; background: red"></div>`,
  );
  const [ratio, width] = await tab.evaluate("[devicePixelRatio, innerWidth]");
  assert.equal(ratio, 2);
  assert.deepEqual(await sizeOf(tab), await tab.evaluate("[innerWidth, innerHeight]"));
  assert.deepEqual(await sizeOf(tab, "--full"), [width, 2050]);
  assert.deepEqual(await sizeOf(tab, "--selector", "#box"), [120, 50]);
  assert.equal(await tab.evaluate("scrollY"), 0);
});

test("--annotate draws refs on the picture, and lists them", async (t) => {
  const tab = await visit(t, "<button>Buy</button>");
  const [plain, marked] = [await tab.json("screenshot"), await tab.json("screenshot", "--annotate")];
  assert.ok(!readFileSync(plain.file).equals(readFileSync(marked.file)));
  assert.deepEqual(marked.legend, [`${(await tab.line("button")).ref}: button "Buy"`]);
});

test("pdf saves the page", async (t) => {
  const tab = await visit(t, "<h1>Invoice</h1>");
  assert.match(readFileSync((await tab.json("pdf")).file, "latin1"), /^%PDF-/);
});
