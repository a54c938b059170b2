// What the command line does with no browser: help, complaints and generated files.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startHome } from "../support/index.js";

const home = startHome();

test("a usage error is one line with a next step, and exits 2", async () => {
  const complaints = [
    [["clik"], /did you mean click\?/],
    [["click", "--reff", "e1"], /did you mean --ref\?/],
    [["policy", "denny", "a.com"], /did you mean deny\?/],
    [["fill", "--ref", "e1"], /--value.*reins fill --help/],
    [["click", "--ref", "5"], /is not a ref/],
    [["click", "--ref", "e1", "--selector", "a"], /name one target/],
    [["policy", "deny", "*bank.com"], /host, \*\.host or host:port/],
    [["policy", "deny", "a\n\x1b[2J".repeat(5000)], /invalid value/],
    [["tabs", "--allow", ""], /is not a site pattern/],
    [["tabs", "--tab", "first"], /--tab/],
    [["tabs", "--timeout", "0"], /--timeout/],
    [["session"], /reins session --help/],
  ];
  for (const [words, expected] of complaints) {
    const { status, stdout, stderr } = await home.reins(words);
    assert.deepEqual([status, stdout], [2, ""], stderr);
    assert.match(stderr, expected);
    assert.match(stderr, /^\P{Cc}{10,1000}\n$/u);
    assert.equal((await home.error(words)).code, "usage");
  }
});

test("with no browser, a command exits 4 and says what to do", async () => {
  for (const command of ["tabs", "status", "browsers", "pause", "kill"]) {
    const { status, code, message } = await home.error([command]);
    assert.deepEqual([status, code], [4, "no_browser"]);
    assert.match(message, /reins install.*reins launch/);
  }
});

test("help is grouped by task, and every command in it has an example", async () => {
  const help = await home.ok(["--help"]);
  assert.match(help, /^Read a page:\n {2}snapshot /m);
  assert.equal(await home.ok([]), help);
  for (const [, name] of help.matchAll(/^ {2}(\w+) /gm)) {
    assert.match(await home.ok([name, "--help"]), new RegExp(`^Examples?:\\n  reins ${name}\\b`, "m"));
  }
  assert.match(await home.ok(["help", "policy", "deny"]), /^Example:\n {2}reins policy deny /m);
});

test("bash completes commands and flags", async () => {
  const script = await home.ok(["completions", "bash"]);
  const complete = (...words) => {
    const ask = `COMP_WORDS=(reins ${words.join(" ")}); COMP_CWORD=${words.length}
      _reins reins ${words.at(-1)} ${words.at(-2) ?? "reins"}; echo "\${COMPREPLY[@]}"`;
    return execFileSync("bash", { input: script + ask, encoding: "utf8" }).trim();
  };
  assert.equal(complete("sna"), "snapshot");
  assert.equal(complete("snapshot", "--max"), "--max-chars");
  assert.equal(complete("policy", "apply", "--dry"), "--dry-run");
  for (const shell of ["zsh", "fish"]) assert.match(await home.ok(["completions", shell]), /max-chars/);
});

test("man writes a page for each command", async () => {
  await home.ok(["man", "man1"]);
  const page = (name) => readFileSync(join(home.folder, "man1", `${name}.1`), "utf8");
  assert.match(page("reins"), /snapshot/);
  assert.match(page("reins-policy-apply"), /reins policy apply policy\.json/);
});
