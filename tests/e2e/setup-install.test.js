import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { BINARY, startBrowser, startHome, until } from "../support/index.js";

const MANIFEST = "NativeMessagingHosts/dev.reins.host.json";
const NO_PROGRAMS = { env: { PATH: "/nonexistent" } };

const tree = (folder) => fs.readdirSync(folder, { recursive: true }).sort();

function put(path, content = "") {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, content, { mode: 0o755 });
  return path;
}

function copyOfBinary(path) {
  fs.copyFileSync(BINARY, put(path));
  return path;
}

/** The failed checks' messages, by name. */
async function faults(home, options) {
  const { status, stdout } = await home.reins(["doctor", "--json"], { ...NO_PROGRAMS, ...options });
  const failed = JSON.parse(stdout).checks.filter((check) => check.status === "failed");
  assert.equal(status, failed.length ? 1 : 0);
  return Object.fromEntries(failed.map(({ name, message }) => [name, message]));
}

test("only Brave is registered if only Brave is used, and uninstall removes just that", async (t) => {
  const home = startHome({ t });
  const brave = join(home.folder, ".config/BraveSoftware/Brave-Browser");
  put(join(brave, "NativeMessagingHosts/another.host.json"));
  const before = tree(home.folder);

  const { registrations, extensionDir, extensionId } = await home.json(["install"]);
  assert.deepEqual(
    registrations.map(({ browser }) => browser),
    ["Brave"],
  );
  const manifest = JSON.parse(fs.readFileSync(join(brave, MANIFEST)));
  assert.deepEqual(manifest.allowed_origins, [`chrome-extension://${extensionId}/`]);
  assert.equal(fs.statSync(home.path).mode & 0o777, 0o700);
  assert.match(await home.ok(["extension"]), new RegExp(`Load unpacked[^]*${extensionDir}`));

  await home.ok(["uninstall"]);
  assert.deepEqual(tree(home.folder), before);
  assert.ok(!fs.existsSync(extensionDir));
  assert.match(await home.ok(["uninstall"]), /Nothing was registered/);
});

test("in a fresh home folder, install goes by the programs that are there", async (t) => {
  const home = startHome({ t });
  assert.match((await home.error(["install"], NO_PROGRAMS)).message, /found no .* browser/);
  const bin = dirname(put(join(home.folder, "bin/microsoft-edge")));
  await home.ok(["install"], { env: { PATH: bin } });
  assert.ok(fs.existsSync(join(home.folder, ".config/microsoft-edge", MANIFEST)));
  await home.ok(["uninstall"]);
  assert.deepEqual(fs.readdirSync(home.folder), ["bin"]);
});

