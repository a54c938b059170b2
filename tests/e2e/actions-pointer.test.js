import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, startServer } from "../support/index.js";
import { visitor } from "../support/visit.js";

const server = await startServer();
const browser = await startBrowser();
const visit = visitor(browser, server);

/** Records the id of whatever each real click lands on. */
const RECORDER = `<script>
  const clicks = [];
  addEventListener("click", (event) => event.isTrusted && clicks.push(event.composedPath()[0].id));
</script>`;

test("a target far down the page, in a scrolling box or under a sticky bar is scrolled to and hit", async (t) => {
  const tab = await visit(
    t,
    `${RECORDER}<style>html { scroll-behavior: smooth }</style>
    <div style="position: fixed; inset: 0 0 40%; background: white"></div>
    <div style="height: 3000px"></div><button id=far>Far</button>
    <div style="height: 60px; overflow: auto"><div style="height: 900px"></div><button id=boxed>Boxed</button></div>`,
  );
  await tab.ok("click", "--selector", "#far");
  await tab.ok("click", "--selector", "#boxed");
  assert.deepEqual(await tab.evaluate("clicks"), ["far", "boxed"]);
});

test("a covered target is an error that names the cover, and is clicked once that has gone", async (t) => {
  const tab = await visit(
    t,
    `${RECORDER}<button id=buy>Buy</button>
    <div style="position: fixed; inset: 0 0 80%; background: white">We use cookies
      <button id=accept onclick="this.parentNode.remove()">Accept</button></div>`,
  );
  const error = await tab.fails("covered", "click", "--selector", "#buy");
  assert.match(error.message, /We use cookies/);
  assert.deepEqual(await tab.evaluate("clicks"), []);
  await tab.ok("click", "--ref", error.elements.join().match(/(e\d+): button "Accept"/)[1]);
  await tab.ok("click", "--selector", "#buy");
  assert.deepEqual(await tab.evaluate("clicks"), ["accept", "buy"]);
});

test("a modal stops clicks and keys to the page behind it", async (t) => {
  const tab = await visit(
    t,
    `<input id=note><button id=buy>Buy</button>
    <dialog id=terms aria-label=Terms><button onclick="terms.close()">Agree</button></dialog>
    <script>terms.showModal()</script>`,
  );
  assert.match((await tab.fails("covered", "click", "--selector", "#buy")).message, /dialog "Terms"/);
  await tab.fails("covered", "fill", "--selector", "#note", "--value", "x");
  await tab.ok("click", "--role", "button", "--name", "Agree");
  await tab.ok("fill", "--selector", "#note", "--value", "x");
});

test("a cover that appears as the pointer arrives does not get the click", async (t) => {
  const tab = await visit(
    t,
    `${RECORDER}<button id=buy onpointerover="trap.hidden = false">Buy</button>
    <div id=trap hidden style="position: fixed; inset: 0 0 50%">Subscribe</div>`,
  );
  await tab.fails("covered", "click", "--selector", "#buy");
  assert.deepEqual(await tab.evaluate("clicks"), []);
});

test("a page that keeps every mouse event to itself is clicked once", async (t) => {
  const tab = await visit(
    t,
    `${RECORDER}<button id=go>Go</button><script>
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        addEventListener(type, (event) => {
          event.stopImmediatePropagation();
          if (type === "click") clicks.push(event.target.id);
        }, true);
      }
    </script>`,
  );
  await tab.ok("click", "--selector", "#go");
  assert.deepEqual(await tab.evaluate("clicks"), ["go"]);
});

test("a click on a card avoids the button in its middle", async (t) => {
  const tab = await visit(
    t,
    `${RECORDER}
    <div id=card style="cursor: pointer; display: grid; place-items: center; width: 300px; height: 100px">
      <button id=remove>Delete</button></div>`,
  );
  await tab.ok("click", "--selector", "#card");
  assert.deepEqual(await tab.evaluate("clicks"), ["card"]);
});

