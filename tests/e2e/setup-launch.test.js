import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { CHROME, QUIET_FLAGS } from "../support/chromium.js";
import { atExit } from "../support/cleanup.js";
import { BINARY, Home, startServer } from "../support/index.js";

const server = await startServer();
const LAUNCH = ["launch", "--headless", "--", ...QUIET_FLAGS];

/** A home whose launched browsers are ended before it is removed. */
function launchingHome(t, folder = "") {
  const home = new Home();
  home.path = join(home.path, folder);
  home.desktopEnv.REINS_CHROME = CHROME;
  const stop = atExit(() => spawnSync(BINARY, ["launch", "--stop"], { env: { REINS_HOME: home.path } }));
  t.after(() => {
    stop();
    home.close();
  });
  return home;
}

function program(home, script) {
  const path = join(home.folder, "browser");
  fs.writeFileSync(path, `#!/bin/bash\n${script}\n`, { mode: 0o755 });
  return { env: { REINS_CHROME: path } };
}

test("launch returns once commands work, in a home too long for a socket address", async (t) => {
  const home = launchingHome(t, `it's a "long" $path ${"x".repeat(100)}`);
  const first = await home.reins(LAUNCH);
  assert.equal(first.status, 0, first.stderr);
  assert.equal(/--no-sandbox/.test(first.stderr), process.getuid() === 0);
  await home.ok(["open", server.page("shop", "<h1>Open all hours</h1>")]);
  assert.match(await home.ok(["text"]), /Open all hours/);
  await home.ok(["policy", "readonly", "shop.localhost"]);

  const { pid, browserId } = await home.json(LAUNCH);
  assert.match(first.stdout, new RegExp(`${browserId} is ready \\(process ${pid},`));
  assert.deepEqual(
    (await home.json(["launch", "--stop"])).stopped.map((b) => b.pid),
    [pid],
  );
  assert.equal((await home.error(["tabs"])).status, 4);

  assert.equal((await home.json(LAUNCH)).browserId, browserId);
  assert.equal((await home.json(["policy", "explain", "shop.localhost"])).tier, "read");
});

test("a browser that ignores --load-extension, as Google's does, gets the extension too", async (t) => {
  const home = launchingHome(t);
  const branded = program(
    home,
    `[ "$1" = --version ] && exec echo "Google Chrome 150.0.0.0"
     exec ${CHROME} "\${@/--load-extension=/--ignored=}"`,
  );
  for (const run of ["first", "second"]) {
    await home.ok(LAUNCH, branded);
    await home.ok(["open", server.page("shop", `<h1>The ${run} run</h1>`)]);
    assert.match(await home.ok(["text"]), new RegExp(run));
    await home.ok(["launch", "--stop"]);
  }
});

test("a browser that is missing, ends or never answers is reported, and not left running", async (t) => {
  const home = launchingHome(t);
  const missing = await home.error(LAUNCH, { env: { REINS_CHROME: "/no/such" } });
  assert.match(missing.message, /\/no\/such is not a program — correct REINS_CHROME/);
  const ended = await home.error(["launch"], program(home, "echo 'no display' >&2; exit 1"));
  assert.match(ended.message, /ended at once .* no display — pass --headless/);
  const mute = program(home, `[ "$1" = --version ] || { echo $$ >pid; while :; do sleep 0.1; done; }`);
  assert.match((await home.error(["launch", "--timeout", 1500], mute)).message, /did not answer/);
  assert.throws(() => process.kill(Number(fs.readFileSync(join(home.folder, "pid"))), 0), /ESRCH/);
});

test("--stop spares a program that has the process id of a launched browser", async (t) => {
  const home = launchingHome(t);
  const bystander = spawn("cat");
  t.after(() => bystander.kill());
  fs.mkdirSync(home.path, { recursive: true });
  const launched = [{ pid: bystander.pid, userDataDir: join(home.path, "profile") }];
  fs.writeFileSync(join(home.path, "installed.json"), JSON.stringify({ launched }));
  assert.deepEqual(await home.json(["launch", "--stop"]), { stopped: [] });
  assert.equal(bystander.signalCode, null);
});
