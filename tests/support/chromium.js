// Chromium and a bare CDP client on its debugging pipe. The client attaches to nothing by itself,
// so it does not keep the worker alive or change how pages behave.

import { EventEmitter, once } from "node:events";

import { spawnGroup } from "./cleanup.js";

export const CHROME = process.env.REINS_CHROME ?? "chromium";

/** These keep a browser quiet, and on loopback. */
export const QUIET_FLAGS = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.*, EXCLUDE ::1",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--password-store=basic",
];

/** Emits each CDP event under its method's name, with its params and session id. */
export class Chromium extends EventEmitter {
  #calls = new Map();
  #lastId = 0;
  #log = "";

  /** `display` is an X display, for a real window. */
  static async start({ profile, args = [], env = process.env, display }) {
    const flags = [
      ...QUIET_FLAGS,
      ...(display ? ["--window-size=1280,900"] : ["--headless", "--screen-info={1600x1200}"]),
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      "--remote-debugging-pipe",
      "--no-first-run",
      "--hide-crash-restore-bubble",
      "--no-default-browser-check",
      `--user-data-dir=${profile}`,
    ];
    const chromium = new Chromium(
      spawnGroup(CHROME, [...flags, ...args, "about:blank"], {
        env: { ...env, ...(display && { DISPLAY: display }) },
        stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
      }),
    );
    await chromium.send("Browser.getVersion");
    return chromium;
  }

  constructor(child) {
    super();
    this.process = child;
    child.stderr.on("data", (text) => (this.#log = (this.#log + text).slice(-4000)));
    // A broken pipe is reported through `ended`.
    child.stdio.slice(3).forEach((pipe) => pipe.on("error", () => {}));
    let unfinished = "";
    child.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = text.split("\0");
      messages[0] = unfinished + messages[0];
      unfinished = messages.pop();
      messages.forEach((message) => this.#receive(JSON.parse(message)));
    });
    const onEnd = (why) => {
      this.ending = new Error(`${CHROME} ended (${why})\n${this.#log}`);
      this.#calls.forEach(({ reject }) => reject(this.ending));
    };
    child.ended.then(onEnd, onEnd);
  }

  #receive({ id, result, error, method, params, sessionId }) {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (error) call?.reject(new Error(`${call.method}: ${error.message}`));
    else if (call) call.resolve(result);
    else if (method) this.emit(method, params, sessionId);
    if (method !== "Target.detachedFromTarget") return;
    // A target that closes leaves its calls unanswered.
    for (const [id, { sessionId }] of this.#calls) {
      if (sessionId === params.sessionId) this.#receive({ id, error: { message: "target closed" } });
    }
  }

  send(method, params = {}, sessionId = undefined) {
    if (this.ending) return Promise.reject(this.ending);
    const id = ++this.#lastId;
    this.process.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    return new Promise((resolve, reject) => {
      this.#calls.set(id, { method, sessionId, resolve, reject });
    });
  }

  async targets() {
    return (await this.send("Target.getTargets")).targetInfos;
  }

  /** Quits as the person would. */
  async quit() {
    await this.send("Browser.close").catch(() => {});
    await this.process.ended;
  }

  kill() {
    return this.process.end();
  }
}

/** Starts Xvfb on a free display: the child, with `display`. */
export async function startDisplay() {
  const args = ["-displayfd", "1", "-screen", "0", "1600x1200x24", "-nolisten", "tcp"];
  const child = spawnGroup("Xvfb", args, { stdio: ["ignore", "pipe", "ignore"] });
  const [number] = await Promise.race([once(child.stdout, "data"), child.ended]);
  return Object.assign(child, { display: `:${String(number).trim()}` });
}
