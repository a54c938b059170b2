// The binary, run in a scratch home with none of the user's own settings.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { atExit, scratchFolder } from "./cleanup.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY = resolve(process.env.REINS_BIN ?? join(ROOT, "target/debug/reins"));

export class Home {
  #scratch = scratchFolder();
  #children = [];
  /** Stands in for the user's home folder, and is where commands run. Put a test's files here. */
  folder = join(this.#scratch.path, "user");
  /** REINS_HOME. */
  path = join(this.#scratch.path, "home");
  /** What a browser started from the desktop would have. */
  desktopEnv = { PATH: process.env.PATH, HOME: this.folder, LANG: "C.UTF-8" };

  constructor() {
    mkdirSync(this.folder);
  }

  /**
   * Starts the binary and returns the child, with `output` (so far) and `done` (the result).
   * Options: `env` (added), `cwd`, `uid`, `binary`, and `input`, without which stdin stays open.
   */
  spawn(args, { env, input, uid, cwd = this.folder, binary = BINARY } = {}) {
    const child = spawn(binary, args.map(String), {
      cwd,
      uid,
      env: { ...this.desktopEnv, REINS_HOME: this.path, ...env },
    });
    const end = atExit(() => child.kill("SIGKILL"));
    this.#children.push(end);
    child.output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => (child.output[name] += text));
    }
    // A command may well end without reading its input.
    child.stdin.on("error", () => {});
    if (input !== undefined) child.stdin.end(input);
    child.done = new Promise((done, fail) => {
      child.on("error", fail).on("close", (status) => done({ status, ...child.output }));
    }).finally(end);
    return child;
  }

  /** Runs a command to its end: `{ status, stdout, stderr }`. */
  reins(args, options) {
    return this.spawn(args, { input: "", ...options }).done;
  }

  /** The standard output of a command that must succeed. */
  async ok(args, options) {
    const { status, stdout, stderr } = await this.reins(args, options);
    assert.equal(status, 0, `reins ${args.join(" ")}\n${stderr}${stdout}`);
    return stdout;
  }

  /** The `--json` answer of a command that must succeed. */
  async json(args, options) {
    return JSON.parse(await this.ok(withJson(args), options));
  }

  /** The `--json` error of a command that must fail, with its exit `status`. */
  async error(args, options) {
    const { status, stdout } = await this.reins(withJson(args), options);
    assert.notEqual(status, 0, `reins ${args.join(" ")} succeeded\n${stdout}`);
    return { ...JSON.parse(stdout).error, status };
  }

  /** The audit log's text, as it is on disk. */
  auditText() {
    const folder = join(this.path, "audit");
    const days = existsSync(folder) ? readdirSync(folder).sort() : [];
    return days.map((day) => readFileSync(join(folder, day), "utf8")).join("");
  }

  close() {
    this.#children.forEach((end) => end());
    this.#scratch.remove();
  }
}

const withJson = (args) =>
  args.toSpliced(args.includes("--") ? args.indexOf("--") : args.length, 0, "--json");
