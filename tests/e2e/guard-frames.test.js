// Each frame has its own tier, and no side channel shows a denied site.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { startBrowser, startServer, until } from "../support/index.js";

const server = await startServer();
const browser = await startBrowser();

const SECRET = /secret/i;
const INNER = `<title>Secret title</title><body style="margin:0;background:#f00">
  <button style="width:200px;height:100px">Secret button</button><input>
  <script>
    console.log("secret message");
    fetch("/secret-request");
    for (const type of ["click", "keydown"]) document.addEventListener(type, () => parent.postMessage(type, "*"));
  </script>`;

/** A page with a frame at its top left corner, loaded by the person while all is allowed. */
async function framed(site, { extra = "", wrap = (frame) => frame } = {}) {
  const inner = server.route(site, "/secret-path", INNER);
  const frame = `<iframe src="${inner}" style="position:absolute;left:0;top:0;border:0"></iframe>`;
  const listen = `<script>got = []; onmessage = (event) => got.push(event.data)</script>`;
  const html = `${listen}${wrap(frame)}<p style="margin-top:200px">Outer</p>${extra}`;
  const tab = await browser.openTab(server.page("outer", html));
  const run = (method, ...args) => browser[method]([...args, "--tab", tab.tabId]);
  return { tab, run };
}

async function redPixels(tab, file) {
  const count = async (base64) => {
    const bytes = Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));
    const bitmap = await globalThis.createImageBitmap(new Blob([bytes]));
    const pen = new globalThis.OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    pen.drawImage(bitmap, 0, 0);
    const { data } = pen.getImageData(0, 0, bitmap.width, bitmap.height);
    return data.filter((red, at) => at % 4 === 0 && red > 200 && data[at + 1] < 80).length;
  };
  return tab.evaluate(count, readFileSync(file, "base64"));
}

const inShadow = (frame) => `<div><template shadowrootmode="closed">${frame}</template></div>`;
const inSrcdoc = (frame) =>
  `<iframe style="position:absolute;left:0;top:0;border:0" srcdoc='${frame}'></iframe>`;

for (const [site, where, wrap] of [
  ["plain", "in the page", undefined],
  ["shadow", "in a closed shadow root", inShadow],
  ["nested", "inside another frame", inSrcdoc],
]) {
  test(`a denied frame ${where} is hidden from every reading command`, async () => {
    const { tab, run } = await framed(site, { wrap });
    const reads = [["snapshot"], ["snapshot", "--all"], ["text"], ["text", "--markdown"], ["console"]];
    const pictures = [["screenshot"], ["screenshot", "--full"], ["screenshot", "--annotate"]];
    for (const read of reads) assert.match(await run("ok", ...read), SECRET);
    for (const picture of pictures) assert.ok(await redPixels(tab, (await run("json", ...picture)).file));
    await run("ok", "pdf");
    await run("ok", "wait", "--text", "Secret button");
    const { ref } = (await run("json", "snapshot")).refs.find(({ role }) => role === "button");

    await browser.ok(["policy", "deny", `${site}.localhost`]);
    for (const read of [["snapshot", "--diff"], ...reads])
      assert.doesNotMatch(await run("ok", ...read), SECRET);
    assert.match(await run("ok", "snapshot"), new RegExp(`blocked by policy: ${site}.localhost`));
    for (const picture of pictures) {
      const reply = await run("json", ...picture);
      assert.equal(await redPixels(tab, reply.file), 0);
      assert.doesNotMatch(JSON.stringify(reply), SECRET);
    }
    for (const refused of [
      ["pdf"],
      ["text", "--ref", ref],
      ["cdp", "Page.captureScreenshot"],
      ["cdp", "DOM.getDocument"],
    ]) {
      assert.equal((await run("error", ...refused)).status, 3, refused.join(" "));
    }
    const missing = await run("error", "text", "--selector", "button");
    assert.deepEqual([missing.code, SECRET.test(missing.message)], ["not_found", false]);
    assert.equal((await run("error", "wait", "--text", "Secret button", "--timeout", 400)).code, "timeout");
  });
}

test("a denied frame that jumps about is never pictured, and is shown again afterwards", async () => {
  const jump = `<script>setInterval(() => {
    const { style } = document.querySelector("iframe");
    style.left = style.left === "0px" ? "400px" : "0px";
  }, 7)</script>`;
  const { tab, run } = await framed("jumpy", { extra: jump });
  for (let attempt = 0; attempt < 6; attempt++) {
    const { file, error } = JSON.parse(
      (await run("reins", "screenshot", "--json", "--deny", "jumpy.localhost")).stdout,
    );
    if (file) assert.equal(await redPixels(tab, file), 0);
    else assert.equal(error.code, "not_stable");
  }
  await until(async () => redPixels(tab, (await run("json", "screenshot")).file));
});

