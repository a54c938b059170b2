// Ends what a test started and removes its files, even if the test process is cut short.

import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const pending = new Set();

process.on("exit", () => [...pending].reverse().forEach((undo) => undo()));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

/** Returns a function that runs `action` once. It is called at exit if nobody has called it. */
export function atExit(action) {
  const undo = () => pending.delete(undo) && action();
  pending.add(undo);
  return undo;
}

export function scratchFolder() {
  const path = mkdtempSync(join(tmpdir(), "reins-"));
  const remove = atExit(() => rmSync(path, { recursive: true, force: true, maxRetries: 10 }));
  return { path, remove };
}

/** A child in a process group of its own, with `ended` and `end(signal)` for the whole group. */
export function spawnGroup(program, args, options) {
  const child = spawn(program, args, { ...options, detached: true });
  const signalGroup = (signal) => {
    try {
      process.kill(-child.pid, signal);
    } catch {
      // The group has already ended.
    }
  };
  const endStragglers = atExit(() => signalGroup("SIGKILL"));
  child.ended = new Promise((resolve, reject) => child.on("exit", resolve).on("error", reject));
  child.ended = child.ended.finally(endStragglers);
  child.end = (signal = "SIGKILL") => {
    if (pending.has(endStragglers)) signalGroup(signal);
    return child.ended;
  };
  return child;
}
