// A tab, the popup or the worker, as the person or a debugger meets it.

import { writeFile } from "node:fs/promises";

import { until } from "./until.js";

const KEYS = {
  Backspace: { windowsVirtualKeyCode: 8 },
  Tab: { windowsVirtualKeyCode: 9 },
  Enter: { windowsVirtualKeyCode: 13, text: "\r" },
  Escape: { windowsVirtualKeyCode: 27 },
  Space: { windowsVirtualKeyCode: 32, text: " ", key: " " },
  ArrowLeft: { windowsVirtualKeyCode: 37 },
  ArrowUp: { windowsVirtualKeyCode: 38 },
  ArrowRight: { windowsVirtualKeyCode: 39 },
  ArrowDown: { windowsVirtualKeyCode: 40 },
};
const SHIFT = 8;

export class Page {
  static async attach(chromium, targetId) {
    const { sessionId } = await chromium.send("Target.attachToTarget", { targetId, flatten: true });
    return Object.assign(new Page(), { chromium, targetId, sessionId });
  }

  send(method, params) {
    return this.chromium.send(method, params, this.sessionId);
  }

  /** Takes an expression, or a function and its JSON arguments. Promises are awaited. */
  async evaluate(code, ...args) {
    const expression = typeof code === "function" ? `(${code})(...${JSON.stringify(args)})` : code;
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
      expression,
      awaitPromise: true,
      returnByValue: true,
    });
    if (exceptionDetails) throw new Error(result.description ?? exceptionDetails.text);
    return result.value;
  }

  text() {
    return this.evaluate("document.body.innerText");
  }

  /**
   * The elements that have this role and name (a string or a RegExp; any if omitted) now, each as
   * `{ role, name, value, backendNodeId }` and its states, such as `checked` and `disabled`.
   * `within` is `[role, name]` of an element around them.
   */
  async findAll(role, name, { within } = {}) {
    const root = within
      ? (await this.findAll(...within))[0]
      : (await this.send("DOM.getDocument", { depth: 0 })).root;
    if (!root) return [];
    const { backendNodeId } = root;
    const { nodes } = await this.send("Accessibility.queryAXTree", { backendNodeId, role });
    const isNamed = (found) => name === undefined || (name.test?.(found) ?? name === found);
    return nodes
      .filter((node) => !node.ignored && isNamed(node.name?.value.trim()))
      .map((node) => ({
        ...Object.fromEntries(node.properties.map(({ name, value }) => [name, value.value])),
        role,
        name: node.name?.value.trim(),
        value: node.value?.value ?? "",
        backendNodeId: node.backendDOMNodeId,
      }));
  }

  /** Waits for the first such element. */
  find(role, name, options) {
    const first = async () => (await this.findAll(role, name, options))[0];
    return until(first, { what: `${role} ${name}` });
  }

  /** Waits until such an element is enabled and still, and clicks it with the mouse. */
  async click(role, name, options) {
    let before;
    const settledCentre = async () => {
      const { backendNodeId } = (await this.findAll(role, name, options)).find((e) => !e.disabled);
      await this.send("DOM.scrollIntoViewIfNeeded", { backendNodeId });
      const [quad] = (await this.send("DOM.getContentQuads", { backendNodeId })).quads;
      const isStill = before === String(quad);
      before = String(quad);
      return isStill && { x: (quad[0] + quad[4]) / 2, y: (quad[1] + quad[5]) / 2 };
    };
    const point = await until(settledCentre, { what: `${role} ${name} to take a click` });
    await this.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...point });
    for (const type of ["mousePressed", "mouseReleased"]) {
      await this.send("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount: 1 });
    }
  }

  /** Replaces the text of the text box with this name. */
  async fill(name, text, options) {
    await this.click("textbox", name, options);
    await this.send("Input.dispatchKeyEvent", { type: "keyDown", commands: ["selectAll"] });
    await this.send("Input.insertText", { text });
  }

  /** Presses a character, or a key named in KEYS, with an optional "Shift+". */
  async press(chord) {
    const key = chord.replace(/^Shift\+/, "");
    const event = { key, modifiers: key === chord ? 0 : SHIFT, ...(KEYS[key] ?? { text: key }) };
    for (const type of ["keyDown", "keyUp"]) {
      await this.send("Input.dispatchKeyEvent", { type, ...event });
    }
  }

  async screenshot(path) {
    const { data } = await this.send("Page.captureScreenshot");
    await writeFile(path, data, "base64");
  }

  detach() {
    return this.chromium.send("Target.detachFromTarget", { sessionId: this.sessionId });
  }

  async close() {
    const { chromium, targetId } = this;
    const isOpen = async () => (await chromium.targets()).some((t) => t.targetId === targetId);
    await chromium.send("Target.closeTarget", { targetId }).catch(() => {});
    await until(async () => !(await isOpen()));
  }
}
