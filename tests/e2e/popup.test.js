// The popup's connection state, site permissions and rules.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";
import {
  assertLegibleInLightAndDark,
  centreOf,
  checkedIn,
  clickAt,
  importRules,
  manyRules,
  shows,
  stopsShowing,
  tabTo,
} from "../support/views.js";

const server = await startServer();
const shop = server.page("shop", "<button>Buy</button>");

const choose = (popup, group, tier) => popup.click("radio", tier, { within: ["radiogroup", group] });
const becomes = (popup, group, tier) => until(async () => (await checkedIn(popup, group)) === tier);

async function rulesOf(browser) {
  const { rules } = await browser.json(["policy"]);
  return Object.fromEntries(rules.map(({ pattern, tier }) => [pattern, tier]));
}

test("this site and the default bind the next command, and follow the shell", async (t) => {
  const browser = await startBrowser({ t });
  const { tabId } = await browser.openTab(shop);
  const read = async () => (await browser.reins(["text", "--tab", tabId])).status;
  const popup = await browser.popup();
  await shows(popup, /Connected[^]*shop\.localhost[^]*No rules/);
  assert.equal(await checkedIn(popup, "This site"), "Full");

  await choose(popup, "Default tier", "Deny");
  await becomes(popup, "This site", "Deny");
  assert.equal(await read(), 3);
  await choose(popup, "This site", "Full");
  await becomes(popup, "This site", "Full");
  assert.equal(await read(), 0);

  await browser.ok(["policy", "readonly", "shop.localhost"]);
  await becomes(popup, "This site", "Read");
  await shows(popup, "policy readonly");
});

test("a radio shows what was applied, not what was clicked", async (t) => {
  const browser = await startBrowser({ t });
  const popup = await browser.popup();
  await popup.find("radiogroup", "Default tier");
  const atOnce = await popup.evaluate(() => {
    const radios = [...globalThis.document.querySelectorAll("[aria-label='Default tier'] input")];
    radios[0].click();
    return radios.map((radio) => radio.checked);
  });
  assert.deepEqual(atOnce, [false, false, true]);
  await becomes(popup, "Default tier", "Deny");

  const radios = await popup.findAll("radio", undefined, { within: ["radiogroup", "This site"] });
  assert.ok(
    radios.every((radio) => radio.disabled),
    "a blank page is no site",
  );
});

test("rules are added, changed, edited and removed by keyboard", async (t) => {
  const browser = await startBrowser({ t });
  await browser.ok(["policy", "deny", "taken.example"]);
  const popup = await browser.popup();
  const enter = async (text) => {
    await popup.send("Input.dispatchKeyEvent", { type: "keyDown", commands: ["selectAll"] });
    await popup.send("Input.insertText", { text });
    await popup.press("Enter");
  };

  await tabTo(popup, "textbox", "Site pattern");
  await enter("*bank.com");
  await shows(popup, "use host, *.host or host:port");
  assert.equal((await popup.find("textbox", "Site pattern")).value, "*bank.com");
  await popup.press("Tab");
  await popup.press("ArrowLeft");
  await popup.press("Shift+Tab");
  await enter(" HTTPS://Bücher.Example./cart?x=1 ");
  await shows(popup, "Saved: xn--bcher-kva.example is denied");

  await tabTo(popup, "button", "Edit xn--bcher-kva.example");
  await popup.press("Enter");
  await enter("taken.example");
  await shows(popup, "taken.example already has a rule");
  await popup.press("Escape");
  assert.ok((await popup.find("button", "Edit xn--bcher-kva.example")).focused);
  await popup.press("Enter");
  await enter("*.Books.example");
  await until(async () => (await popup.find("button", "Edit *.books.example")).focused);

  await popup.press("Tab");
  await popup.press("r");
  await until(async () => (await popup.find("combobox", "Tier of *.books.example")).value === "Read");
  assert.deepEqual(await rulesOf(browser), { "*.books.example": "read", "taken.example": "deny" });
  await popup.press("Tab");
  await popup.press("Space");
  await shows(popup, "Removed the rule for *.books.example");
  assert.deepEqual(await rulesOf(browser), { "taken.example": "deny" });
});

