import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startBrowser, startServer } from "../support/index.js";
import { visitor } from "../support/visit.js";

const server = await startServer();
const browser = await startBrowser();
const visit = visitor(browser, server);

const VALUES = "[...document.querySelectorAll('input')].map((input) => input.value)";

test("a refused fill changes no field, least of all the focused one", async (t) => {
  const tab = await visit(
    t,
    `<input id=first value=kept><input id=off disabled><input id=fixed readonly value=a>
    <p id=words>Words</p><input id=age type=number value=7><input id=code maxlength=3 value=abc>
    <input id=day type=date value=2020-01-02><input id=level type=range max=10 value=4><script>first.focus()</script>`,
  );
  const refusals = [
    ["not_enabled", "#off", "x"],
    ["not_editable", "#fixed", "x"],
    ["not_editable", "#words", "x"],
    ["invalid_value", "#age", "ten"],
    ["invalid_value", "#code", "abcd"],
    ["invalid_value", "#code", "a\nb"],
    ["invalid_value", "#day", "2 January"],
    ["invalid_value", "#level", "11"],
  ];
  for (const [code, selector, value] of refusals)
    await tab.fails(code, "fill", "--selector", selector, "--value", value);
  assert.deepEqual(await tab.evaluate(VALUES), ["kept", "", "a", "7", "abc", "2020-01-02", "4"]);
  assert.equal(await tab.evaluate("document.activeElement.id"), "first");
  await tab.ok("fill", "--selector", "#age", "--value", "10");
  assert.equal(await tab.evaluate("age.value"), "10");
});

test("fill sets every kind of field, and the app hears of it", async (t) => {
  const values = {
    text: "héllo 👋",
    date: "2025-03-04",
    time: "13:45",
    range: "70",
    color: "#ff8800",
    number: "-1.5",
  };
  const inputs = Object.keys(values).map((type) => `<input type=${type} id=${type}>`);
  const tab = await visit(
    t,
    `${inputs.join("")}<textarea id=long>old</textarea><div id=rich contenteditable>old <b>words</b></div>
    <script>
      const heard = { input: {}, change: {} };
      oninput = onchange = ({ type, target }) => (heard[type][target.id] = target.value ?? target.innerText);
    </script>`,
  );
  const fields = { ...values, long: "two\nlines" };
  for (const [id, value] of Object.entries({ ...fields, rich: "new" }))
    await tab.ok("fill", "--selector", `#${id}`, "--value", value);
  assert.deepEqual(await tab.evaluate("heard"), { input: { ...fields, rich: "new" }, change: fields });
  for (const id of ["text", "rich"]) await tab.ok("fill", "--selector", `#${id}`, "--value", "");
  assert.deepEqual(await tab.evaluate("[heard.input.text, heard.input.rich.trim()]"), ["", ""]);
});

test("fill says when the page reformats or refuses the value", async (t) => {
  const tab = await visit(
    t,
    `<input id=upper oninput="this.value = this.value.toUpperCase()">
    <input id=locked oninput="this.value = 'no'">`,
  );
  assert.match(await tab.ok("fill", "--selector", "#upper", "--value", "abc"), /ABC/);
  await tab.fails("no_effect", "fill", "--selector", "#locked", "--value", "abc");
});

test("type sends real keys after what is there, and select-all replaces it", async (t) => {
  const tab = await visit(
    t,
    `<label>Note <input id=note value=a></label><script>
    const keys = [];
    onkeydown = (event) => event.isTrusted && keys.push(event.key);
  </script>`,
  );
  await tab.ok("type", "--label", "Note", "--text", "bC", "--enter");
  assert.deepEqual(await tab.evaluate("[note.value, keys.filter((key) => key !== 'Shift')]"), [
    "abC",
    ["b", "C", "Enter"],
  ]);
  await tab.ok("press", "--key", "Control+a");
  await tab.ok("type", "--text", "new");
  assert.equal(await tab.evaluate("note.value"), "new");
});

