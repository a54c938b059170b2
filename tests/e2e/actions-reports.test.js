import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";
import { visitor } from "../support/visit.js";

const server = await startServer();
const browser = await startBrowser();
const visit = visitor(browser, server);

const clickButton = (tab, ...flags) => tab.json("click", "--selector", "button", ...flags);

server.route("app", "/slow", (_, response) => setTimeout(() => response.end("Done"), 150));
const UPDATES = {
  "at once": "show('Done')",
  "in a microtask": "Promise.resolve('Done').then(show)",
  "in the next task":
    "const { port1, port2 } = new MessageChannel(); port1.onmessage = () => show('Done'); port2.postMessage(0)",
  "in the next frame": "requestAnimationFrame(() => show('Done'))",
  "by a timer": "setTimeout(show, 30, 'Done')",
  "after a request": "fetch('/slow').then((response) => response.text()).then(show)",
};
for (const [when, script] of Object.entries(UPDATES)) {
  test(`a change made ${when} is in the reply`, async (t) => {
    const tab = await visit(
      t,
      `<button onclick="${script}">Go</button><p id=state>Idle</p>
      <script>const show = (text) => (state.textContent = text)</script>`,
    );
    const { added, removed } = await clickButton(tab);
    assert.match(added.join("\n"), /e\d+: text "Done"/);
    assert.match(removed.join("\n"), /text "Idle"/);
  });
}

test("--quiet acts and reports nothing", async (t) => {
  const tab = await visit(t, `<button onclick="this.textContent = 'Done'">Go</button>`);
  assert.equal((await clickButton(tab, "--quiet")).added, undefined);
  await tab.line("button", "Done");
});

