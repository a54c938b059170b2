// `policy apply`.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import Ajv from "ajv";

import { ROOT, startBrowser, startHome, startServer, until } from "../support/index.js";

const server = await startServer();
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const fitsSchema = new Ajv().compile(readJson(join(ROOT, "manifest/policy.schema.json")));

/** Writes a policy file, and returns the words that apply it. */
function applying(home, content) {
  mkdirSync(join(home.folder, "team"), { recursive: true });
  const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
  writeFileSync(join(home.folder, "team/policy.json"), text);
  return ["policy", "apply", "team/policy.json"];
}

test("the example fits the schema, and applies once", async (t) => {
  const browser = await startBrowser({ t });
  const example = join(ROOT, "manifest/policy.example.json");
  assert.ok(fitsSchema(readJson(example)), JSON.stringify(fitsSchema.errors));
  const apply = ["policy", "apply", example];
  const env = { TESTER_TOKEN: "a-token-for-the-tester" };

  assert.match(await browser.ok([...apply, "--dry-run"], { env }), /^would add agent tester/m);
  assert.deepEqual((await browser.json(["policy"])).layers, []);

  const { agents, adminToken } = await browser.json(apply, { env });
  const nameOf = async (REINS_TOKEN) => (await browser.json(["whoami"], { env: { REINS_TOKEN } })).name;
  assert.equal(await nameOf(env.TESTER_TOKEN), "tester");
  assert.equal(await nameOf(agents[1].token), "shopper");
  assert.equal(await browser.ok(apply, { env: { ...env, REINS_TOKEN: adminToken } }), "nothing to change\n");
  assert.equal((await browser.error(apply, { env: { ...env, REINS_TOKEN: agents[1].token } })).status, 3);
});

test("a file is all or nothing, only narrows, lasts, and is lifted only in the popup", async (t) => {
  const browser = await startBrowser({ t });
  const open = ["open", server.page("bank", "")];
  const agents = [{ name: "fine" }, { name: "not fine" }];
  await browser.error(applying(browser.home, { deny: ["bank.localhost"], agents }));
  await browser.ok(open);

  await browser.ok(applying(browser.home, `\ufeff{\r\n"deny": [" BANK.localhost. "]\r\n}\r\n`));
  const clean = await browser.json(applying(browser.home, { deny: ["bank.localhost"] }));
  assert.deepEqual(clean.changes, []);
  await browser.ok(applying(browser.home, { allow: ["bank.localhost"] }));
  await browser.grant("bank.localhost", "full");
  await browser.restart();
  const { status, layer, message } = await browser.error(open);
  assert.deepEqual([status, layer], [3, "file"]);
  assert.match(message, /remove the policy file in the reins extension popup/);

  await browser.inPopup(async (popup) => {
    await popup.click("button", "Remove policy file");
    await until(async () => (await browser.json(["policy"])).layers.length === 0);
  });
  await browser.ok(open);
});

test("a token file is found beside the policy file", async (t) => {
  const browser = await startBrowser({ t });
  const apply = applying(browser.home, { agents: [{ name: "near", token_file: "near.token" }] });
  assert.match((await browser.error(apply)).message, /agent "near": cannot read team\/near.token/);
  writeFileSync(join(browser.home.folder, "team/near.token"), "a-token-for-the-near-one\n");
  assert.match(await browser.ok(apply), /now needs a token.*\ntoken for default .*: reins_/);
  assert.equal((await browser.json(["whoami", "--token-file", "team/near.token"])).name, "near");
});

test("what the schema refuses, reins refuses by key and line", async (t) => {
  const home = startHome({ t });
  const faults = [
    [{ denny: ["a.com"] }, /line 2, key denny: unknown field/],
    [{ allow: [] }, /line 2, key allow: .*empty/],
    [{ allow: "a.com" }, /line 2, key allow: /],
    [{ deny: ["a.com", " "] }, /line 4, key deny\[1\]: .*not a site pattern/],
    [{ allow: [" "] }, /line 3, key allow\[0\]: .*not a site pattern/],
    [{ scripts: "no" }, /line 2, key scripts: /],
    [{ agents: [{ name: "a", admn: true }] }, /line 5, key agents\[0\]\.admn: unknown field/],
    [{ agents: [{ name: "a b" }] }, /line \d, key agents\[0\]\.name: "a b" is not an agent name/],
    [{ agents: [{}] }, /line 3, key agents\[0\]: missing field `name`/],
    [{ agents: [{ name: "a", token_env: "A", token_file: "a" }] }, /not both/],
    [[], /one JSON object/],
  ];
  for (const [content, expected] of faults) {
    assert.ok(!fitsSchema(content));
    const { status, message } = await home.error(applying(home, content));
    assert.equal(status, 2);
    assert.match(message, expected);
  }
  const complaint = async (content) => (await home.error(applying(home, content))).message;
  assert.match(await complaint(`{"deny": ["a.com"],\n"deny": []}`), /line 2.*duplicate field `deny`/);
  assert.match(await complaint(`{}\n{"deny": ["a.com"]}`), /line 2/);
  assert.match(await complaint({ agents: [{ name: "a", token_env: "UNSET" }] }), /"UNSET", which is not set/);
});