test("type fails when its keys would be dropped, or were", async (t) => {
  const tab = await visit(
    t,
    `<input id=code maxlength=3 value=ab><input id=age type=number><input id=deaf onkeydown="return false">`,
  );
  await tab.fails("not_editable", "type", "--text", "nowhere");
  await tab.fails("invalid_value", "type", "--selector", "#code", "--text", "cd");
  await tab.fails("invalid_value", "type", "--selector", "#age", "--text", "ten");
  await tab.fails("no_effect", "type", "--selector", "#deaf", "--text", "x");
  await tab.ok("type", "--selector", "#code", "--text", "c");
  assert.deepEqual(await tab.evaluate(VALUES), ["abc", "", ""]);
});

test("Enter follows only text that arrived, once the app has taken it in", async (t) => {
  const tab = await visit(
    t,
    `<input id=deaf onkeypress="return event.key === 'Enter'">
    <input id=slow oninput="requestAnimationFrame(() => (draft = this.value))"><script>
      let draft = "";
      const sent = [];
      onkeydown = (event) => void (event.key === "Enter" && sent.push(draft));
    </script>`,
  );
  await tab.fails("no_effect", "type", "--selector", "#deaf", "--text", "lost", "--enter");
  await tab.ok("type", "--selector", "#slow", "--text", "kept", "--enter");
  assert.deepEqual(await tab.evaluate("sent"), ["kept"]);
});

test("type follows a row of one-character boxes", async (t) => {
  const box = `<input maxlength=1 oninput="this.nextElementSibling?.focus()">`;
  const tab = await visit(t, `<p>${box.repeat(3)}</p>`);
  await tab.ok("type", "--selector", "input:first-child", "--text", "123");
  assert.deepEqual(await tab.evaluate(VALUES), ["1", "2", "3"]);
});

test("an unknown key is an error", async (t) => {
  const tab = await visit(t, "<script>let keys = 0; onkeydown = () => keys++</script>");
  assert.match((await browser.error(["press", "--key", "Entre"])).message, /Entre/);
  await tab.ok("press", "--key", "Enter");
  assert.equal(await tab.evaluate("keys"), 1);
});

test("select takes a value or label, and lists the options when it cannot", async (t) => {
  const tab = await visit(
    t,
    `<select id=size onchange="window.heard = this.value">
      <option value=s>Small<option value=m>Medium<option value=l disabled>Large<option value=x>m</select>
    <select id=toppings multiple><option>Ham<option selected>Egg<option>Kale</select>`,
  );
  for (const value of ["Large", "Huge", "m"]) {
    const { message } = await tab.fails("invalid_value", "select", "--selector", "#size", "--value", value);
    assert.match(message, /Medium/);
  }
  assert.equal(await tab.evaluate("size.value"), "s");
  await tab.ok("select", "--selector", "#size", "--value", "Medium");
  await tab.ok("select", "--selector", "#toppings", "--value", "Ham", "--value", "Kale");
  assert.deepEqual(
    await tab.evaluate("[heard, ...[...toppings.selectedOptions].map((option) => option.value)]"),
    ["m", "Ham", "Kale"],
  );
});

test("upload gives the bytes to a hidden input, and refuses what cannot work", async (t) => {
  const tab = await visit(
    t,
    `<label>Attach <input id=one type=file hidden></label><input id=many type=file multiple><p>Words</p>`,
  );
  writeFileSync(join(browser.home.folder, "a.bin"), Buffer.from([0, 255, 128]));
  writeFileSync(join(browser.home.folder, "b.txt"), "b");
  assert.match(
    (await browser.error(["upload", "--selector", "#one", "--file", "missing.txt"])).message,
    /missing\.txt/,
  );
  await tab.fails("invalid_value", "upload", "--selector", "#one", "--file", "a.bin", "b.txt");
  await tab.fails("not_editable", "upload", "--selector", "p", "--file", "a.bin");
  await tab.ok("upload", "--ref", (await tab.line("button", "Attach")).ref, "--file", "a.bin");
  await tab.ok("upload", "--selector", "#many", "--file", "a.bin", "b.txt");
  assert.deepEqual(await tab.evaluate("one.files[0].bytes().then((bytes) => [...bytes])"), [0, 255, 128]);
  assert.deepEqual(await tab.evaluate("[...many.files].map((file) => file.name)"), ["a.bin", "b.txt"]);
});