test("on a large page the reply holds what changed, near or far, and nothing else", async (t) => {
  const rows = Array.from({ length: 3000 }, (_, row) => `<p>Row ${row}</p>`);
  rows[1500] = `<button onclick="this.before('Near'); document.body.lastElementChild.after('Far'); end.append(document.createElement('input')); scrollBy(0, 900)">Go</button>`;
  const tab = await visit(t, `${rows.join("")}<div id=end></div>`);
  const { added, removed = [] } = await clickButton(tab);
  assert.match(added.join("\n"), /Near[^]*textbox/);
  assert.doesNotMatch([...added, ...removed].join("\n"), /text "Row/);
});

test("a flood of new lines is capped", async (t) => {
  const tab = await visit(
    t,
    `<button onclick="list.innerHTML = '<p>Line'.repeat(5000)">Go</button><div id=list></div>`,
  );
  assert.ok((await tab.ok("click", "--selector", "button")).length < 4000);
});

test("a navigation is reported with its status and the start of the new page", async (t) => {
  const gone = server.route("app", "/gone", { status: 404, body: "<h1>No such thing</h1>" });
  const tab = await visit(
    t,
    `<a href="${gone}">Away</a><button onclick="history.pushState(0, '', '/pushed')">Push</button>`,
  );
  assert.equal((await clickButton(tab)).url, server.url("app", "/pushed"));
  const { url, status, snapshot } = await tab.json("click", "--selector", "a");
  assert.deepEqual([url, status], [gone, 404]);
  assert.match(snapshot, /heading "No such thing"/);
});

test("a submit that validation stops is reported, and goes through once the form is valid", async (t) => {
  const target = server.route("app", "/signed-up", "<p>Welcome</p>");
  const tab = await visit(
    t,
    `<form action="${target}"><label>Email <input name=email required></label><button>Join</button></form>`,
  );
  assert.match((await clickButton(tab)).errors.join(), /Email.*fill/i);
  const { url, errors } = await tab.json("type", "--label", "Email", "--text", "a", "--enter");
  assert.deepEqual([url, errors], [`${target}?email=a`, undefined]);
});

test("an error that the page throws is reported", async (t) => {
  const tab = await visit(t, `<button onclick="throw new Error('out of stock')">Go</button>`);
  assert.match((await clickButton(tab)).errors.join(), /out of stock/);
});

const DIALOGS = [
  ["alert", ["--accept"], "undefined"],
  ["confirm", ["--dismiss"], "false"],
  ["prompt", ["--accept", "--text", "Ada"], "Ada"],
];
for (const [type, answer, result] of DIALOGS) {
  test(`a click that opens ${type} returns with its text, and dialog answers it`, async (t) => {
    const tab = await visit(t, `<button onclick="window.result = String(${type}('Sure?'))">Go</button>`);
    assert.deepEqual((await clickButton(tab)).dialog, { type, message: "Sure?" });
    await tab.fails("dialog_open", "snapshot");
    await tab.ok("dialog", ...answer);
    assert.equal(await tab.evaluate("result"), result);
  });
}

test("a click that asks before leaving returns, and dialog decides", async (t) => {
  const next = server.page("app", "<p>Next</p>");
  const tab = await visit(
    t,
    `<a href="${next}">Away</a><script>onbeforeunload = (event) => event.preventDefault()</script>`,
  );
  for (const answer of ["--dismiss", "--accept"]) {
    assert.equal((await tab.json("click", "--selector", "a")).dialog.type, "beforeunload");
    await tab.ok("dialog", answer);
  }
  await tab.ok("wait", "--text", "Next");
});

test("a download gives its file, and a popup its tab", async (t) => {
  const file = server.route("app", "/report", {
    headers: { "content-disposition": "attachment; filename=report.csv" },
    body: "a,b",
  });
  const other = server.page("app", "<p>Other</p>");
  const tab = await visit(
    t,
    `<a id=file href="${file}">Report</a><a id=other href="${other}" target=_blank>Other</a>`,
  );
  for (const command of ["download", "click"]) {
    assert.equal(readFileSync((await tab.json(command, "--selector", "#file")).file, "utf8"), "a,b");
  }
  const { newTabs } = await tab.json("click", "--selector", "#other");
  await browser.ok(["wait", "--text", "Other", "--tab", newTabs[0]]);
  await browser.ok(["close", "--tab", newTabs[0]]);
});

test("a click that outlasts its timeout says that the outcome is unknown, and is not sent again", async (t) => {
  const held = {};
  server.route("app", "/held", (_, response) => (held.response = response));
  const tab = await visit(
    t,
    `<script>let clicks = 0</script>
    <button onclick="if (++clicks === 1) { const request = new XMLHttpRequest(); request.open('GET', '/held', false); request.send() }">Go</button>`,
  );
  await tab.lines();
  assert.match(
    (await tab.fails("timeout", "click", "--selector", "button", "--timeout", 2000)).message,
    /unknown/,
  );
  (await until(() => held.response)).end();
  await tab.lines();
  assert.equal(await tab.evaluate("clicks"), 1);
});

const ANIMATIONS = {
  "a fade": `<div id=panel>Panel</div><script>start = () => panel.animate({ opacity: [1, 0] }, 120)</script>`,
  "a backdrop's fade": `<div id=panel hidden style="position: fixed; inset: 0"></div>
    <script>start = () => (panel.hidden = false) || panel.animate({ opacity: [0, 1] }, 120)</script>`,
  "a slide in a shadow root": `<div id=panel>Panel</div><script>
    const root = panel.attachShadow({ mode: "open" });
    root.innerHTML = "<div><slot></slot></div>";
    start = () => root.firstChild.animate({ height: ["0px", "40px"] }, 120)</script>`,
};
for (const [animation, html] of Object.entries(ANIMATIONS)) {
  test(`a change made after ${animation} is in the reply`, async (t) => {
    const script = "start().onfinish = () => (panel.hidden = state.textContent = 'Done')";
    const tab = await visit(t, `<button onclick="${script}">Go</button><p id=state>Idle</p>${html}`);
    assert.match((await clickButton(tab)).added.join("\n"), /text "Done"/);
  });
}

test("a reply that could not wait for the end says so", async (t) => {
  const tab = await visit(
    t,
    `<button onclick="panel.animate({ opacity: [1, 0] }, 60000)">Go</button><p id=panel>Panel</p><p id=idle>Idle</p>`,
  );
  assert.equal((await tab.json("click", "--selector", "#idle")).notes, undefined);
  assert.match((await clickButton(tab)).notes.join(), /still changing/);
});

test("a page that only checks its fields has stopped no submit, unlike one that submits by script", async (t) => {
  const tab = await visit(
    t,
    `<form><label>Email <input required></label>
    <button type=button onclick="form.checkValidity()">Check</button>
    <button type=button onclick="form.requestSubmit()">Send</button></form>`,
  );
  const errorsOf = async (name) => (await tab.json("click", "--role", "button", "--name", name)).errors;
  assert.equal(await errorsOf("Check"), undefined);
  assert.match((await errorsOf("Send")).join(), /stopped the submit.*Email/);
});

test("a click that saves a popup, which then closes itself, has succeeded", async (t) => {
  const saved = server.route("app", "/saved", "<script>close()</script>");
  const popup = server.page("app", `<form action="${saved}"><button>Save</button></form>`);
  const tab = await visit(t, `<button onclick="window.open('${popup}')">Add</button>`);
  const [id] = (await clickButton(tab)).newTabs;
  assert.match((await browser.json(["click", "--selector", "button", "--tab", id])).did, /^clicked/);
  assert.equal(server.seen("app", "/saved").length, 1);
});

test("when a closing dialog uncovers many lines, the one that is new is still in the reply", async (t) => {
  const tab = await visit(
    t,
    `${"<p>Row".repeat(25)}<p id=state></p>
    <dialog id=ask><button onclick="ask.close(); state.textContent = 'Deleted'">Yes</button></dialog>
    <script>ask.showModal()</script>`,
  );
  assert.match((await clickButton(tab)).added.join("\n"), /text "Deleted"/);
});
