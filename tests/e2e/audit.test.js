import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startBrowser, startHome, startServer, until } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser();
const folder = join(browser.home.path, "audit");

const entries = async (args, options) => (await browser.json(["audit", ...args], options)).entries;
const brief = ({ caller, command, host, tier, outcome }) => [caller, command, host, tier, outcome];
const commands = async (args, options) => (await entries(args, options)).map(({ command }) => command);

test("commands and policy changes are recorded, without what was typed, run or visited", async () => {
  await browser.ok(["open", server.route("shop", "/secret-path", "<title>secret-title</title><input>")]);
  await browser.ok(["fill", "--selector", "input", "--value", "secret-value"]);
  await browser.ok(["eval", "'secret-script'"]);
  await browser.ok(["policy", "deny", "shop.localhost"]);
  await browser.error(["text"]);
  await browser.error(["tabs"], { env: { REINS_TOKEN: "secret-token" } });
  await browser.grant("shop.localhost", "full");

  const all = await until(async () => {
    const all = await entries([]);
    return all.at(-1).caller === "(popup)" && all;
  });
  assert.deepEqual(all.slice(0, 3).map(brief), [
    ["default", "open", "shop.localhost", "full", "ok"],
    ["default", "fill", "shop.localhost", "full", "ok"],
    ["default", "eval", "shop.localhost", "full", "ok"],
  ]);
  assert.equal(all.length, 7);
  for (const change of [all[3], all[6]]) assert.match(JSON.stringify(change), /shop\.localhost/);
  assert.deepEqual((await entries(["--denied"])).map(brief), [
    ["default", "text", "shop.localhost", "deny", "policy_denied"],
    ["(unknown)", "tabs", null, null, "unauthorized"],
  ]);
  assert.doesNotMatch(browser.home.auditText(), /secret/);
  assert.match(
    await browser.ok(["audit", "--denied"]),
    /^[\d-]+ [\d:]+ +default +text +shop.localhost +deny/,
  );
  assert.equal(fs.statSync(join(folder, fs.readdirSync(folder)[0])).mode & 0o777, 0o600);
});

test("entries are picked by count, host, time and session", async () => {
  const since = Date.now();
  const { session } = await browser.json(["session", "new"]);
  await browser.ok(["open", server.page("a.news", ""), "--session", session]);
  await browser.ok(["session", "end", session]);
  await browser.ok(["whoami"]);

  assert.deepEqual(await commands(["--last", 2]), ["session end", "whoami"]);
  assert.deepEqual(await commands(["--last", 0]), []);
  assert.deepEqual(await commands(["--host", "*.NEWS.localhost"]), ["open"]);
  assert.deepEqual(await commands(["--host", "news.localhost"]), []);
  assert.deepEqual(await commands(["--since", since]), ["session new", "open", "session end", "whoami"]);
  assert.deepEqual(await commands(["--since", "2h", "--until", "1h"]), []);
  assert.ok((await commands(["--session", session])).includes("open"));
  assert.ok(!(await commands(["--session", session])).includes("whoami"));
  assert.equal((await browser.error(["audit", "--since", "soon"])).status, 2);
});

test("--follow prints each entry as it is added", async () => {
  const follower = browser.spawn(["audit", "--follow", "--last", 1, "--json"]);
  const printed = () =>
    follower.output.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).command);
  await until(() => printed().length === 1);
  await browser.ok(["tabs"]);
  await browser.ok(["requests"]);
  await until(() => printed().length === 3);
  follower.kill();
  assert.deepEqual(printed().slice(1), ["tabs", "requests"]);
});

test("a torn line is reported, and spoils no later entry", async () => {
  const today = join(folder, fs.readdirSync(folder).sort().at(-1));
  fs.appendFileSync(today, '{"version":1,"ti');
  await browser.ok(["whoami"]);
  const { stdout, stderr } = await browser.reins(["audit", "--last", 2]);
  assert.match(stdout, /requests.*\n.*whoami/);
  assert.equal(stderr, `warning: unreadable lines in ${today}: 1\n`);
});

test("while the log cannot be written callers are warned, and the gap is then recorded", async () => {
  fs.renameSync(folder, `${folder}-aside`);
  fs.writeFileSync(folder, "");
  for (const command of ["tabs", "whoami"]) {
    const { status, stderr } = await browser.reins([command]);
    assert.equal(status, 0);
    assert.match(stderr, /^warning: the audit log in .* cannot be written/);
  }
  assert.match((await browser.reins(["doctor"])).stdout, /FAIL +audit log/);
  fs.rmSync(folder);
  fs.renameSync(`${folder}-aside`, folder);

  assert.equal((await browser.reins(["tabs"])).stderr, "");
  const [gap, next] = await entries(["--last", 2]);
  assert.deepEqual([gap.command, next.command], ["gap", "tabs"]);
  assert.match(gap.detail, /entries lost: 2/);
  assert.deepEqual(await commands(["--denied", "--last", 1]), ["gap"]);
});

test("an agent sees only its own entries, and nothing once its token is revoked", async () => {
  const { token, adminToken } = await browser.json(["agent", "add", "scout"]);
  const [scout, admin] = [token, adminToken].map((REINS_TOKEN) => ({ env: { REINS_TOKEN } }));
  await browser.ok(["tabs"], scout);
  assert.deepEqual(await commands([], scout), ["gap", "tabs"]);
  assert.deepEqual(await commands(["--agent", "default"], scout), ["gap"]);
  assert.deepEqual(await commands(["--agent", "scout"], admin), ["gap", "tabs"]);
  assert.ok((await commands([], admin)).includes("agent add"));
  assert.equal((await browser.error(["audit"])).code, "unauthorized");
  assert.ok(!browser.home.auditText().includes(token));

  const follower = browser.spawn(["audit", "--follow"], scout);
  await until(() => follower.output.stdout);
  await browser.ok(["agent", "remove", "scout"], admin);
  assert.equal((await follower.done).status, 3);
});

test("with no browser the files are shown as text, but not to a token that cannot be checked", async (t) => {
  const home = startHome({ t });
  assert.deepEqual(await home.json(["audit"]), { entries: [] });
  const entry = { version: 1, time: 0, browser: "b", caller: "a\n\u001b[2J", command: "tabs", outcome: "ok" };
  fs.mkdirSync(join(home.path, "audit"), { recursive: true });
  fs.writeFileSync(join(home.path, "audit/2020-01-01.jsonl"), `${JSON.stringify(entry)}\n`);
  assert.match(await home.ok(["audit"]), /^.* a\\n\\u\{1b\}\[2J +tabs .*\n$/);
  assert.equal((await home.error(["audit"], { env: { REINS_TOKEN: "any" } })).status, 4);
});