test("an action waits for its target to arrive, stop moving and become enabled", async (t) => {
  const tab = await visit(
    t,
    `${RECORDER}<style>@keyframes slide { to { translate: 400px } }</style>
    <script>
      function arrive() {
        const late = Object.assign(document.createElement("button"), { id: "late", disabled: true });
        late.style.animation = "slide 0.2s forwards";
        setTimeout(() => document.body.append(late), 100);
        setTimeout(() => (late.disabled = false), 200);
      }
    </script><p>Soon</p>`,
  );
  await tab.evaluate("arrive()");
  await tab.ok("click", "--selector", "#late");
  assert.deepEqual(await tab.evaluate("clicks"), ["late"]);
});

test("a disabled, hidden or clipped target is an error", async (t) => {
  const tab = await visit(
    t,
    `${RECORDER}<button id=off disabled>Off</button><button id=gone hidden>Gone</button>
    <div style="height: 0; overflow: hidden"><button id=folded>Folded</button></div><p>After</p>`,
  );
  await tab.fails("not_enabled", "click", "--selector", "#off");
  await tab.fails("not_visible", "click", "--selector", "#gone");
  await tab.fails("not_visible", "click", "--selector", "#folded");
  assert.deepEqual(await tab.evaluate("clicks"), []);
});

test("an ambiguous, invalid or unmatched target is an error with what to try instead", async (t) => {
  const tab = await visit(
    t,
    `${RECORDER}<ul><li>Milk <button id=milk>Remove</button><li>Eggs <button id=eggs>Remove</button></ul>`,
  );
  const { elements } = await tab.fails("ambiguous_target", "click", "--selector", "button");
  assert.equal(elements.length, 2);
  await tab.fails("invalid_selector", "click", "--selector", "button[");
  const missing = await tab.fails("not_found", "click", "--role", "button", "--name", "Remvoe");
  assert.match(missing.elements[0], /button "Remove"/);
  await tab.ok("click", "--ref", elements.find((line) => line.includes("Eggs")).match(/e\d+/)[0]);
  assert.deepEqual(await tab.evaluate("clicks"), ["eggs"]);
});

test("a ref is the same element or stale, never another", async (t) => {
  const tab = await visit(t, `${RECORDER}<button id=first>Go</button>`);
  const { ref } = await tab.line("button", "Go");
  await tab.evaluate(`first.insertAdjacentHTML("beforebegin", "<button id=other>Go</button>")`);
  await tab.ok("click", "--ref", ref);
  await tab.evaluate("first.replaceWith(first.cloneNode(true))");
  await tab.fails("stale_ref", "click", "--ref", ref);
  await tab.ok("nav", "reload");
  await tab.lines();
  await tab.fails("stale_ref", "click", "--ref", ref);
  assert.deepEqual(await tab.evaluate("clicks"), []);
});

test("a whole name wins over a part of another", async (t) => {
  const tab = await visit(t, `${RECORDER}<button id=draft>Save draft</button><button id=save>Save</button>`);
  await tab.ok("click", "--role", "button", "--name", "save");
  await tab.ok("click", "--role", "button", "--name", "draft");
  assert.deepEqual(await tab.evaluate("clicks"), ["save", "draft"]);
});

test("double clicks, other buttons and positions are real input", async (t) => {
  const tab = await visit(
    t,
    `<p style="margin: 0">Rename me</p><script>
    const seen = [];
    for (const type of ["dblclick", "contextmenu"]) {
      addEventListener(type, (event) => (event.preventDefault(), seen.push([type, event.isTrusted])));
    }
    onclick = (event) => (window.at = [event.clientX, event.clientY]);
  </script>`,
  );
  await tab.ok("click", "--ref", (await tab.line("text", "Rename me")).ref, "--count", 2);
  await tab.ok("click", "--selector", "p", "--button", "right");
  await tab.ok("click", "--at", "120,200");
  assert.deepEqual(await tab.evaluate("seen"), [
    ["dblclick", true],
    ["contextmenu", true],
  ]);
  assert.deepEqual(await tab.evaluate("at"), [120, 200]);
});

