// A scratch profile with reins installed, and what the person, or bad luck, can do to it.

import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { Chromium, startDisplay } from "./chromium.js";
import { Home } from "./home.js";
import { Page } from "./page.js";
import { RawSocket } from "./socket.js";
import { until } from "./until.js";

const TIER_NAMES = { deny: "Deny", read: "Read", full: "Full" };

export class Browser {
  #ownsHome;
  #options;
  #screen;

  /**
   * Returns once commands work. Options: `headful` (a real window under Xvfb, on `display`), `args`
   * (for Chromium), `extensions` (more folders to load), `home` (another browser's, to share it),
   * `prepare(browser)` (runs before Chromium starts), `connected: false` (do not wait for the host).
   */
  static async start(options = {}) {
    const browser = new Browser(options);
    try {
      const installed = await browser.json(["install", "--user-data-dir", browser.profile]);
      browser.extensionDir = installed.extensionDir;
      browser.extensionId = installed.extensionId;
      if (options.headful) browser.#screen = await startDisplay();
      await options.prepare?.(browser);
      await browser.launch();
    } catch (error) {
      await browser.close();
      throw error;
    }
    return browser;
  }

  constructor(options) {
    this.#options = options;
    this.#ownsHome = !options.home;
    this.home = options.home ?? new Home();
    this.profile = mkdtempSync(join(this.home.folder, "profile-"));
    for (const name of ["spawn", "reins", "ok", "json", "error"]) {
      this[name] = this.home[name].bind(this.home);
    }
  }

  get display() {
    return this.#screen?.display;
  }

  /** Starts Chromium on the profile, as after `chromium.quit()` or `chromium.kill()`. */
  async launch() {
    const { args = [], extensions = [], connected = true } = this.#options;
    const known = this.#hosts().length;
    this.chromium = await Chromium.start({
      profile: this.profile,
      env: this.home.desktopEnv,
      display: this.display,
      args: [`--load-extension=${[this.extensionDir, ...extensions]}`, ...args],
    });
    if (connected) await this.#newHost(known);
  }

  async restart() {
    await this.chromium.quit();
    await this.launch();
  }

  /** Every host that has served this home, oldest first, from its log. */
  #hosts() {
    try {
      const log = readFileSync(join(this.home.path, "logs/host.log"), "utf8");
      const lines = log.matchAll(/\[(\d+)\] host \S+ serves profile ([\w-]+)/g);
      return [...lines].map(([, pid, id]) => ({ pid: Number(pid), id }));
    } catch {
      return [];
    }
  }

  async #newHost(known) {
    /** The profile's id, for `--browser`. */
    this.id = (await until(() => this.#hosts()[known], { what: "a host", timeout: 60_000 })).id;
    await until(async () => (await this.ask("identify")).ok);
  }

  get hostPid() {
    return this.#hosts().findLast(({ id }) => id === this.id).pid;
  }

  /** Does something that ends the host, and waits until the next one answers. */
  async reconnecting(action) {
    const known = this.#hosts().length;
    await action();
    await this.#newHost(known);
  }

  killHost() {
    return this.reconnecting(() => process.kill(this.hostPid, "SIGKILL"));
  }

  stopWorker() {
    return this.reconnecting(async () => {
      await this.chromium.send("Target.closeTarget", { targetId: await this.#targetAt("worker.js") });
    });
  }

  get socketPath() {
    return join(this.home.path, "run", `${this.id}.sock`);
  }

  socket() {
    return RawSocket.connect(this.socketPath);
  }

  /** Sends one command in its wire form, past the command line: `{ ok }` or `{ error }`. */
  async ask(command, fields) {
    const socket = await this.socket();
    return socket.ask(command, fields).finally(() => socket.close());
  }

  async #targetAt(file) {
    const url = `chrome-extension://${this.extensionId}/${file}`;
    const find = async () => (await this.chromium.targets()).find((target) => target.url.startsWith(url));
    return (await until(find, { what: url })).targetId;
  }

  /** Evaluates in the extension's worker, as Page.evaluate does, and detaches again. */
  async inWorker(code, ...args) {
    const worker = await Page.attach(this.chromium, await this.#targetAt("worker.js"));
    return worker.evaluate(code, ...args).finally(() => worker.detach().catch(() => {}));
  }

  /** Opens a tab as the person, and waits for it to load: a Page, with `tabId`. */
  async openTab(url, { background = false } = {}) {
    const { targetId } = await this.chromium.send("Target.createTarget", { url, background });
    const page = await Page.attach(this.chromium, targetId);
    const isLoaded = (url) =>
      globalThis.document.readyState === "complete" &&
      (globalThis.location.href !== "about:blank" || url === "about:blank");
    await until(() => page.evaluate(isLoaded, url), { what: `${url} to load` });
    page.tabId = (await this.#debuggees()).find(({ id }) => id === targetId).tabId;
    return page;
  }

  /** The Page of a tab that is already open. */
  async tab(tabId) {
    const { id } = (await this.#debuggees()).find((target) => target.tabId === tabId);
    return Object.assign(await Page.attach(this.chromium, id), { tabId });
  }

  #debuggees() {
    return this.inWorker("chrome.debugger.getTargets()");
  }

  /** Opens the toolbar popup over the active tab. Close it when done, or use `inPopup`. */
  async popup() {
    const open = `chrome.windows.getLastFocused()
      .then(({ id }) => chrome.windows.update(id, { focused: true }))
      .then(() => chrome.action.openPopup())
      .then(() => true)`;
    await until(() => this.inWorker(open), { what: "the popup to open" });
    const popup = await Page.attach(this.chromium, await this.#targetAt("popup.html"));
    await until(() => popup.text());
    return popup;
  }

  async inPopup(action) {
    const popup = await this.popup();
    return action(popup).finally(() => popup.close());
  }

  /** What the extension has stored. */
  async store() {
    const { store } = await this.inWorker("chrome.storage.local.get('store')");
    return store && JSON.parse(store);
  }

  /** Sets a rule in the popup, to any tier. */
  grant(pattern, tier) {
    return this.inPopup(async (popup) => {
      await popup.fill("Site pattern", pattern);
      await popup.click("radio", TIER_NAMES[tier], { within: ["radiogroup", "Tier for new rule"] });
      await popup.click("button", "Add rule");
      await until(async () => (await popup.find("textbox", "Site pattern")).value === "");
    });
  }

  setDefault(tier) {
    return this.inPopup(async (popup) => {
      await popup.click("radio", TIER_NAMES[tier], { within: ["radiogroup", "Default tier"] });
      await until(async () => ((await this.store())?.profile.default ?? "full") === tier);
    });
  }

  async close() {
    await this.chromium?.kill();
    await this.#screen?.end("SIGTERM");
    if (this.#ownsHome) this.home.close();
  }
}
