// The skill, and the examples in it and in the docs.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { BINARY, ROOT, startBrowser, startHome, startServer } from "../support/index.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const shellBlocks = (path) => [...read(path).matchAll(/^ *```sh\n(.*?)^ *```/gms)].map(([, block]) => block);

const server = await startServer();
server.route(
  "*",
  "/",
  `<!doctype html><title>Shop</title><main>
    <form><label>Search <input name=q></label></form>
    <button onclick="this.after('In the basket')">Add Blue socks</button>
    <a href=/checkout>Checkout</a>
  </main>`,
);
server.route(
  "shop",
  "/checkout",
  `<!doctype html><title>Checkout</title>
  <label>Email <input></label>
  <label>Country <select><option>Chile<option>Kenya</select></label>
  <label><input type=checkbox> Gift wrap</label>
  <button onclick="fetch('/api/order').then(() => this.after('Order placed'))">Place order</button>`,
);

test("skill prints the skill, and install puts it where agents look", async (t) => {
  const home = startHome({ t });
  const skill = await home.ok(["skill"]);
  assert.match(skill, /^---\nname: reins\ndescription: .+\n---\n/);
  await home.ok(["skill", "install"]);
  await home.ok(["skill", "install", "--dir", "mine"]);
  for (const folder of [".claude/skills", ".agents/skills", "mine"]) {
    assert.equal(readFileSync(join(home.folder, folder, "reins/SKILL.md"), "utf8"), skill);
  }
});

for (const path of ["skill/SKILL.md", "docs/commands.md", "docs/agents.md", "docs/mcp.md"]) {
  test(`the examples in ${path} run, and end as their comments say`, async (t) => {
    const browser = await startBrowser({ t });
    const script = shellBlocks(path)
      .join("")
      .replaceAll("localhost:3000", "app.example.com")
      .replaceAll(/\b(\w+)\.example\.com/g, `$1.localhost:${server.port}`)
      .replaceAll(/^(.*)# exit (\d)$/gm, "status=0; $1 || status=$$?; test $$status = $2");
    assert.match(script, /reins /);
    const env = { PATH: `${dirname(BINARY)}:${process.env.PATH}` };
    await browser.ok(["-exo", "pipefail", "-c", script], { binary: "bash", env });
  });
}

test("every other page's examples use commands and flags that exist", async (t) => {
  const home = startHome({ t });
  const pages = [".", "docs"].flatMap((folder) =>
    readdirSync(join(ROOT, folder)).map((name) => join(folder, name)),
  );
  const blocks = pages.filter((path) => path.endsWith(".md")).flatMap(shellBlocks);
  for (const [example] of blocks.join("").matchAll(/(?<=^ *reins )[^#|<>&;$`\\\n]+(?=[#|<>&;\n])/gm)) {
    await home.ok(["-fc", `'${BINARY}' ${example} --help`], { binary: "bash" });
  }
});
