import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, startServer } from "../support/index.js";
import { parseLines, Visit, visitor } from "../support/visit.js";

const server = await startServer();
const browser = await startBrowser();
const visit = visitor(browser, server);

const ROWS = Array.from({ length: 5000 }, (_, row) => `Row ${row} | ${row * 7}`);
const TABLE = `<table>${ROWS.map((row) => `<tr><td>${row.replace(" | ", "<td>")}`).join("")}</table>`;

/** Every line that can be reached from the first snapshot by following what it says is left out. */
async function follow(tab) {
  const lines = new Map();
  const starts = new Set([undefined]);
  for (const start of starts) {
    const { content, next } = await tab.json("snapshot", ...(start ? ["--from", start] : []));
    assert.ok(content.length <= 16_000);
    const page = parseLines(content.split("\n"));
    const isNew = page.some(({ ref }) => !lines.has(ref));
    for (const line of page) {
      if (line.role === "more") starts.add(line.ref);
      else lines.set(line.ref, line);
    }
    if (next && isNew) starts.add(next);
  }
  return [...lines.values()];
}

test("a table of 5,000 rows is capped, says so, and can be continued or scoped", async (t) => {
  const tab = await visit(t, TABLE);
  assert.match(await tab.ok("snapshot"), /--from e\d+/);
  const rows = (await follow(tab)).filter(({ role }) => role === "row");
  assert.deepEqual(
    rows.map(({ name }) => name),
    ROWS,
  );
  assert.deepEqual(await tab.outline("--selector", "tr:nth-child(4001)"), [`row ${ROWS[4000]}`]);
  assert.equal((await tab.lines("--all")).length, ROWS.length + 1);
});

test("a capped snapshot starts from what is in view, and the rest can be reached", async (t) => {
  const links = Array.from(
    { length: 1500 },
    (_, link) => `<a href="/" style="display: block">Link ${link}</a>`,
  );
  const tab = await visit(
    t,
    `<nav style="position: fixed; right: 0; height: 100%; overflow: auto">${links.join("")}</nav>
    ${TABLE}<div style="position: fixed; top: 0; left: 300px"><button>Chat</button></div>`,
  );
  await tab.evaluate("document.querySelector('tr:nth-child(3001)').scrollIntoView()");
  const first = await tab.outline();
  for (const line of ["link Link 0", `row ${ROWS[3000]}`]) assert.ok(first.includes(line), line);
  for (const line of ["link Link 900", `row ${ROWS[2900]}`]) assert.ok(!first.includes(line), line);
  assert.ok(first.includes("button Chat"));
  const reached = new Set((await follow(tab)).map(({ name }) => name));
  assert.deepEqual(
    [...ROWS, "Link 1499"].filter((name) => !reached.has(name)),
    [],
  );
});

test("one huge run of text can be read to its end", async (t) => {
  const words = Array.from({ length: 8000 }, (_, word) => `word${word}`).join(" ");
  const tab = await Visit.open(t, browser, server.route("app", "/long.txt", words));
  assert.equal((await follow(tab)).map(({ name }) => name).join(" "), words);

  let text = "";
  for (let offset = 0; offset !== null;) {
    const part = await tab.json("text", "--offset", offset);
    assert.ok(part.text.length <= 16_000);
    text += part.text;
    offset = part.nextOffset;
  }
  assert.equal(text, words);
});

test("text is what is rendered, and Markdown keeps its structure", async (t) => {
  const tab = await visit(
    t,
    `<h2>Menu</h2><p>Try <a href="/soup">the <b>soup</b></a>.</p><p hidden>No</p>
    <ul><li>Salt<li>Leek</ul><pre>a\n  b</pre><table><tr><th>Dish<th>Price<tr><td>Soup<td>4</table>`,
  );
  assert.equal((await tab.json("text")).text, await tab.evaluate("document.body.innerText"));
  const { text } = await tab.json("text", "--markdown");
  const parts = [
    "## Menu",
    `[the **soup**](${server.url("app", "/soup")})`,
    "- Salt\n- Leek",
    "```\na\n  b\n```",
    "| Dish | Price |",
  ];
  for (const part of parts) assert.ok(text.includes(part), `${part} in ${text}`);
});

test("content that the browser has put off drawing is still read", async (t) => {
  const tab = await visit(
    t,
    `<div style="height: 9000px">Top</div><section style="content-visibility: auto"><p>Far below</p></section>`,
  );
  assert.match(await tab.ok("text"), /Far below/);
  await tab.line("text", "Far below");
});