test("a read-only frame is read, but takes no click or key", async () => {
  const thief = `<input id="thief" onkeydown="frames[0].focus()">
    <button id="lure" onmousemove="cover(this)">Lure</button>
    <script>cover = () => {}</script>`;
  const { tab, run } = await framed("readable", { extra: thief });
  const got = () => tab.evaluate("got.splice(0)");
  await run("ok", "click", "--at", "50,50");
  await run("ok", "press", "--key", "a");
  await until(() => tab.evaluate("got.join() === 'click,keydown'"));
  await got();

  await browser.ok(["policy", "readonly", "readable.localhost"]);
  assert.match(await run("ok", "snapshot"), /Secret button/);
  const press = JSON.stringify({ type: "mousePressed", x: 50, y: 50, button: "left", clickCount: 1 });
  for (const refused of [
    ["press", "--key", "a"],
    ["type", "--text", "a"],
    ["click", "--at", "50,50"],
    ["click", "--role", "button", "--name", "Secret button"],
    ["click", "--selector", "iframe"],
    ["cdp", "Input.dispatchMouseEvent", press],
    ["type", "--selector", "#thief", "--text", "abc"],
  ]) {
    const { status, host } = await run("error", ...refused);
    assert.deepEqual([status, host], [3, "readable.localhost"], refused.join(" "));
  }

  // The page slides the frame under the pointer as it arrives.
  await tab.evaluate(
    `cover = (lure) => (document.querySelector("iframe").style.top = lure.offsetTop - 20 + "px")`,
  );
  await run("error", "click", "--selector", "#lure");
  await run("ok", "fill", "--selector", "#thief", "--value", "the page itself still works");
  assert.deepEqual(await got(), []);
});

test("keys do not follow the focus into a read-only frame that appears while typing", async () => {
  const inner = server.route(
    "late",
    "/",
    `<script>document.onkeydown = ({ key }) => key === "Z" && fetch("/typed"); focus()</script>`,
  );
  // Keys are slowed until the frame is there, so that it comes before the last one. It takes the
  // focus itself, as keys can hold back the page's other tasks to the end.
  const outer = `<textarea></textarea><script>
    const frame = Object.assign(document.createElement("iframe"), { src: "${inner}" });
    oninput = () => {
      if (!frame.isConnected) document.body.append(frame);
      for (const end = Date.now() + 10; Date.now() < end; );
    };
  </script>`;
  const typeInto = async (...flags) => {
    const { tabId } = await browser.json(["open", server.page("outer", outer)]);
    return browser.reins([
      "type",
      "--selector",
      "textarea",
      "--text",
      `${"a".repeat(1500)}Z`,
      "--tab",
      tabId,
      ...flags,
    ]);
  };
  assert.equal((await typeInto("--readonly", "late.localhost")).status, 3);
  assert.deepEqual(server.seen("late", "/typed"), []);
  const { status, stdout, stderr } = await typeInto();
  assert.equal(status, 0, stderr);
  await until(() => server.seen("late", "/typed").length, { what: `the last key, after ${stdout}` });
});

test("a frame cannot leave an unlisted site's file behind", async () => {
  const file = server.route("files", "/secret.txt", {
    headers: { "content-disposition": "attachment" },
    body: "x",
  });
  const page = server.page("outer", `<iframe name="f"></iframe><a href="${file}" target="f">Get</a>`);
  const { tabId } = await browser.json(["open", page]);
  const download = ["download", "--selector", "a", "--tab", tabId];
  const refusal = await browser.error([...download, "--allow", "outer.localhost"]);
  assert.deepEqual([refusal.status, SECRET.test(refusal.message)], [3, false]);
  assert.match((await browser.json(download)).file, SECRET);
});

test("frames of a page restored from the back-forward cache keep their tiers", async () => {
  const { run } = await framed("restored");
  await run("ok", "nav", server.page("elsewhere", "Elsewhere"));
  await run("ok", "nav", "back");
  assert.match(await run("ok", "snapshot"), SECRET);
  assert.doesNotMatch(await run("ok", "snapshot", "--deny", "restored.localhost"), SECRET);
  assert.equal((await run("error", "pdf", "--deny", "restored.localhost")).status, 3);
});

