// A tab that an agent has opened: commands aimed at it, and its snapshot as data.

import assert from "node:assert/strict";

const LINE = /^( *)(e\d+): ([\w-]+)(?: ("(?:[^"\\]|\\.)*"))?(.*)$/;

/** Snapshot lines as `{ depth, ref, role, name, rest }`, where `rest` is the state as printed. */
export function parseLines(lines) {
  return lines.flatMap((line) => {
    const [, indent, ref, role, name = '""', rest] = line.match(LINE) ?? [];
    return ref ? [{ depth: indent.length, ref, role, name: JSON.parse(name), rest: rest.trim() }] : [];
  });
}

export class Visit {
  /** Opens the address, and closes the tab after the test `t`. */
  static async open(t, browser, url, flags = []) {
    const { tabId } = await browser.json(["open", url, ...flags]);
    const page = await browser.tab(tabId);
    t.after(() => page.close());
    return Object.assign(new Visit(), { browser, tabId, page });
  }

  ok(...args) {
    return this.browser.ok([...args, "--tab", this.tabId]);
  }

  json(...args) {
    return this.browser.json([...args, "--tab", this.tabId]);
  }

  /** The error of a command that must fail with this code. */
  async fails(code, ...args) {
    const error = await this.browser.error([...args, "--tab", this.tabId]);
    assert.equal(error.code, code, JSON.stringify(error));
    return error;
  }

  /** Asks the page itself, past reins. */
  evaluate(code, ...args) {
    return this.page.evaluate(code, ...args);
  }

  async lines(...flags) {
    return parseLines((await this.json("snapshot", ...flags)).content.split("\n"));
  }

  /** The snapshot as `role name` strings. */
  async outline(...flags) {
    return (await this.lines(...flags)).map(({ role, name }) => `${role} ${name}`.trim());
  }

  /** The first line with this role and name, which must exist. */
  async line(role, name, ...flags) {
    const lines = await this.lines(...flags);
    const line = lines.find((line) => line.role === role && (name === undefined || line.name === name));
    assert.ok(line, `no ${role} ${name} in ${JSON.stringify(lines)}`);
    return line;
  }
}

/** Gives `visit(t, html)` for a file's browser and server. */
export const visitor = (browser, server) => (t, html, flags) =>
  Visit.open(t, browser, server.page("app", html), flags);
