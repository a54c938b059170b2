// The command line's own work: words in, text and files out.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { BINARY, startBrowser, startServer } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser();
const inHome = (name) => join(browser.home.folder, name);

/** Opens a page, and returns the flag that names its tab. */
async function open(html) {
  return ["--tab", (await browser.json(["open", server.page("shop", html)])).tabId];
}

test("open names its tab, and an action says what changed", async () => {
  const html = `<title>Shop</title><button onclick="this.after('Thanks')">Buy</button>`;
  const url = server.page("shop", html);
  const opened = await browser.ok(["open", url]);
  const { tabId } = (await browser.json(["tabs"])).tabs.find((tab) => tab.url === url);
  assert.ok(opened.includes(`\ntab ${tabId}: ${url} (HTTP 200) "Shop"\n`), opened);
  assert.match(await browser.ok(["tabs"]), new RegExp(`^\\* ${tabId}  ${url}  "Shop"$`, "m"));

  const [, ref] = opened.match(/(e\d+): button "Buy"/);
  assert.match(await browser.ok(["click", "--ref", ref]), /^\+ .*Thanks/m);
  assert.doesNotMatch(await browser.ok(["click", "--ref", ref, "--quiet"]), /^\+ /m);
});

test("open names its tab even when it is quiet", async () => {
  assert.match(await browser.ok(["open", "--quiet", server.page("shop", "")]), /^tab \d+: /m);
});

test("common flags work before, between and after a command's words", async () => {
  const words = "--deny a.localhost --json policy --deny=b.localhost explain";
  for (const [site, tier] of Object.entries({ a: "deny", b: "deny", c: "deny", d: "full" })) {
    const answer = await browser.ok([...words.split(" "), server.url(site), "--deny", "c.localhost"]);
    assert.equal(JSON.parse(answer).tier, tier, site);
  }
});

test("text keeps standard output for the page, and notes the cap beside it", async () => {
  const tab = await open("<p>0123456789</p>");
  const capped = await browser.reins(["text", ...tab, "--max-chars", 4]);
  assert.equal(capped.stdout, "0123\n");
  assert.match(capped.stderr, /--offset 4/);
  assert.deepEqual(await browser.reins(["text", ...tab, "--offset", 4]), {
    status: 0,
    stdout: "456789\n",
    stderr: "",
  });
});

test("a page cannot forge a line or drive the terminal", async () => {
  const tab = await open(`<button>Go</button><script>
    const evil = 'forged\\x1b[H\\n* 1  http://forged/\\r\\x1b[2J\\x9b\\u202e';
    document.title = evil;
    document.body.append(evil);
    document.querySelector("button").ariaLabel = evil;
    onclick = () => { console.log(evil); throw evil; };
  </script>`);
  const commands = [
    ["click", "--selector", "button"],
    ["snapshot"],
    ["console"],
    ["tabs"],
    ["eval", "evil"],
    ["eval", "throw evil"],
  ];
  for (const command of [...commands, ["text"]]) {
    const { stdout, stderr } = await browser.reins([...command, ...tab]);
    assert.match(stdout + stderr, /forged/, command[0]);
    assert.doesNotMatch((stdout + stderr).replaceAll("\n", ""), /[\p{Cc}\u202e]/u, command[0]);
    if (commands.includes(command)) assert.doesNotMatch(stdout + stderr, /^\* 1 /m, command[0]);
  }
});

test("a dash reads standard input, less one line end", async () => {
  const tab = await open("<textarea></textarea>");
  const field = ["--selector", "textarea", ...tab];
  await browser.ok(["fill", ...field, "--value", "-"], { input: "é\n\n" });
  await browser.ok(["type", ...field, "--text", "-"], { input: "b\r\n" });
  const input = "document.querySelector('textarea').value\n";
  assert.deepEqual(await browser.json(["eval", "-", ...tab], { input }), { value: "é\nb" });
});