test("the second half of a double click removes no other rule", async (t) => {
  const browser = await startBrowser({ t });
  await browser.ok(["policy", "deny", "a.example", "b.example", "c.example"]);
  const popup = await browser.popup();
  const point = await centreOf(popup, "button", "Remove a.example");
  await clickAt(popup, point);
  await shows(popup, "Removed the rule for a.example");
  await clickAt(popup, point, 2);
  await popup.click("button", "Remove c.example");
  await shows(popup, "Removed the rule for c.example");
  assert.deepEqual(await rulesOf(browser), { "b.example": "deny" });
});

test("live updates and a worker restart keep the focus, typed text and scroll", async (t) => {
  const browser = await startBrowser({ t });
  await browser.ok(["policy", "deny", ...Array.from({ length: 40 }, (_, n) => `m${n}.example`)]);
  const popup = await browser.popup();
  await popup.fill("Site pattern", "half-typed");
  await popup.click("button", "Edit m9.example");
  await popup.send("Input.insertText", { text: ".more" });
  const top = () => popup.evaluate("document.activeElement.getBoundingClientRect().top");
  const before = await top();

  await browser.ok(["policy", "deny", "a.example"]);
  await shows(popup, "a.example");
  await browser.stopWorker();
  await browser.ok(["policy", "deny", "z.example"]);
  await shows(popup, "z.example");

  const { value, focused } = await popup.find("textbox", "New pattern for m9.example");
  assert.deepEqual({ value, focused }, { value: "m9.example.more", focused: true });
  assert.equal(await top(), before);
  assert.equal((await popup.find("textbox", "Site pattern")).value, "half-typed");
});

test("popup edits racing tightenings lose neither", async (t) => {
  const browser = await startBrowser({ t });
  const popup = await browser.popup();
  const expected = {};
  let isEditing = true;
  const tighten = async (name) => {
    for (let n = 0; isEditing; n++) {
      await browser.ok(["policy", "deny", `${name}${n}.example`]);
      expected[`${name}${n}.example`] = "deny";
    }
  };
  const shells = ["x", "y", "z"].map(tighten);
  for (let n = 0; n < 10; n++) {
    await popup.fill("Site pattern", `popup${n}.example`);
    await popup.press("Enter");
    await shows(popup, `Saved: popup${n}.example`);
    expected[`popup${n}.example`] = "read";
  }
  isEditing = false;
  await Promise.all(shells);
  await browser.restart();
  assert.deepEqual(await rulesOf(browser), expected);
});

test("rules are exported, and imported from a file as Windows saves it", async (t) => {
  const browser = await startBrowser({ t });
  const downloadPath = browser.home.folder;
  await browser.chromium.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath });
  const popup = await browser.popup();
  const windows = (json) => `\ufeff${JSON.stringify(json, null, 2).replaceAll("\n", "\r\n")}`;
  const file = { default: "deny", rules: [{ pattern: "a.example", tier: "full" }] };
  await importRules(popup, windows(file));
  await shows(popup, "Imported");

  await importRules(popup, '{ "default": "full",\n "rulez": [] }');
  await shows(popup, /unknown field `rulez`.*line 2/);
  await popup.click("button", "Export rules");
  const path = join(downloadPath, "reins-rules.json");
  await until(() => existsSync(path));
  assert.deepEqual(JSON.parse(readFileSync(path, "utf8")), file);

  writeFileSync(path, windows({ default: "read", rules: [{ pattern: " B.Example ", tier: "deny" }] }));
  const { backendNodeId } = await popup.find("button", /^Rules file/);
  await popup.send("DOM.setFileInputFiles", { backendNodeId, files: [path] });
  await until(async () => (await popup.find("textbox", "Rules to import")).value.includes("B.Example"));
  await popup.click("button", "Import rules");
  await becomes(popup, "Default tier", "Read");
  assert.deepEqual(await rulesOf(browser), { "b.example": "deny" });
});

