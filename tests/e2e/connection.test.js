// Callers, sockets and profiles.

import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { BINARY, startBrowser, startHome, startServer, until } from "../support/index.js";
import { frame } from "../support/socket.js";

const server = await startServer();
const browser = await startBrowser();

test("with no browser a command says what to do", async (t) => {
  const { status, stderr } = await startHome({ t }).reins(["tabs"]);
  assert.equal(status, 4);
  assert.match(stderr, /^no browser is connected — .*reins launch`\n$/);
});

test("the socket is for its owner alone", () => {
  const modes = [browser.socketPath, dirname(browser.socketPath)].map((p) => fs.statSync(p).mode & 0o777);
  assert.deepEqual(modes, [0o600, 0o700]);
});

test("a caller that may not use the socket is told its path and the likely cause", async (t) => {
  // Root is never refused, so there the caller is another user, with a binary that it can reach.
  const other = startHome({ t });
  const binary = join(other.folder, "reins");
  fs.copyFileSync(BINARY, binary);
  fs.chmodSync(dirname(other.folder), 0o755);
  fs.chmodSync(browser.socketPath, 0);
  t.after(() => fs.chmodSync(browser.socketPath, 0o600));
  const env = { REINS_HOME: browser.home.path };
  const { message } = await other.error(["tabs"], { binary, env, uid: process.getuid() || 65534 });
  assert.ok(message.includes(dirname(browser.socketPath)), message);
  assert.match(message, /sandbox/);
});

test("a bad frame gets one clear error and changes nothing", async () => {
  const request = JSON.stringify({ command: { policy: { action: { default: { tier: "deny" } } } } });
  const frames = [
    [frame("", 2 ** 31), "too_large"],
    [frame(Buffer.from([0x7b, 0xff, 0x7d])), "usage"],
    [frame(Buffer.concat([Buffer.alloc(500_000, " "), Buffer.from([0xff])])), "usage"],
    [frame(""), "usage"],
    [frame("not json"), "usage"],
    [frame("[".repeat(100_000)), "usage"],
    [frame(request), "usage"],
  ];
  for (const [bytes, code] of frames) {
    const socket = await browser.socket();
    socket.stream.write(bytes);
    const { error } = await socket.response();
    socket.close();
    assert.equal(error.code, code);
    assert.match(error.message, /^.{10,300}$/);
  }
  (await browser.socket()).stream.end(frame(request, request.length + 1));
  assert.equal((await browser.json(["policy"])).default, "full");
});

test("requests that are sent early are answered in turn", async () => {
  const socket = await browser.socket();
  ["whoami", "tabs", "identify"].forEach((command) => socket.send(command));
  for (const reply of ["whoami", "tabs", "identity"]) assert.ok(reply in (await socket.response()).ok);
  socket.close();
});

test("kill restarts the host, and commands work straight after", async () => {
  const before = browser.hostPid;
  await browser.ok(["kill"]);
  await browser.ok(["tabs"]);
  assert.notEqual(browser.hostPid, before);
});

test("a second profile starts while the first is at work, and both keep their ids", async (t) => {
  const { tabId } = await browser.json(["open", server.page("shop", "<h1>First</h1>")]);
  const waiting = browser.spawn([
    "wait",
    "--selector",
    "#done",
    "--tab",
    tabId,
    "--browser",
    browser.id,
    "--timeout",
    120_000,
  ]);
  const second = await startBrowser({ t, home: browser.home });
  await browser.ok([
    "eval",
    "document.querySelector('h1').id = 'done'",
    "--tab",
    tabId,
    "--browser",
    browser.id,
  ]);
  assert.equal((await waiting.done).status, 0);

  await second.inPopup(async (popup) => {
    await popup.fill(/name/i, "Work");
    await popup.press("Enter");
    await until(async () => (await second.store()).name === "Work");
  });
  await second.ok(["policy", "deny", "shop.localhost", "--browser", "Work"]);
  assert.match(await browser.ok(["text", "--tab", tabId, "--browser", browser.id]), /First/);
  assert.equal((await browser.error(["policy"])).code, "ambiguous_browser");
  assert.equal(new Set((await browser.json(["tabs"])).tabs.map((tab) => tab.browserId)).size, 2);

  const names = async () => (await browser.json(["browsers"])).browsers.map((b) => [b.browserId, b.name]);
  const before = await names();
  await second.restart();
  assert.deepEqual(await names(), before);
  await second.chromium.quit();
  await until(() => !fs.existsSync(second.socketPath));
});

test("a copy of a running profile takes an id of its own", async (t) => {
  const storage = join("Default/Local Extension Settings", browser.extensionId);
  const prepare = ({ profile }) =>
    fs.cpSync(join(browser.profile, storage), join(profile, storage), { recursive: true });
  const copy = await startBrowser({ t, home: browser.home, prepare });
  assert.match(await browser.ok(["logs"]), new RegExp(`another profile has the id ${browser.id}`));
  assert.notEqual(copy.id, browser.id);
  assert.equal((await browser.json(["browsers"])).browsers.length, 2);
});
