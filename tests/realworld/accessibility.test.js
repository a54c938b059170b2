// Chromium's own accessibility tree is the oracle for roles and names.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { rustDocs, startBrowser, startServer } from "../support/index.js";
import { Visit } from "../support/visit.js";
import { miniWob, todoMvc } from "./packages.js";

const CONTROLS =
  `button link checkbox radio switch textbox searchbox combobox listbox slider spinbutton tab menuitem
  treeitem`.split(/\s+/);

const server = await startServer();
const [docs, todos, tasks] = Object.entries({ docs: rustDocs(), todos: todoMvc(), tasks: miniWob() }).map(
  ([site, folder]) => server.folder(site, folder),
);
const browser = await startBrowser();

const SITES = {
  "the standard library's docs": ["index.html", "vec/struct.Vec.html", "option/enum.Option.html"].map(
    (page) => `${docs}std/${page}`,
  ),
  "Rust's books": [
    "book/ch03-02-data-types.html",
    "reference/items/traits.html",
    "rustc/lints/levels.html",
  ].map((page) => docs + page),
  TodoMVC: ["react", "vue", "backbone"].map((name) => `${todos}examples/${name}/index.html`),
  MiniWoB: readdirSync(join(miniWob(), "miniwob"))
    .filter((name) => /^(click|login|form|book|search|use)-/.test(name))
    .map((name) => `${tasks}miniwob/${name}`),
};

/** The named controls of a page, as `role name`. */
async function controlsInTree({ page }) {
  const { nodes } = await page.send("Accessibility.getFullAXTree");
  return nodes.flatMap(({ ignored, role, name }) => {
    const ariaRole = role?.value === "DisclosureTriangle" ? "button" : role?.value;
    const words = name?.value.replace(/\s+/g, " ").trim();
    return !ignored && words && CONTROLS.includes(ariaRole) ? [`${ariaRole} ${words}`] : [];
  });
}

for (const [site, urls] of Object.entries(SITES)) {
  test(`roles and names agree for 98% of the named controls in ${site}`, async (t) => {
    let total = 0;
    const missed = [];
    for (const url of urls) {
      const tab = await Visit.open(t, browser, url);
      await tab.evaluate("globalThis.core?.startEpisodeReal()");
      await tab.ok("wait", "--idle");
      const expected = await controlsInTree(tab);
      const ours = (await tab.json("snapshot", "--all")).refs.map(({ role, name }) => `${role} ${name}`);
      total += expected.length;
      for (const control of expected) {
        if (ours.includes(control)) ours.splice(ours.indexOf(control), 1);
        else missed.push(control);
      }
      await tab.page.close();
    }
    t.diagnostic(`${total - missed.length} of ${total}`);
    assert.ok(
      total > 20 && missed.length <= total * 0.02,
      `${missed.length} of ${total} differ:\n${missed.join("\n")}`,
    );
  });
}
