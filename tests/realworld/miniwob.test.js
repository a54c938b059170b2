import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, startServer } from "../support/index.js";
import { Visit } from "../support/visit.js";
import { SOLVERS } from "./miniwob-solvers.js";
import { miniWob } from "./packages.js";

const SEEDS = ["first", "second"];

const server = await startServer();
const site = server.folder("miniwob", miniWob());
const browser = await startBrowser();

/** A pattern is a string, a RegExp or a predicate. Without one, anything fits. */
const fits = (pattern, text) =>
  pattern === undefined || pattern === text || pattern.test?.(text) || pattern.call?.(null, text);

/** All that a solver may do. */
class Agent {
  #tab;

  constructor(tab) {
    this.#tab = tab;
  }

  lines() {
    return this.#tab.lines();
  }

  async all(role, name) {
    return (await this.lines()).filter((line) => fits(role, line.role) && fits(name, line.name));
  }

  async find(role, name) {
    const [line] = await this.all(role, name);
    return line ?? assert.fail(`no ${role} ${name} in\n${await this.#tab.ok("snapshot")}`);
  }

  async near(role, words) {
    return (await this.all(role)).find(({ rest }) => rest.includes(words));
  }

  waitFor(role, name) {
    return this.#tab.ok("wait", "--role", role, "--name", name);
  }

  run(command, { ref }, ...flags) {
    return this.#tab.ok(command, "--ref", ref, ...flags);
  }

  fill(line, value) {
    return this.run("fill", line, "--value", value);
  }

  async click(role, name) {
    return this.run("click", await this.find(role, name));
  }
}

for (const [task, solve] of Object.entries(SOLVERS)) {
  test(task, async (t) => {
    for (const seed of SEEDS) {
      const tab = await Visit.open(t, browser, `${site}miniwob/${task}.html`);
      // The same problem on every run, and no race against the task's clock.
      await tab.evaluate(`Math.seedrandom("${seed}"); core.EPISODE_MAX_TIME = 600_000`);
      const agent = new Agent(tab);
      await agent.click(undefined, "START");
      const [{ name: goal }] = await agent.lines();
      await solve(agent, goal);
      assert.equal(await tab.evaluate("WOB_RAW_REWARD_GLOBAL"), 1, `${goal}\n${await tab.ok("snapshot")}`);
    }
  });
}
