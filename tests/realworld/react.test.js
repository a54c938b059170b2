import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { startBrowser, startServer } from "../support/index.js";
import { visitor } from "../support/visit.js";
import { npmPackage } from "./packages.js";

const server = await startServer();
const browser = await startBrowser();
const visit = visitor(browser, server);
const scripts = ["react", "react-dom"].map((name) => {
  const site = server.folder(name, join(npmPackage(name, "18.3.1"), "umd"));
  return `<script src="${site}${name}.production.min.js"></script>`;
});

test("React's own state follows controlled fields, also when one is cleared", async (t) => {
  const tab = await visit(
    t,
    `${scripts.join("")}<div id=root></div><script>
    const { createElement: h, useState } = React;
    function Form() {
      const [state, setState] = useState({ text: "old", date: "", range: "1", checkbox: false, size: "S" });
      window.state = state;
      const bind = (id, key = "value") => ({ id, [key]: state[id], onChange: (event) => setState({ ...state, [id]: event.target[key] }) });
      return h("form", null,
        ...["text", "date", "range"].map((type) => h("input", { type, ...bind(type) })),
        h("input", { type: "checkbox", ...bind("checkbox", "checked") }),
        h("select", bind("size"), h("option", null, "S"), h("option", null, "M")),
        h("input", { id: "frozen", value: "fixed", onChange() {} }));
    }
    ReactDOM.createRoot(root).render(h(Form));
  </script>`,
  );
  for (const [id, value] of [
    ["text", ""],
    ["date", "2025-03-04"],
    ["range", "40"],
  ])
    await tab.ok("fill", "--selector", `#${id}`, "--value", value);
  await tab.ok("check", "--role", "checkbox");
  await tab.ok("select", "--role", "combobox", "--value", "M");
  assert.deepEqual(await tab.evaluate("state"), {
    text: "",
    date: "2025-03-04",
    range: "40",
    checkbox: true,
    size: "M",
  });
  await tab.fails("no_effect", "fill", "--selector", "#frozen", "--value", "other");
});