for (const count of [0, 1000, 10_000]) {
  test(`with ${count} rules it is legible, and opens on permissions and requests`, async (t) => {
    const browser = await startBrowser({ t });
    await browser.openTab(shop);
    await browser.inPopup(async (popup) => {
      await importRules(popup, manyRules(count));
      await shows(popup, `Rules now: ${count}`);
    });
    const { session } = await browser.json(["session", "new"]);
    const reason = ["--reason", "a long reason ".repeat(30)];
    await browser.ok(["request", "docs.example", "--tier", "full", "--session", session, ...reason]);

    const popup = await browser.popup();
    for (const name of ["Add rule", "Allow once", "Deny"]) {
      const { backendNodeId } = await popup.find("button", name);
      const { model } = await popup.send("DOM.getBoxModel", { backendNodeId });
      assert.ok(model.border[5] <= 600, `${name} ends at ${model.border[5]}`);
    }
    await assertLegibleInLightAndDark(popup);
    if (count === 0) return;

    await popup.click("button", `Show more (${count - 50} left)`);
    await popup.find("button", `Show more (${count - 100} left)`);
    await popup.click("searchbox", "Filter rules");
    await popup.send("Input.insertText", { text: `SITE-${count - 1}.` });
    await popup.click("button", `Remove site-${count - 1}.example`);
    await shows(popup, "No rule matches");
  });
}

test("the popup's page grants nothing from a tab", async (t) => {
  const browser = await startBrowser({ t });
  await browser.ok(["policy", "default", "deny"]);
  const popup = await browser.popup();
  const tab = await browser.openTab(`chrome-extension://${browser.extensionId}/popup.html`, {
    background: true,
  });
  await shows(tab, "works only as the toolbar popup");
  const raiseDefault = () => {
    const port = globalThis.chrome.runtime.connect({ name: "popup" });
    port.postMessage(JSON.stringify({ id: 1, action: { edit: { setDefault: { tier: "full" } } } }));
    return new Promise((resolve) => {
      port.onMessage.addListener((text) => JSON.parse(text).done && resolve("done"));
      port.onDisconnect.addListener(() => resolve("refused"));
    });
  };
  assert.equal(await tab.evaluate(raiseDefault), "refused", "even while the real one is open");
  assert.equal((await browser.json(["policy"])).default, "deny");
  assert.equal(await popup.evaluate(raiseDefault), "done");
  assert.equal((await browser.json(["policy"])).default, "full");
});

test("an unregistered host shows the command, until it is run", async (t) => {
  const prepare = ({ profile }) => rmSync(join(profile, "NativeMessagingHosts"), { recursive: true });
  const browser = await startBrowser({ t, prepare, connected: false });
  const popup = await browser.popup();
  await shows(popup, /Not connected[^]*not registered[^]*reins install/);
  await browser.ok(["install", "--user-data-dir", browser.profile]);
  await shows(popup, "Connected");
  await stopsShowing(popup, "not registered");
});

test("the profile is renamed, and a damaged store is repaired", async (t) => {
  const browser = await startBrowser({ t });
  await browser.inPopup(async (popup) => {
    await popup.fill("Profile name", " <b>Work</b> ");
    await popup.click("button", "Rename");
    await shows(popup, "Connected · <b>Work</b>");
  });
  await browser.ok(["tabs", "--browser", "<b>Work</b>"]);

  await browser.inWorker("chrome.storage.local.set({ store: '{' })");
  await browser.restart();
  assert.match((await browser.error(["policy"])).message, /popup/);
  const popup = await browser.popup();
  await shows(popup, "cannot be read");
  await popup.click("button", "Repair");
  await becomes(popup, "Default tier", "Deny");
  assert.equal((await browser.json(["policy"])).default, "deny");
});
