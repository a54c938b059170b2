// Config files, variables and flags.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { startBrowser, startHome, startServer } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser();

function write(home, name, content) {
  const path = join(home.folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

test("the scopes of both files, the environment and flags all bind", async () => {
  const sites = (names) => [...names].map((name) => `${name}.localhost`);
  write(browser.home, "settings/reins/config.toml", `allow = ${JSON.stringify(sites("abcde"))}`);
  const project = write(browser.home, "work/.reins.toml", `allow = "*"\nreadonly = ["b.localhost"]`);
  const cwd = dirname(write(browser.home, "work/deep/er/file", ""));
  const env = { XDG_CONFIG_HOME: join(browser.home.folder, "settings"), REINS_DENY: "c.localhost, z.com" };
  const run = (how, ...words) => browser[how]([...words, "--allow", sites("abcef").join()], { cwd, env });

  const tiers = { a: "full", b: "read", c: "deny", d: "deny", f: "deny" };
  for (const [site, tier] of Object.entries(tiers)) {
    assert.equal((await run("json", "policy", "explain", server.url(site))).tier, tier, site);
  }
  await run("ok", "open", server.page("a", ""));
  const refusal = await run("error", "open", server.page("b", ""));
  assert.equal(refusal.status, 3);
  assert.ok(refusal.message.includes(project), refusal.message);
  assert.deepEqual(server.seen("b"), []);
});

test("scripts can be turned off from each source", async () => {
  const { tabId } = await browser.json(["open", server.page("a", "")]);
  const words = ["eval", "1", "--tab", tabId];
  const cwd = dirname(write(browser.home, "quiet/.reins.toml", "scripts = false"));
  await browser.ok(words, { env: { REINS_NO_SCRIPTS: "0" } });
  assert.equal((await browser.error(words, { cwd })).status, 3);
  assert.equal((await browser.error(words, { env: { REINS_NO_SCRIPTS: "1" } })).status, 3);
  assert.equal((await browser.error([...words, "--no-scripts"])).status, 3);
});

test("config shows each value and its source, but never the token", async (t) => {
  const home = startHome({ t });
  const user = write(home, ".config/reins/config.toml", `browser = "home"\ndeny = ["a.com"]`);
  assert.deepEqual((await home.json(["config"])).browser, { value: "home", from: user });
  write(home, ".reins.toml", `browser = "outer"`);
  const project = write(home, "work/.reins.toml", `browser = "work"\nscripts = false`);
  const cwd = dirname(project);
  assert.deepEqual((await home.json(["config"], { cwd })).browser, { value: "work", from: project });

  const env = { REINS_BROWSER: "env", REINS_READONLY: "*", REINS_TOKEN: "reins_secret" };
  assert.equal((await home.json(["config"], { cwd, env })).browser.from, "REINS_BROWSER");
  const words = ["config", "--browser", "flag", "--allow", "b.com"];
  const { browser, scopes, token } = await home.json(words, { cwd, env });
  assert.deepEqual([browser.value, token.from], ["flag", "REINS_TOKEN"]);
  assert.deepEqual(
    scopes.map(({ from }) => from),
    [user, project, "environment", "flags"],
  );
  const shown = await home.ok(words, { cwd, env });
  assert.ok(shown.includes(`deny a.com; scripts on  (from ${user})`), shown);
  assert.doesNotMatch(shown + token.value, /secret/);
});

test("a file means the same however it was saved", async (t) => {
  const home = startHome({ t });
  const scopeOf = async (content) => {
    write(home, ".reins.toml", content);
    return (await home.json(["config"])).scopes;
  };
  const clean = await scopeOf(`allow = ["*.a.com"]\ndeny = ["b.a.com"]\n`);
  const untidy = `\ufeffallow = [" *.A.com "]\r\ndeny = ["https://B.a.com./login"]\r\n`;
  assert.deepEqual(await scopeOf(untidy), clean);
  assert.deepEqual(await scopeOf(Buffer.from(untidy, "utf16le")), clean);
});

test("a fault in a file stops the command, and names its key and line", async (t) => {
  const home = startHome({ t });
  const faults = {
    'denny = ["a.com"]': /line 2, key denny: unknown field/,
    "allow = []": /line 2, key allow: .*empty/,
    'deny = "a.com"': /line 2, key deny: /,
    'deny = ["a.*.com"]': /line 2, key deny\[0\]: .*not a site pattern/,
    'scripts = "no"': /line 2, key scripts: /,
    'browser = ""': /line 2, key browser: .*empty/,
    "deny = [a.com]": /line 2: /,
  };
  for (const [line, expected] of Object.entries(faults)) {
    const path = write(home, ".reins.toml", `# limits\n${line}\n`);
    const { status, message } = await home.error(["tabs"]);
    assert.ok(status === 2 && message.startsWith(path), message);
    assert.match(message, expected);
  }
});

test("an empty or bad variable is an error, never an absent limit", async () => {
  const empty = ["SESSION", "TOKEN", "ALLOW", "DENY", "BROWSER", "SOCKET"].map((name) => [name, ""]);
  for (const [name, value] of [...empty, ["DENY", "a.com b.com"], ["NO_SCRIPTS", "please"]]) {
    const { status, message } = await browser.error(["tabs"], { env: { [`REINS_${name}`]: value } });
    assert.ok(status === 2 && message.startsWith(`REINS_${name}`), message);
  }
  write(browser.home, "empty.token", "\n");
  assert.equal((await browser.error(["tabs", "--token-file", "empty.token"])).status, 2);
  assert.equal((await browser.error(["tabs", "--session", ""])).status, 2);
});
