// Code editors take keys through an unseen field, whose value and caret are not the document's.

import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";
import { Visit } from "../support/visit.js";
import { npmPackage } from "./packages.js";

const server = await startServer();
const browser = await startBrowser();

const MONACO = `<script src="/min/vs/loader.js"></script><script>
  require.config({ paths: { vs: location.origin + "/min/vs" } });
  require(["vs/editor/editor.main"], () => (window.editor = monaco.editor.create(box, { value })));
</script>`;
const EDITORS = [
  ["monaco-editor", "0.52.2", MONACO],
  // This one has an EditContext in place of a field.
  ["monaco-editor", "0.54.0", MONACO],
  [
    "ace-builds",
    "1.45.2",
    `<script src="/src-min/ace.js"></script><script>editor = ace.edit(box, { value })</script>`,
  ],
  [
    "codemirror",
    "5.65.16",
    `<link rel=stylesheet href="/lib/codemirror.css"><script src="/lib/codemirror.js"></script>
    <script>editor = CodeMirror(box, { value })</script>`,
  ],
];

for (const [index, [name, version, setUp]] of EDITORS.entries()) {
  test(`${name} ${version} is typed into at its caret, and filled exactly`, async (t) => {
    const site = `editor${index}`;
    server.folder(site, npmPackage(name, version));
    const html = `<div id=box style="height: 300px"></div><script>const value = "one\\ntwo"</script>${setUp}`;
    const tab = await Visit.open(t, browser, server.page(site, html));
    const holds = (text) =>
      until(async () => assert.equal(await tab.evaluate("editor.getValue()"), text) ?? true);
    await holds("one\ntwo");
    const { ref, rest } = await until(() => tab.line("textbox"));
    assert.doesNotMatch(rest, /value=/);

    await tab.ok("type", "--ref", ref, "--text", "1 ");
    await holds("1 one\ntwo");
    const code = "if (a) {\n  b(\n}\nc";
    assert.match((await tab.json("fill", "--ref", ref, "--value", code)).did, /cannot be read back/);
    await holds(code);
    await tab.ok("fill", "--ref", ref, "--value", "");
    await holds("");
  });
}
