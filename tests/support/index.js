// What the end-to-end tests stand on: real Chromium, the real binary, the real popup.
//
//   const server = await startServer();            // shared by the file's tests
//   const browser = await startBrowser();          // or startBrowser({ t }) for one test
//   test("…", async () => {
//     const url = server.page("shop", "<button>Buy</button>");  // http://shop.localhost:PORT/…
//     const { tabId } = await browser.json(["open", url]);
//     await browser.ok(["policy", "readonly", "shop.localhost"]);
//     const { status, stderr } = await browser.reins(["click", "--selector", "button"]);
//     await browser.grant("shop.localhost", "full");
//   });
//
// Start what a file shares before its first `test`. Everything is ended and removed afterwards,
// also on failure. The binary is REINS_BIN, else target/debug/reins.
//
//   home.js      reins, ok, json, spawn, audit: the binary in a scratch home (a Browser has them too)
//   browser.js   the person's tabs, the popup, grants, the worker, the host, restarts
//   page.js      a tab or the popup: find by role and name, real clicks and keys, screenshots
//   server.js    pages and routes on NAME.localhost, and a record of every request
//   socket.js    raw frames on the host's socket
//   chromium.js  the process and a bare CDP client, for a browser without reins
//
// Outside node:test, use Browser.start() and Server.start(), and call close().

import { after } from "node:test";

import { Browser } from "./browser.js";
import { Home } from "./home.js";
import { Server } from "./server.js";

export { BINARY, ROOT } from "./home.js";
export { rustDocs } from "./rust-docs.js";
export { until } from "./until.js";
export { Browser, Home, Server };

/** Closes it after the test `t`, or without one after the file's tests. */
function closing(thing, t) {
  (t ?? { after }).after(() => thing.close());
  return thing;
}

/** Options: `t`, and those of Browser.start. */
export const startBrowser = async ({ t, ...options } = {}) => closing(await Browser.start(options), t);

export const startServer = async ({ t } = {}) => closing(await Server.start(), t);

/** A scratch home with no browser. */
export const startHome = ({ t } = {}) => closing(new Home(), t);
