// `reins web` and the person at its terminal.

import { until } from "./until.js";

export const CODE = /\d{3} \d{3}/;

/** Starts `reins web` for the test `t`: the child, with `url` and `port`. */
export async function startDashboard(t, browser, args = [], options = {}) {
  const web = browser.spawn(["web", ...args], options);
  t.after(() => web.kill());
  const address = () => web.output.stdout.match(/^http:\S+/)?.[0];
  web.url = await until(address, { what: "the dashboard's address" });
  web.port = Number(new URL(web.url).port);
  return web;
}

/** Waits until the page and the terminal show the same code, and returns it. */
export function sharedCode(web, page) {
  const shown = async () => {
    const [code] = (await page.text()).match(CODE);
    return web.output.stdout.includes(code) && code;
  };
  return until(shown, { what: "a code in the page and the terminal" });
}

/** Opens the dashboard in a tab, and answers yes at the terminal. */
export async function pair(web, browser) {
  const page = await browser.openTab(web.url);
  await sharedCode(web, page);
  web.stdin.write("y\n");
  await page.find("heading", "Activity");
  return page;
}
