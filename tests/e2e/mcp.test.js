// `reins mcp`, through the official TypeScript client.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT, startBrowser, startHome, startServer } from "../support/index.js";
import { connectMcp } from "../support/mcp.js";

const server = await startServer();
const browser = await startBrowser();
const form = server.page("shop", "<label>Note <input></label><input type=file><button>Send</button>");

async function connect(t, { home = browser.home, ...options } = {}) {
  const client = await connectMcp(home, options);
  t.after(() => client.close());
  return client;
}

const open = async (client) => Number((await client.ok("open", { url: form })).match(/^tab (\d+)/m)[1]);

test("the tools are those that the docs list, with hints from their tiers, in a small list", async (t) => {
  const { tools } = await (await connect(t)).listTools();
  const docs = readFileSync(join(ROOT, "docs/mcp.md"), "utf8");
  for (const [hint, word] of [
    [true, "Yes"],
    [false, "No"],
  ]) {
    const documented = docs.match(new RegExp(`^\\| (.*) \\| ${word} \\|$`, "m"))[1].match(/\w+/g);
    const offered = tools.filter((tool) => tool.annotations.readOnlyHint === hint);
    assert.deepEqual(offered.map((tool) => tool.name).sort(), documented.sort());
  }
  const properties = tools.flatMap((tool) => Object.values(tool.inputSchema.properties));
  assert.ok(properties.every((property) => typeof property.type === "string"));
  assert.ok(JSON.stringify(tools).length < 14_000);
});

test("an agent reads, acts and sees a picture", async (t) => {
  const client = await connect(t);
  const tab = await open(client);
  const [, ref] = (await client.ok("snapshot", { tab, interactive: true })).match(/(e\d+): textbox/);
  await client.ok("fill", { ref, value: "-", selector: null });
  assert.equal(await client.ok("eval", { tab, expression: "document.querySelector('input').value" }), '"-"');
  await client.ok("scroll", { tab, by: [0, 0] });
  assert.match(await client.ok("text", { tab, max_chars: 2 }), /^No\nnote: .*offset 2/);
  assert.match(await client.ok("policy"), /^default: full/);
  assert.match(await client.ok("policy_explain", { url: form }), /^shop.localhost: full/);

  const [image] = (await client.callTool({ name: "screenshot", arguments: { tab } })).content;
  assert.equal(image.mimeType, "image/png");
  assert.ok(Buffer.from(image.data, "base64").includes("IHDR"));
  await client.ok("close", { tab });
});

test("bad arguments are tool errors that name them", async (t) => {
  const client = await connect(t);
  assert.match(await client.refused("check", { reff: "e1" }), /no argument "reff"/);
  assert.match(await client.refused("fill", { ref: "e1" }), /value/);
  assert.match(await client.refused("resize", { width: "wide", height: 1 }), /width/);
  assert.match(await client.refused("text", { tab: "first" }), /^tab: /);
  for (const key of ["session", "token", "allow"]) await client.refused("tabs", { [key]: "x" });
  await assert.rejects(client.callTool({ name: "agent" }), /no tool is named/);
});

test("the server's scope and session bind every tool, and no batch reaches past the tools", async (t) => {
  const { session } = await browser.json(["session", "new", "--no-scripts"]);
  const client = await connect(t, { flags: ["--allow", "shop.localhost"], env: { REINS_SESSION: session } });
  const other = server.page("other", "");
  await client.ok("batch", { commands: `open ${form}\nfill --label Note --value 'a b'` });
  assert.match(await client.refused("open", { url: other }), /^blocked by policy: other.localhost/);
  assert.match(await client.refused("eval", { expression: "1" }), /^blocked by policy/);
  const partial = await client.refused("batch", { commands: `text\nopen ${other} --allow '*'` });
  assert.match(partial, /^Note[^]*\nstep 2 failed/);
  for (const commands of ["agent add friend", "policy apply x.json", "session end", "kill"]) {
    assert.match(await client.refused("batch", { commands }), /not offered over MCP/);
  }
  assert.deepEqual(server.seen("other"), []);
});

test("files are used only under --files, and nowhere without it", async (t) => {
  const at = (name) => join(browser.home.folder, name);
  mkdirSync(at("files"));
  writeFileSync(at("files/note.txt"), "note");
  writeFileSync(at("secret.txt"), "secret");
  symlinkSync("../secret.txt", at("files/link.txt"));
  symlinkSync(at("new.png"), at("files/dangling.png"));
  symlinkSync("..", at("files/up"));

  const client = await connect(t, { flags: ["--files", "files"] });
  const tab = await open(client);
  const upload = (file) => ["upload", { tab, selector: "[type=file]", file: [file] }];
  for (const file of ["note.txt", at("files/note.txt")]) await client.ok(...upload(file));
  assert.equal(await client.ok("screenshot", { tab, out: "a.png" }), at("files/a.png"));
  assert.ok((await client.ok("pdf", { tab })).startsWith(at("files/")));

  const outside = ["../secret.txt", at("secret.txt"), at("files") + "/../secret.txt", "link.txt"];
  for (const path of [...outside, "up/secret.txt", "dangling.png"]) {
    assert.match(await client.refused(...upload(path)), /outside/);
    assert.match(await client.refused("screenshot", { tab, out: path }), /outside/);
    const commands = `screenshot --out '${path}'`;
    assert.match(await client.refused("batch", { tab, commands }), /outside/);
  }
  assert.equal(readFileSync(at("secret.txt"), "utf8"), "secret");

  const fileless = await connect(t);
  for (const call of [upload("secret.txt"), ["pdf", { tab }], ["screenshot", { tab, out: "new.png" }]]) {
    assert.match(await fileless.refused(...call), /--files DIR/);
  }
  assert.ok(!existsSync(at("new.png")));
});

test("a long wait holds up no other call, and a restarted host is found again", async (t) => {
  const client = await connect(t);
  const tab = await open(client);
  const waiting = client.ok("wait", { tab, text: "Arrived" });
  await client.ok("eval", { tab, expression: "document.body.append('Arrived')" });
  await waiting;
  await browser.killHost();
  assert.match(await client.ok("text", { tab }), /Arrived/);
});

test("the server starts with no browser, and ends with its input", async (t) => {
  const home = startHome({ t });
  assert.match(await (await connect(t, { home })).refused("tabs"), /no browser is connected/);
  assert.equal(await home.ok(["mcp"]), "");
});

test("the server is the agent whose token it has", async (t) => {
  const { token } = await browser.json(["agent", "add", "reader"]);
  assert.match(await (await connect(t, { env: { REINS_TOKEN: token } })).ok("whoami"), /^reader /);
  assert.match(await (await connect(t)).refused("tabs"), /token is needed/);
});