test("captures are saved for their owner alone, in the format that the name gives", async () => {
  const tab = await open("Hello");
  const start = (file) => readFileSync(file).toString("latin1", 0, 4);
  const { file } = await browser.json(["screenshot", ...tab]);
  assert.ok(file.startsWith(join(browser.home.path, "screenshots")));
  assert.equal(start(file), "\x89PNG");
  assert.equal(statSync(file).mode & 0o777, 0o600);

  assert.equal(await browser.ok(["screenshot", ...tab, "--out", "a.JPG"]), `${inHome("a.JPG")}\n`);
  assert.ok(start(inHome("a.JPG")).startsWith("\xff\xd8"));
  assert.equal(start((await browser.json(["pdf", ...tab])).file), "%PDF");

  const lost = await browser.error(["screenshot", ...tab, "--out", "missing/a.png"]);
  assert.match(lost.message, /cannot write missing\/a.png/);
  await browser.error(["screenshot", ...tab, "--out", "a.JPG", "--deny", "*"]);
  assert.ok(start(inHome("a.JPG")).startsWith("\xff\xd8"), "a refusal leaves the old file");
});

test("upload sends a file's bytes, name and type, or says why it cannot", async () => {
  const tab = await open("<input type=file>");
  const upload = (file) => ["upload", "--selector", "input", ...tab, "--file", file];
  mkdirSync(inHome("folder"));
  writeFileSync(inHome("folder/a b.csv"), "1,2");
  writeFileSync(inHome("huge"), "");
  truncateSync(inHome("huge"), 46 << 20);

  assert.match((await browser.error(upload("gone.txt"))).message, /cannot read gone.txt/);
  assert.match((await browser.error(upload("folder"))).message, /is a directory/);
  assert.equal((await browser.error(upload("huge"))).code, "too_large");
  await browser.ok(upload("folder/a b.csv"));
  const read = "[f] = document.querySelector('input').files; f.text().then((t) => [f.name, f.type, t])";
  const { value } = await browser.json(["eval", "--await", read, ...tab]);
  assert.deepEqual(value, ["a b.csv", "text/csv", "1,2"]);
});

test("a large script goes in, and large or deep values come out", async () => {
  const tab = await open("");
  const input = `"${"s".repeat(6e6)}".length`;
  assert.equal(await browser.ok(["eval", "-", ...tab], { input }), "6000000\n");
  const large = await browser.json(["eval", "'x'.repeat(8e6)", ...tab]);
  assert.equal(large.value.length, 8e6);
  const deep = "[".repeat(150) + "]".repeat(150);
  assert.equal(await browser.ok(["eval", deep, ...tab, "--json"]), `{"value":${deep}}\n`);
});

test("a closed pipe is quiet", async () => {
  const child = browser.spawn(["eval", "'x'.repeat(1e6)", ...(await open(""))], { input: "" });
  child.stdout.destroy();
  assert.deepEqual(await child.done, { status: 0, stdout: "", stderr: "" });
});

test("colour and progress appear only on a terminal", async () => {
  const tab = await open("");
  const onTerminal = (words, env) =>
    spawnSync("script", ["-qec", `'${BINARY}' ${words.join(" ")}`, "/dev/null"], {
      cwd: browser.home.folder,
      env: { ...browser.home.desktopEnv, REINS_HOME: browser.home.path, TERM: "xterm", ...env },
      encoding: "utf8",
    }).stdout;
  const wait = ["wait", "--text", "never", "--timeout", 2500, ...tab];
  assert.match(onTerminal(wait), /wait: waiting, 1 s/);
  for (const words of [["clik"], ["--help"]]) {
    assert.ok(onTerminal(words).includes("\x1b["));
    assert.ok(!onTerminal(words, { NO_COLOR: "1" }).includes("\x1b"));
  }
  assert.match((await browser.reins(wait)).stderr, /^\P{Cc}+\n$/u);
});
