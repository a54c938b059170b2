// What has no counterpart in the peer: each way in, very large messages, and coming back from faults.

import { connectMcp } from "../support/mcp.js";
import { form } from "./pages.js";
import { alternate, median, ms, table } from "./timing.js";
import { startReins } from "./tools.js";

const BATCH_STEPS = 200;

async function medianOf(runs, action) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await action();
    times.push(performance.now() - start);
  }
  return median(times);
}

async function withReins(run) {
  const tool = await startReins();
  await tool.run("open", form);
  await run(tool, tool.browser).finally(tool.close);
}

export const interfaces = () =>
  withReins(async (tool, browser) => {
    const row = table("Each way in", "Command", "Own process", "Step of a `batch`", "MCP call");
    const mcp = await connectMcp(browser.home);
    for (const [line, fields] of [
      ["eval 1", { expression: "1" }],
      ["snapshot", {}],
      ["click --selector #save", { selector: "#save" }],
    ]) {
      const args = line.split(" ");
      const [alone] = await alternate([{ tool, args }], 151);
      const input = `${line}\n`.repeat(BATCH_STEPS);
      const step = (await medianOf(3, () => browser.ok(["batch"], { input }))) / BATCH_STEPS;
      row(`\`${args[0]}\``, ms(alone), ms(step), ms(await medianOf(151, () => mcp.ok(args[0], fields))));
    }
    await mcp.close();
  });

export const extremes = () =>
  withReins(async (_, browser) => {
    const row = table("Extremes", "Event", "Until the reply");
    const script = `"${"x".repeat(6e6)}".length`;
    const thenCommand = (fault) => () => fault().then(() => browser.ok(["snapshot"]));
    for (const [event, action] of [
      ["A 6 MB script goes in", () => browser.ok(["eval", "-"], { input: script })],
      ["An 80 MB result comes out", () => browser.ok(["eval", "'x'.repeat(8e7)"])],
      ["The host is killed, then `snapshot`", thenCommand(() => browser.killHost())],
      ["The worker is stopped, then `snapshot`", thenCommand(() => browser.stopWorker())],
    ]) {
      row(event, ms(await medianOf(5, action)));
    }
  });
