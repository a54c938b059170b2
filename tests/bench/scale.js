// reins against itself: more rules, tabs, agents, rows and commands.

import { readFileSync } from "node:fs";

import { Page } from "../support/page.js";
import { docs, form, tableOf } from "./pages.js";
import { alternate, median, ms, table } from "./timing.js";
import { startReins } from "./tools.js";

const change = (base, other) =>
  (other / base - 1).toLocaleString("en", { style: "percent", signDisplay: "exceptZero" });
const range = (count) => Array.from({ length: count }, (_, n) => n);

const GROWTH = {
  async rules(tool, count, from) {
    await tool.run(
      "policy",
      "deny",
      ...range(count - from).map((n) => `${n % 2 ? "*." : ""}site${from + n}.example`),
    );
  },
  async tabs(tool, count, from) {
    for (const n of range(count - from)) await tool.run("open", `${form}?${n}`, "--background", "--quiet");
  },
  async agents(tool, count, from) {
    for (const n of range(count - from)) {
      const added = await tool.run(
        "agent",
        "add",
        `agent${from + n}`,
        "--allow",
        `site${n}.example`,
        "--json",
      );
      tool.env.REINS_TOKEN ??= JSON.parse(added).adminToken;
    }
  },
};

async function opened(options) {
  const tool = await startReins(options);
  return { ...tool, tab: ["--tab", JSON.parse(await tool.run("open", form, "--json")).tabId] };
}

export async function scale() {
  const commands = [["eval", "1"], ["snapshot"], ["click", "--selector", "#save"]];
  let row = table(
    "Scale: change from one rule, tab and agent",
    "With",
    ...commands.map(([name]) => `\`${name}\``),
  );
  const base = await opened();
  for (const [what, sizes] of [
    ["rules", [1000, 10_000]],
    ["tabs", [20, 200]],
    ["agents", [10, 100]],
  ]) {
    const grown = await opened();
    for (const [at, size] of sizes.entries()) {
      await GROWTH[what](grown, size, sizes[at - 1] ?? 1);
      const changes = [];
      for (const command of commands) {
        const jobs = [base, grown].map((tool) => ({ tool, args: [...command, ...tool.tab] }));
        changes.push(change(...(await alternate(jobs, 151))));
      }
      row(`${size.toLocaleString("en")} ${what}`, ...changes);
    }
    await grown.close();
  }

  row = table("Snapshot by size of page", "Table rows", "`snapshot --all`", "`snapshot`");
  for (const rows of [500, 5000]) {
    await base.run("nav", tableOf(rows));
    const jobs = [["snapshot", "--all"], ["snapshot"]].map((args) => ({ tool: base, args }));
    row(rows.toLocaleString("en"), ...(await alternate(jobs, 9)).map(ms));
  }
  await base.close();
  await pageLoads();
}

/** The guard alone: the debugger is detached, and both tabs are reloaded from outside. */
async function pageLoads() {
  const url = `${docs}book/ch04-01-what-is-ownership.html`;
  const tools = [await opened({ guarded: false }), await opened()];
  await GROWTH.rules(tools[1], 10_000, 1);
  const loads = [];
  for (const { browser, run, tab } of tools) {
    await run("nav", url);
    await browser.reconnecting(() => run("kill"));
    loads.push({ page: await browser.tab(tab[1]), times: [] });
    await loads.at(-1).page.send("Page.enable");
  }
  for (let round = 0; round < 41; round++) {
    for (const { page, times } of loads) {
      const loaded = new Promise((done) => page.chromium.once("Page.loadEventFired", done));
      await page.send("Page.reload");
      await loaded;
      times.push(await page.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart"));
    }
  }
  const [free, guarded] = loads.map(({ times }) => median(times));
  table(
    "Loading a chapter of the Rust book",
    "No rules",
    "Guarded, 10,000 rules",
    "Change",
  )(ms(free), ms(guarded), change(free, guarded));
  await Promise.all(tools.map((tool) => tool.close()));
}

export async function memory() {
  const { browser, close } = await opened();
  const host = (file) => readFileSync(`/proc/${browser.hostPid}/${file}`, "utf8");
  const { targetId } = (await browser.chromium.targets()).find(({ url }) => url.includes("/worker.js"));
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
  async function workerBytes() {
    const worker = await Page.attach(browser.chromium, targetId);
    await worker.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize } = await worker.send("Runtime.getHeapUsage");
    const prototype = await worker.send("Runtime.evaluate", { expression: "WebAssembly.Memory.prototype" });
    const { objects } = await worker.send("Runtime.queryObjects", {
      prototypeObjectId: prototype.result.objectId,
    });
    const functionDeclaration = "function () { return this[0].buffer.byteLength; }";
    const wasm = await worker.send("Runtime.callFunctionOn", {
      objectId: objects.objectId,
      functionDeclaration,
    });
    await worker.detach();
    return usedSize + backingStorageSize + wasm.result.value;
  }

  const row = table("Memory", "After commands", "Worker (JavaScript and WebAssembly)", "Host, resident");
  const input = "tabs\neval 1\nsnapshot\ntext\n".repeat(2500);
  for (let done = 10_000; done <= 100_000; done += 10_000) {
    await browser.ok(["batch"], { input });
    if (done !== 10_000 && done % 50_000) continue;
    row(
      done.toLocaleString("en"),
      megabytes(await workerBytes()),
      megabytes(host("status").match(/VmRSS:\s+(\d+)/)[1] * 1024),
    );
  }
  const nanoseconds = () => Number(host("schedstat").split(" ")[0]);
  const before = nanoseconds();
  await new Promise((done) => setTimeout(done, 10_000));
  console.log(`\nThe host's processor time over 10 idle seconds: ${ms((nanoseconds() - before) / 1e6)}`);
  await close();
}
