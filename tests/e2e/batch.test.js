import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, startServer } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser();
const form = server.page("shop", "<label>Note <input></label><button>Send</button>");
const noteValue = `eval 'document.querySelector("input").value'`;

/** The exit status, and each step's JSON. */
async function batch(lines, flags = []) {
  const { status, stdout } = await browser.reins(["batch", "--json", ...flags], { input: lines.join("\n") });
  return { status, steps: stdout.trim().split("\n").map(JSON.parse) };
}

test("steps are quoted as in a shell, and nothing is expanded", async () => {
  const input = [
    "\ufeff# a comment",
    `reins open ${form}`,
    "",
    `  fill --label Note --value 'a "b" '"$HOME #1"\\ c  # another`,
    noteValue,
  ].join("\r\n");
  const output = await browser.ok(["batch"], { input });
  assert.equal(JSON.parse(output.trim().split("\n").at(-1)), 'a "b" $HOME #1 c');
});

test("an id selector needs no quotes", async () => {
  const url = server.page("shop", `<input id="note">`);
  const { steps } = await batch([`open ${url}`, "fill --selector #note --value #fff # a colour", noteValue]);
  assert.equal(steps.at(-1).value, "#fff");
});

test("steps follow the tab that the batch opened, and a ref keeps its own", async () => {
  const first = await browser.json(["open", form]);
  const [, ref] = first.snapshot.match(/(e\d+): textbox/);
  const { status, steps } = await batch([
    `open --background ${form}`,
    "fill --label Note --value second",
    `fill --ref ${ref} --value first`,
    noteValue,
    `${noteValue} --tab ${first.tabId}`,
  ]);
  assert.equal(status, 0);
  assert.deepEqual(steps.slice(3), [{ value: "second" }, { value: "first" }]);
});

test("one bad line stops every line from running", async () => {
  const url = server.page("untouched", "");
  const bad = [
    "clik",
    "fill --value 'open",
    "eval -",
    "click --ref e1 --label Note",
    "batch",
    "uninstall",
    "tabs --help",
    "tabs --token-file other",
    "tabs --socket other",
    "tabs --browser other",
  ];
  for (const line of bad) {
    const { status, steps } = await batch([`open ${url}`, "", line]);
    assert.equal(status, 2, line);
    assert.match(steps[0].error.message, /^step 2 \(line 3\) is not valid/);
  }
  assert.deepEqual(server.seen("untouched"), []);
  assert.equal((await browser.error(["batch"])).code, "usage");
});

test("the first failure ends the batch, names its step and gives its status", async () => {
  const never = server.page("never", "");
  const input = `open ${form}\nclick --selector nav --timeout 500\nopen ${never}`;
  const { status, stdout, stderr } = await browser.reins(["batch"], { input });
  assert.equal(status, 1);
  assert.match(stdout, /button "Send"/);
  assert.match(stderr, /^step 2 failed, at click: .*\n$/);
  assert.deepEqual(server.seen("never"), []);
});

test("each step passes the gate on its own", async () => {
  const click = "click --selector button";
  const url = server.page("tightened", "<button>Send</button>");
  const { status, steps } = await batch([`open ${url}`, click, "policy readonly tightened.localhost", click]);
  assert.deepEqual([status, steps[3].error.code, steps[3].error.step], [3, "policy_denied", 4]);
});

test("the batch's limits bind every step, and a step can only narrow them", async () => {
  const other = server.page("other", "");
  assert.equal((await batch([`open ${other} --allow '*'`], ["--allow", "shop.localhost"])).status, 3);
  assert.equal((await batch([`open ${other} --deny other.localhost`])).status, 3);
  assert.equal((await batch([`open ${form} --deny other.localhost`, `open ${other}`])).status, 0);

  const { session: narrow } = await browser.json(["session", "new", "--allow", "shop.localhost"]);
  const { session: wide } = await browser.json(["session", "new"]);
  assert.equal((await batch([`open ${other}`], ["--session", narrow])).status, 3);
  assert.equal((await batch([`open ${other} --session ${wide}`], ["--session", narrow])).status, 2);
  assert.equal((await batch([`open ${other} --session ${wide}`])).status, 0);
});