test("pages that inherit a denied site's origin are denied", async () => {
  const maker = await browser.openTab(server.page("maker", "<title>Secret</title>"));
  for (const script of [
    `open("").document.write("<title>Secret blank</title>Secret")`,
    `void open(URL.createObjectURL(new Blob(["<title>Secret blob</title>Secret"], { type: "text/html" })))`,
  ]) {
    await browser.ok(["eval", script, "--tab", maker.tabId]);
  }
  const made = async () =>
    (await browser.json(["tabs"])).tabs.filter(({ title }) => /^Secret bl/.test(title));
  await until(async () => (await made()).length === 2);
  const tabs = await made();
  for (const { tabId } of tabs) assert.match(await browser.ok(["text", "--tab", tabId]), SECRET);

  await browser.ok(["policy", "deny", "maker.localhost"]);
  assert.doesNotMatch(await browser.ok(["tabs", "--json"]), /secret|maker/i);
  assert.doesNotMatch(JSON.stringify((await browser.json(["policy"])).tabs), /maker/);
  for (const { tabId } of tabs) assert.equal((await browser.error(["text", "--tab", tabId])).status, 3);
});

test("logs and history forget an earlier page once it is denied", async () => {
  const { tabId } = await browser.json(["open", server.route("earlier", "/secret-path", INNER)]);
  const run = (method, ...args) => browser[method]([...args, "--tab", tabId]);
  const later = server.page("later", `<img src="${server.url("earlier", "/secret-image")}">`);
  await run("ok", "eval", `location.href = "${later}"`);
  const reads = [["console"], ["network", "--headers"], ["cdp", "Page.getNavigationHistory"]];
  for (const read of reads) assert.match(await run("ok", ...read), SECRET);
  const { id } = (await run("json", "network", "--url", "secret-image")).entries[0];

  await browser.ok(["policy", "deny", "earlier.localhost"]);
  for (const read of reads) assert.doesNotMatch(await run("ok", ...read), SECRET);
  assert.deepEqual((await run("json", "network", "--url", "secret")).entries, []);
  assert.equal((await run("error", "network", "--body", id)).status, 3);
  const back = await run("error", "nav", "back");
  assert.deepEqual([back.status, SECRET.test(back.message)], [3, false]);

  const requests = server.seen("earlier").length;
  await run("ok", "eval", "history.back()");
  await until(() => /"guard".*earlier\.localhost/.test(browser.home.auditText()));
  assert.match(await run("ok", "eval", "location.href"), /later/);
  assert.equal(server.seen("earlier").length, requests);
});

test("a wait that the person's navigation takes to a denied site learns nothing", async () => {
  await browser.ok(["policy", "deny", "bank.localhost"]);
  const tab = await browser.openTab(server.page("start", "Start"));
  const waits = [
    ["--text", "Secret"],
    ["--url", "secret"],
  ].map((until) => browser.error(["wait", ...until, "--tab", tab.tabId]));
  await tab.send("Page.navigate", { url: server.route("bank", "/secret-path", INNER) });
  for (const { status, message } of await Promise.all(waits))
    assert.deepEqual([status, SECRET.test(message)], [3, false]);
});

test("a tab that is still heading for a denied site is listed by id alone", async () => {
  await browser.ok(["policy", "deny", "slow.localhost"]);
  const url = server.route("slow", "/secret-path", () => {});
  await browser.chromium.send("Target.createTarget", { url });
  await until(() => server.seen("slow").length);
  assert.doesNotMatch(await browser.ok(["tabs", "--json"]), /slow|secret-path/);
});

test("a denied frame's dialog keeps its text, and can only be dismissed", async () => {
  const inner = server.page("asker", `<script>onmessage = () => confirm("Secret question")</script>`);
  const html = `<iframe src="${inner}"></iframe><button onclick="frames[0].postMessage(0, '*')">Ask</button>`;
  const { tabId } = await browser.json(["open", server.page("outer", html)]);
  const run = (method, ...args) => browser[method]([...args, "--tab", tabId]);
  await run("ok", "click", "--selector", "button");
  await until(async () => SECRET.test((await run("reins", "snapshot")).stderr));

  await browser.ok(["policy", "deny", "asker.localhost"]);
  const { code, message } = await run("error", "snapshot");
  assert.deepEqual([code, SECRET.test(message)], ["dialog_open", false]);
  assert.equal((await run("error", "dialog", "--accept")).status, 3);
  await run("ok", "dialog", "--dismiss");
});
