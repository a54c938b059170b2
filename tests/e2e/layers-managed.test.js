// The administrator's layer, from a real Chromium policy file.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { scratchFolder } from "../support/cleanup.js";

// Chromium reads policies from /etc only. In a mount namespace of its own it finds a scratch folder
// there, so the machine's other browsers are left alone.
const etc = scratchFolder().path;
const wrapper = join(etc, "chromium");
const inNamespace = (command) => `mount --bind '${etc}' /etc/chromium && exec ${command}`;
const browserCommand = `'${process.env.REINS_CHROME ?? "chromium"}' --no-sandbox "$@"`;
writeFileSync(wrapper, `#!/usr/bin/env -S unshare -rm sh\n${inNamespace(browserCommand)}\n`, { mode: 0o755 });
process.env.REINS_CHROME = wrapper;
const { ROOT, startBrowser, startServer, until } = await import("../support/index.js");

const isolates = spawnSync("unshare", ["-rm", "sh", "-c", inNamespace("true")]).status === 0;
const skip = !isolates && "needs user namespaces and /etc/chromium";
const server = await startServer();

/** Starts a browser under the policy file that the docs show, with this scope in it. */
function startManaged(t, scope) {
  const docs = readFileSync(join(ROOT, "docs/agents.md"), "utf8");
  const policy = JSON.parse(docs.match(/```json\n(\{\n {2}"3rdparty".*?)```/s)[1]);
  const prepare = ({ extensionId }) => {
    policy["3rdparty"].extensions[extensionId].scope = scope;
    mkdirSync(join(etc, "policies/managed"), { recursive: true });
    writeFileSync(join(etc, "policies/managed/reins.json"), JSON.stringify(policy));
  };
  return startBrowser({ t, prepare });
}

test("a managed scope binds from the first command, and the popup cannot lift it", { skip }, async (t) => {
  const browser = await startManaged(t, JSON.stringify({ deny: ["bank.localhost"], scripts: false }));
  const open = ["open", server.page("bank", "")];
  const { status, layer, message } = await browser.error(open);
  assert.deepEqual([status, layer], [3, "managed"]);
  assert.match(message, /administrator/);

  await browser.grant("bank.localhost", "full");
  await browser.stopWorker();
  assert.equal((await browser.error(open)).layer, "managed");
  await browser.restart();
  assert.equal((await browser.error(open)).layer, "managed");

  await browser.ok(["open", server.page("shop", `<a href="${open[1]}">Bank</a>`)]);
  assert.equal((await browser.error(["eval", "1"])).status, 3);
  await browser.reins(["click", "--selector", "a"]);
  await until(() => browser.home.auditText().includes('"guard"'));
  assert.deepEqual(server.seen("bank"), []);
});

test("an invalid managed scope refuses every command, and says why", { skip }, async (t) => {
  const browser = await startManaged(t, JSON.stringify({ denny: ["bank.localhost"] }));
  for (const words of [["tabs"], ["open", server.page("news", "")]]) {
    const { status, message } = await browser.error(words);
    assert.equal(status, 3);
    assert.match(message, /managed.*denny/);
  }
  assert.match(await browser.ok(["status"]), /managed.*denny/);
  assert.deepEqual(server.seen("news"), []);
});