test("uninstall leaves other profiles, and a manifest that another home has since written", async (t) => {
  const [home, other] = [startHome({ t }), startHome({ t })];
  const [one, two] = ["one", "two"].map((name) => join(home.folder, name));
  const { extensionDir } = await home.json(["install", "--user-data-dir", one]);
  await home.ok(["install", "--user-data-dir", two]);
  await home.ok(["uninstall", "--user-data-dir", "one/"]);
  assert.deepEqual([one, join(two, MANIFEST), extensionDir].map(fs.existsSync), [false, true, true]);

  await other.ok(["install", "--user-data-dir", two]);
  assert.match((await faults(home)).registration, /leads elsewhere — run `reins install/);
  await home.ok(["uninstall"]);
  assert.ok(fs.existsSync(join(two, MANIFEST)));
});

test("install does not replace a folder named extension that is not its own", async (t) => {
  const home = startHome({ t });
  const theirs = put(join(home.path, "extension/notes.txt"));
  assert.match((await home.error(["install", "--user-data-dir", "p"])).message, /holds something else/);
  await home.ok(["uninstall"]);
  assert.ok(fs.existsSync(theirs));
});

test("a Snap or Flatpak browser is explained", async (t) => {
  const home = startHome({ t });
  put(join(home.folder, "snap/chromium/current"));
  put(join(home.folder, ".var/app/com.brave.Browser/config"));
  assert.match((await home.error(["install"], NO_PROGRAMS)).message, /Chromium is a Snap: its sandbox/);
  assert.match((await home.reins(["doctor"])).stdout, /Chromium is a Snap[^]*Brave is a Flatpak/);
  fs.symlinkSync(put(join(home.folder, "bin/snap")), join(home.folder, "bin/chromium"));
  const env = { REINS_CHROME: join(home.folder, "bin/chromium") };
  assert.match((await home.error(["launch"], { env })).message, /is a Snap or a Flatpak/);
});

test("doctor names a binary that was moved, a second copy, and another version", async (t) => {
  const home = startHome({ t });
  assert.match((await faults(home)).installation, /run `reins install`/);
  const binary = copyOfBinary(join(home.folder, "it's $here/reins"));
  await home.ok(["install", "--user-data-dir", "profile"], { binary });
  assert.deepEqual(Object.keys(await faults(home, { binary })), ["browser"]);

  for (const options of [{}, { binary, env: { PATH: dirname(BINARY) } }]) {
    const message = (await faults(home, options)).binary;
    assert.ok(
      ["two copies", binary, BINARY].every((part) => message.includes(part)),
      message,
    );
  }
  put(binary, "#!/bin/sh\necho reins 0.0.1\n");
  assert.match((await faults(home)).host, /starts reins 0\.0\.1, and this is \d.* — run `reins install`/);
  fs.rmSync(binary);
  assert.equal(
    (await faults(home)).binary,
    `the registered binary ${binary} is gone — run \`reins install\``,
  );

  await home.ok(["install", "--user-data-dir", "profile"]);
  assert.deepEqual(Object.keys(await faults(home)), ["browser"]);
});

test("after an upgrade, install and a restart run the new worker and keep the policy", async (t) => {
  /** Turns the unpacked extension into an earlier build of the same release. */
  const prepare = ({ extensionDir }) => {
    const path = join(extensionDir, "manifest.json");
    const manifest = JSON.parse(fs.readFileSync(path));
    const otherBuild = (text) => text.replace(/\d+$/, (build) => build ^ 1);
    manifest.version = otherBuild(manifest.version);
    manifest.background.service_worker = otherBuild(manifest.background.service_worker);
    fs.writeFileSync(path, JSON.stringify(manifest));
    fs.appendFileSync(join(extensionDir, "worker.js"), "globalThis.isEarlierBuild = true;");
  };
  const browser = await startBrowser({ t, prepare });
  const isEarlierBuild = () => browser.inWorker("'isEarlierBuild' in globalThis");
  await browser.ok(["policy", "deny", "bank.localhost"]);
  assert.equal(await isEarlierBuild(), true);
  assert.match((await faults(browser)).extension, /run `reins install`, then restart the browser/);

  assert.match(await browser.ok(["install", "--user-data-dir", browser.profile]), /Restart the browser/);
  await browser.restart();
  assert.equal(await isEarlierBuild(), false);
  assert.deepEqual(await faults(browser), {});
  assert.equal((await browser.json(["policy", "explain", "bank.localhost"])).tier, "deny");
});

test("the popup says that the host is not registered, until it is", async (t) => {
  const prepare = ({ profile }) => fs.rmSync(join(profile, MANIFEST));
  const browser = await startBrowser({ t, prepare, connected: false });
  await browser.inPopup(async (popup) => {
    await until(async () => /not registered[^]*reins install/.test(await popup.text()));
    assert.deepEqual(Object.keys(await faults(browser)), ["registration", "browser"]);
    await browser.reconnecting(() => browser.ok(["install", "--user-data-dir", browser.profile]));
    await until(async () => !/not registered/.test(await popup.text()));
  });
  assert.match(await browser.ok(["logs"]), /serves profile/);
});
