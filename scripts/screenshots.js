// Retakes docs/images/{popup,dashboard}.png in a scratch browser. Needs a build, and ImageMagick.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { pair, startDashboard } from "../tests/support/dashboard.js";
import { Browser, ROOT, Server } from "../tests/support/index.js";
import { centreOf, importRules, shows, useScheme } from "../tests/support/views.js";

const images = join(ROOT, "docs/images");
const rules = { "*.bank.example": "deny", "app.localhost": "full", "docs.localhost": "read" };

/** Two agents at work, one of which is waiting for an answer. Returns the admin's options. */
async function stage(browser, server) {
  await browser.inPopup(async (popup) => {
    const listed = Object.entries(rules).map(([pattern, tier]) => ({ pattern, tier }));
    await importRules(popup, JSON.stringify({ default: "deny", rules: listed }));
    await popup.fill("Profile name", "Work");
    await popup.click("button", "Rename");
    await shows(popup, "is now Work");
  });
  const { token, adminToken } = await browser.json(["agent", "add", "tester", "--allow", "*.localhost"]);
  const [tester, admin] = [token, adminToken].map((REINS_TOKEN) => ({ env: { REINS_TOKEN } }));
  tester.env.REINS_SESSION = (await browser.json(["session", "new"], tester)).session;

  const docs = await browser.openTab(server.page("docs", "<title>API reference</title><a href=/>Home</a>"));
  const app = server.page("app", "<title>Orders</title><input><button>Search</button>");
  await browser.ok(["open", app, "--background"], tester);
  for (const order of ["1041", "1042", "1043"]) {
    await browser.ok(["fill", "--selector", "input", "--value", order], tester);
    await browser.ok(["click", "--selector", "button"], tester);
    await browser.ok(["snapshot"], tester);
    await browser.ok(["text", "--tab", docs.tabId], admin);
  }
  await browser.error(["open", "https://www.bank.example"], admin);
  await browser.error(["click", "--selector", "#missing", "--timeout", 500], tester);
  await browser.ok(["screenshot"], tester);
  const reason = ["--reason", "Check that order 1043 was paid"];
  await browser.ok(["request", "billing.localhost", "--tier", "read", ...reason], tester);
  return admin;
}

const server = await Server.start();
const browser = await Browser.start({ args: ["--force-device-scale-factor=2", "--screen-info={3200x2400}"] });
try {
  const admin = await stage(browser, server);
  const halves = ["light", "dark"].map((scheme) => [scheme, join(browser.home.folder, `${scheme}.png`)]);
  await browser.inPopup(async (popup) => {
    await centreOf(popup, "button", "Allow once");
    for (const [scheme, file] of halves) {
      await useScheme(popup, scheme);
      await popup.screenshot(file);
    }
  });
  const frame = ["-bordercolor", "none", "-border", "12", "+append", "-strip"];
  execFileSync("convert", [...halves.map(([, file]) => file), ...frame, join(images, "popup.png")]);

  // Closing the browser's home ends the dashboard.
  const page = await pair(await startDashboard({ after() {} }, browser, [], admin), browser);
  const size = { width: 1360, height: 860, deviceScaleFactor: 1.5, mobile: false };
  await page.send("Emulation.setDeviceMetricsOverride", size);
  await centreOf(page, "button", "Deny");
  await page.screenshot(join(images, "dashboard.png"));
} finally {
  await browser.close();
  server.close();
}
