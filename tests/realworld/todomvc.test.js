import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, startServer } from "../support/index.js";
import { parseLines } from "../support/visit.js";
import { todoMvc } from "./packages.js";

const folder = todoMvc();
const server = await startServer();
const browser = await startBrowser();

async function batch(...steps) {
  const output = await browser.ok(["batch"], { input: steps.join("\n") });
  return parseLines(output.split("\n").map((line) => line.replace(/^\+ /, "")));
}

for (const framework of ["react", "vue", "backbone", "angularjs"]) {
  test(`${framework}: two todos are added, one ticked and one renamed, in two calls`, async (t) => {
    const url = `${server.folder(framework, folder)}examples/${framework}/index.html`;
    const replies = await batch(
      `open ${url}`,
      "type --role textbox --text 'Buy milk' --enter",
      "type --text 'Walk dog' --enter",
    );
    const box = replies.findLast(({ role, rest }) => role === "checkbox" && rest.includes('"Buy milk"'));
    const label = replies.findLast(({ role, name }) => role === "text" && name === "Walk dog");
    await batch(
      `check --ref ${box.ref}`,
      `click --ref ${label.ref} --count 2`,
      "press --key Control+a",
      "type --text 'Walk cat' --enter",
    );

    const page = await browser.tab((await browser.json(["tabs"])).tabs.find(({ active }) => active).tabId);
    t.after(() => page.close());
    const todos = `[...document.querySelectorAll("#todo-list li")].map((todo) => [todo.innerText.trim(), todo.matches(".completed")])`;
    assert.deepEqual(await page.evaluate(todos), [
      ["Buy milk", true],
      ["Walk cat", false],
    ]);
  });
}
