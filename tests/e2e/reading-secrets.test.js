import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { startBrowser, startServer } from "../support/index.js";
import { visitor } from "../support/visit.js";

const server = await startServer();
const browser = await startBrowser();
const visit = visitor(browser, server);

const SECRETS = /hunter2|4242 ?4242|98765|s3cret/;

test("passwords and card fields are masked in every reply and in the log", async (t) => {
  const tab = await visit(
    t,
    `<form><label>Password <input id=key type=password></label>
    <button type=button id=show onclick="key.type = 'text'">Show</button>
    <input id=a autocomplete=cc-number><input id=b name=card_cvc><input id=c type=email name=password>
    <label><input type=checkbox> Use <input id=d value="4242 4242 4242 4242"></label>
    <span role=button aria-labelledby=key>Echo</span><label>City <input value=Oslo></label><button id=send>Send</button></form>`,
  );
  const commands = [
    ["type", "--selector", "#key", "--text", "hunter2"],
    ["fill", "--selector", "#a", "--value", "4242424242424241"],
    ["fill", "--selector", "#b", "--value", "98765"],
    ["fill", "--selector", "#c", "--value", "s3cret"],
    ["click", "--selector", "#show"],
    ["click", "--selector", "#send"],
    ["snapshot", "--all"],
    ["snapshot", "--find", "hunter"],
    ["text"],
    ["text", "--markdown"],
    ["text", "--selector", "#key"],
    ["wait", "--selector", "#a"],
    ["screenshot", "--annotate"],
  ];
  for (const command of commands) assert.doesNotMatch(await tab.ok(...command), SECRETS, command.join(" "));
  assert.doesNotMatch(
    JSON.stringify(await tab.fails("ambiguous_target", "click", "--selector", "input")),
    SECRETS,
  );
  assert.doesNotMatch(browser.home.auditText(), SECRETS);
  assert.match((await tab.line("textbox", "City")).rest, /Oslo/);
  assert.equal(await tab.evaluate("key.value"), "hunter2");
});

test("a screenshot does not show a legible secret", async (t) => {
  const tab = await visit(t, `<input id=card autocomplete=cc-number><input id=city>`);
  const pictureWith = async (id, value) => {
    await tab.evaluate(`${id}.value = "${value}"`);
    return readFileSync((await tab.json("screenshot")).file);
  };
  // The debugging bar, which is sliding in, may come between two pictures and change their height.
  let first, second;
  do {
    [first, second] = [await pictureWith("card", "1111"), await pictureWith("card", "2222")];
  } while (first.readUInt32BE(20) !== second.readUInt32BE(20));
  assert.ok(first.equals(second));
  assert.ok(!first.equals(await pictureWith("city", "2222")));
});

test("network shows headers and bodies, with cookies and credentials masked", async (t) => {
  server.route("app", "/api", {
    headers: { "set-cookie": "id=s3cret", "x-plan": "gold" },
    body: "the answer",
  });
  const tab = await visit(
    t,
    `<script>document.cookie = "old=hunter2"</script>
    <button onclick="fetch('/api', { headers: { authorization: 'Bearer 98765' } }).then((response) => response.text())">Go</button>`,
  );
  await tab.ok("click", "--selector", "button");
  await tab.ok("wait", "--idle");
  const { entries } = await tab.json("network", "--url", "/api", "--headers");
  assert.match(JSON.stringify(entries), /(?=.*gold)(?=.*authorization)/i);
  assert.doesNotMatch(JSON.stringify(entries), SECRETS);
  assert.equal((await tab.json("network", "--body", entries[0].id)).body, "the answer");
});
