import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";
import { frame } from "../support/socket.js";

const server = await startServer();
const browser = await startBrowser();

const CALLERS = 16;
const MAX_CONNECTIONS = 256;
const PATIENT = ["--timeout", 180_000];

const times = (count, each) => Promise.all(Array.from({ length: count }, (_, index) => each(index)));
const open = async (html) => (await browser.json(["open", server.page("load", html), ...PATIENT])).tabId;
const value = async (tab, code) => (await browser.json(["eval", code, "--tab", tab, ...PATIENT])).value;

test("16 callers on their own tabs each get their own replies", () =>
  times(CALLERS, async (caller) => {
    const tab = await open(`<input><button onclick="this.append(previousSibling.value)">Got </button>`);
    const on = ["--tab", tab, ...PATIENT];
    for (const round of "abc") {
      await browser.ok(["fill", "--selector", "input", "--value", `${round}${caller}`, ...on]);
      await browser.ok(["click", "--selector", "button", ...on]);
    }
    assert.match(await browser.ok(["text", ...on]), new RegExp(`Got a${caller}b${caller}c${caller}\\b`));
    await browser.ok(["close", ...on]);
  }));

test("16 callers typing in one tab never interleave", async () => {
  const fields = await times(CALLERS, (caller) => `<input id="f${caller}">`);
  const tab = await open(
    `${fields.join("")}<script>keys = ""; onkeypress = (e) => { keys += e.key }</script>`,
  );
  const words = await times(CALLERS, (caller) => String.fromCharCode(97 + caller).repeat(12));
  await times(CALLERS, (n) =>
    browser.ok(["type", "--selector", `#f${n}`, "--text", words[n], "--tab", tab, ...PATIENT]),
  );
  assert.deepEqual(await value(tab, "[...document.querySelectorAll('input')].map((i) => i.value)"), words);
  assert.deepEqual((await value(tab, "keys")).match(/.{12}/g).sort(), words);
});

test("a 6 MB script goes in, and an 80 MB result comes out", async () => {
  const tab = await open("");
  const script = `"${'é€𝄞\\"'.repeat(550_000)}".length`;
  assert.ok(Buffer.byteLength(script) > 6e6);
  assert.equal(
    (await browser.json(["eval", "-", "--tab", tab, ...PATIENT], { input: script })).value,
    5 * 550_000,
  );
  const result = await value(tab, "'0123456€'.repeat(8e6)");
  assert.ok(result === "0123456€".repeat(8e6));
});

test("past the stated limits, a caller is refused before it has sent its request", async () => {
  const big = await browser.socket();
  big.stream.write(frame("{", 64 * 2 ** 20 + 1));
  assert.match((await big.response()).error.message, /limit is 64 MiB/);
  big.close();

  const held = [];
  await until(async () => {
    while (held.length < MAX_CONNECTIONS) {
      const socket = await browser.socket();
      assert.ok((await socket.ask("identify")).ok);
      held.push(socket);
    }
    return true;
  });
  assert.match((await browser.error(["tabs"])).message, /already has 256 callers/);
  held.forEach((socket) => socket.close());
  await until(() => browser.ok(["tabs"]));
});

test("the host's own memory stayed under 10 MB", () => {
  // The rest is the binary's pages, which are many in a debug build.
  const status = readFileSync(`/proc/${browser.hostPid}/status`, "utf8");
  assert.ok(Number(status.match(/RssAnon:\s+(\d+)/)[1]) < 10_000, status);
});

test("200 racing tightenings and an edit in the popup all last", async () => {
  const patterns = await times(200, (index) => `site${index}.localhost`);
  const deny = (pattern) => browser.ask({ policy: { action: { deny: { patterns: [pattern] } } } });
  const raced = await browser.inPopup(async (popup) => {
    await popup.fill("Site pattern", "person.localhost");
    const racing = patterns.map(deny);
    await popup.press("Enter");
    const replies = await Promise.all(racing);
    await until(async () => "person.localhost" in (await browser.store()).profile.rules);
    return replies;
  });
  assert.deepEqual(
    raced.filter((reply) => !reply.ok),
    [],
  );
  await browser.chromium.kill();
  await browser.launch();
  const { rules } = await browser.json(["policy"]);
  assert.deepEqual(rules.map(({ pattern }) => pattern).sort(), [...patterns, "person.localhost"].sort());
  assert.equal(
    (await browser.json(["audit", "--since", 0])).entries.filter((e) => e.command === "policy deny").length,
    200,
  );
});
