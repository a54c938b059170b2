// Whole-process times. Hyperfine takes them, as Node's own spawning costs more than a command.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { scratchFolder } from "../support/cleanup.js";

export const execute = promisify(execFile);
const results = join(scratchFolder().path, "times.json");

const quote = (words) => words.map((word) => `'${String(word).replaceAll("'", `'\\''`)}'`).join(" ");

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A job is `{ tool, args, before, rest, input }`: it follows `rest` ms of quiet, and `before`, untimed. */
async function timeOnce({ tool, args, before, rest, input }) {
  if (rest) await sleep(rest);
  const prepare = before ? ["--prepare", quote(tool.command(before))] : [];
  const command = quote(tool.command(args));
  const fed = input ? ["sh", "-c", `exec ${command} < ${quote([input])}`] : undefined;
  const flags = ["--shell=none", "--output=pipe", "--style=none", "--export-json", results, "--runs=1"];
  await execute("hyperfine", [...flags, ...prepare, fed ? quote(fed) : command], { env: tool.env });
  return JSON.parse(readFileSync(results, "utf8")).results[0].times[0] * 1000;
}

/** Each job's median in ms. The jobs take turns run by run, after a tenth as many to warm up. */
export async function alternate(jobs, runs) {
  const times = jobs.map(() => []);
  for (let run = -Math.ceil(runs / 10); run < runs; run++) {
    for (const [at, job] of jobs.entries()) {
      const time = await timeOnce(job);
      if (run >= 0) times[at].push(time);
    }
  }
  return times.map(median);
}

export const ms = (time) => `${time.toFixed(time < 100 ? 1 : 0)} ms`;
export const times = (ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 0)}x`;

/** Prints a Markdown table's head, and returns a function that prints a row. */
export function table(title, ...columns) {
  const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n## ${title}\n`);
  row(...columns);
  row(...columns.map(() => "---"));
  return row;
}
