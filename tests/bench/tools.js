// The two tools, each driving a Chromium of its own, started with the same flags.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { Chromium } from "../support/chromium.js";
import { atExit, scratchFolder } from "../support/cleanup.js";
import { BINARY, Browser, until } from "../support/index.js";
import { execute } from "./timing.js";

function tool(env, ...start) {
  const command = (args) => [...start, ...args.map(String)];
  const run = async (...args) => {
    const [program, ...words] = command(args);
    return (await execute(program, words, { env, maxBuffer: Infinity })).stdout;
  };
  return { env, command, run };
}

/** With `guarded`, a site is denied, so that the guard has rules to enforce. */
export async function startReins({ guarded = true } = {}) {
  const browser = await Browser.start();
  if (guarded) await browser.ok(["policy", "deny", "*.bank.example"]);
  const env = { ...browser.home.desktopEnv, REINS_HOME: browser.home.path };
  return { ...tool(env, BINARY), browser, close: () => browser.close() };
}

export async function startPeer() {
  const home = scratchFolder().path;
  const profile = join(home, "profile");
  const env = { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", AGENT_BROWSER_SOCKET_DIR: home };
  const chromium = await Chromium.start({ profile, env, args: ["--remote-debugging-port=0"] });
  const port = await until(() => readFileSync(join(profile, "DevToolsActivePort"), "utf8").split("\n")[0]);
  const peer = tool(env, process.env.PEER_BIN, "--cdp", port);
  await peer.run("tab", "list");
  const daemon = Number(readFileSync(join(home, "default.pid"), "utf8"));
  const endDaemon = atExit(() => process.kill(daemon));
  const close = () => (endDaemon(), chromium.kill());
  return { ...peer, close };
}