test("hover reveals a control, which can then be clicked", async (t) => {
  const tab = await visit(
    t,
    `${RECORDER}<style>li:not(:hover) button { display: none }</style>
    <ul style="margin-top: 100px"><li>Milk <button id=remove>Remove</button></ul>`,
  );
  const { added } = await tab.json("hover", "--selector", "li");
  await tab.ok("click", "--ref", added.join().match(/(e\d+): button "Remove"/)[1]);
  assert.deepEqual(await tab.evaluate("clicks"), ["remove"]);
});

test("check and uncheck reach the asked state, also through a styled label", async (t) => {
  const tab = await visit(
    t,
    `<label><input id=plain type=checkbox> Plain</label>
    <input id=styled type=checkbox hidden><label for=styled>Styled</label>
    <div id=wifi role=switch aria-checked=false onclick="this.ariaChecked = this.ariaChecked !== 'true'">Wi-Fi</div>`,
  );
  const states = "[plain.checked, styled.checked, wifi.ariaChecked]";
  for (const label of ["Plain", "Plain", "Styled"]) await tab.ok("check", "--label", label);
  await tab.ok("check", "--role", "switch");
  assert.deepEqual(await tab.evaluate(states), [true, true, "true"]);
  for (const name of ["Plain", "Styled"])
    await tab.ok("uncheck", "--ref", (await tab.line("checkbox", name)).ref);
  assert.deepEqual(await tab.evaluate(states), [false, false, "true"]);
});

test("check fails on what cannot toggle, or does not", async (t) => {
  const tab = await visit(
    t,
    `${RECORDER}<button id=go>Go</button><input id=one type=radio checked>
    <input id=stuck type=checkbox onclick="return false">`,
  );
  await tab.fails("not_editable", "check", "--selector", "#go");
  await tab.fails("invalid_value", "uncheck", "--selector", "#one");
  assert.deepEqual(await tab.evaluate("clicks"), []);
  await tab.fails("no_effect", "check", "--selector", "#stuck");
});

test("drag works with the browser's drag and drop, and with mouse handlers", async (t) => {
  const tab = await visit(
    t,
    `
    <div id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
    <div id=bin style="height: 80px" ondragover="return false" ondrop="this.textContent = event.dataTransfer.getData('text')">Bin</div>
    <div id=knob style="cursor: grab; width: 40px; user-select: none" onmousedown="window.from = event.clientX">Knob</div>
    <script>onmouseup = (event) => (window.moved = event.clientX - window.from)</script>`,
  );
  await tab.ok("drag", "--ref", (await tab.line("draggable", "Card")).ref, "--to-selector", "#bin");
  assert.equal(await tab.evaluate("bin.textContent"), "card");
  await tab.ok("drag", "--selector", "#knob", "--by", "90,0");
  assert.equal(await tab.evaluate("moved"), 90);
});

test("scroll moves the page, or the box that stands for it, and says where it ended", async (t) => {
  const page = await visit(t, `<div style="height: 4000px"></div><p>End</p>`);
  await page.ok("scroll", "--by", "0,300");
  assert.equal(await page.evaluate("scrollY"), 300);
  assert.match(await page.ok("scroll", "--to", "bottom"), /at the bottom/);
  const app = await visit(
    t,
    `<main style="position: fixed; inset: 0; overflow: auto"><div style="height: 4000px">Top</div></main>`,
  );
  await app.ok("scroll", "--by", "0,250");
  assert.equal(await app.evaluate("document.querySelector('main').scrollTop"), 250);
});

test("input and screenshots work in a background tab, which stays there", async (t) => {
  const front = await visit(t, "<p>Mine</p>");
  const tab = await visit(t, `${RECORDER}<input id=note><button id=go>Go</button>`, ["--background"]);
  await tab.ok("type", "--selector", "#note", "--text", "hello");
  await tab.ok("click", "--selector", "#go");
  await tab.ok("screenshot");
  assert.deepEqual(await tab.evaluate("[note.value, clicks]"), ["hello", ["go"]]);
  assert.equal((await browser.json(["tabs"])).tabs.find(({ active }) => active).tabId, front.tabId);
});
