// Finding browsers, and what the caller hears when the way to one breaks.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { createConnection, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { BINARY, startBrowser, startHome, startServer, until } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser();

/** Forwards a socket in another home to the browser's, as `ssh -R` would, and counts connections. */
async function forward(t) {
  const remote = startHome({ t });
  const link = { remote, path: join(remote.folder, "forwarded.sock"), connections: 0 };
  const relay = createServer((caller) => {
    link.connections += 1;
    const host = createConnection(browser.socketPath);
    caller.on("error", () => host.destroy());
    host.on("error", () => caller.destroy());
    caller.pipe(host).pipe(caller);
  });
  await once(relay.listen(link.path), "listening");
  t.after(() => relay.close());
  return link;
}

test("status and browsers name the profile and the caller", async () => {
  const [{ browserId, caller }] = (await browser.json(["status"])).browsers;
  assert.deepEqual([browserId, caller.name], [browser.id, "default"]);
  assert.match(await browser.ok(["status"]), /ready\n.*default \(admin\)/);
  assert.match(await browser.ok(["browsers"]), new RegExp(`^${browser.id} .*\\n$`));
});

test("a forwarded socket carries files both ways, and a batch is one connection", async (t) => {
  const link = await forward(t);
  writeFileSync(join(link.remote.folder, "note.txt"), "hello");
  const input = `open ${server.page("shop", "<input type=file>")}
    upload --selector input --file note.txt
    eval --await 'document.querySelector("input").files[0].text()'
    tabs
    screenshot`;
  const output = await link.remote.ok(["batch", "--json"], { input, env: { REINS_SOCKET: link.path } });
  const [, , { value }, , { file }] = output.trim().split("\n").map(JSON.parse);
  assert.equal(value, "hello");
  assert.ok(file.startsWith(link.remote.path) && readFileSync(file).includes("PNG"));
  assert.equal(link.connections, 1);

  const absent = await link.remote.error(["tabs", "--socket", "nothing.sock"]);
  assert.equal(absent.status, 4);
  assert.match(absent.message, /nothing\.sock/);
});

test("a socket that the caller may not use is named, with the likely cause", (t) => {
  // Root is bound by a file's mode only without these capabilities.
  const unprivileged = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];
  const [program, ...words] = [...unprivileged, BINARY, "tabs"];
  const env = { ...browser.home.desktopEnv, REINS_HOME: browser.home.path };
  const run = () => spawnSync(program, words, { env, cwd: browser.home.folder, encoding: "utf8" });
  assert.equal(run().status, 0);
  chmodSync(browser.socketPath, 0);
  t.after(() => chmodSync(browser.socketPath, 0o600));
  const { status, stderr } = run();
  assert.equal(status, 4);
  assert.ok(stderr.includes(browser.socketPath) && stderr.includes("sandbox"), stderr);
});

test("a stale socket is skipped", async () => {
  const stale = join(browser.home.path, "run/stale.sock");
  const listenAndDie = `net.createServer().listen(process.argv[1], () => process.kill(process.pid, 9))`;
  spawnSync(process.execPath, ["-e", listenAndDie, stale]);
  assert.equal((await browser.json(["whoami"])).name, "default");
});

test("kill returns once a new host answers", async () => {
  const before = browser.hostPid;
  await browser.ok(["kill"]);
  assert.notEqual(browser.hostPid, before);
  assert.ok((await browser.ask("tabs")).ok);
});

test("a command cut off from its host is not sent again, and says that its outcome is unknown", async () => {
  const { tabId } = await browser.json(["open", server.page("shop", "")]);
  const script = "fetch('/ran'); new Promise(() => {})";
  const failing = browser.error(["eval", "--await", script, "--tab", tabId]);
  await until(() => server.seen("shop", "/ran").length);
  await browser.killHost();
  const { code, message } = await failing;
  assert.equal(code, "disconnected");
  assert.match(message, /outcome is unknown/);
  await browser.ok(["text", "--tab", tabId]);
  assert.equal(server.seen("shop", "/ran").length, 1);
});

test("a host that never answers is a timeout with an unknown outcome", async (t) => {
  const { hostPid } = browser;
  process.kill(hostPid, "SIGSTOP");
  t.after(() => process.kill(hostPid, "SIGCONT"));
  const { code, message } = await browser.error(["whoami", "--timeout", 1]);
  assert.equal(code, "timeout");
  assert.match(message, /outcome is unknown/);
});

test("with two browsers, one must be named, except to list or stop them all", async (t) => {
  const second = await startBrowser({ t, home: browser.home });
  const ambiguous = await browser.error(["whoami"]);
  assert.equal(ambiguous.code, "ambiguous_browser");
  assert.ok(ambiguous.message.includes(browser.id) && ambiguous.message.includes(second.id));

  const listed = async (...flags) =>
    new Set((await browser.json(["tabs", ...flags])).tabs.map((tab) => tab.browserId));
  assert.deepEqual(await listed(), new Set([browser.id, second.id]));
  assert.deepEqual(await listed("--browser", second.id), new Set([second.id]));

  await second.inPopup(async (popup) => {
    await popup.fill("Profile name", "Work");
    await popup.press("Enter");
    await until(async () => (await second.store()).name === "Work");
  });
  assert.deepEqual(await listed("--browser", "work"), new Set([second.id]));
  assert.match((await browser.error(["tabs", "--browser", "home"])).message, /no browser "home".*"Work"/);

  const paused = async () => (await browser.json(["status"])).browsers.filter((b) => b.paused).length;
  await browser.ok(["pause", "--browser", "Work"]);
  assert.equal(await paused(), 1);
  await browser.ok(["pause"]);
  assert.equal(await paused(), 2);
});
