// Runs the parts of the benchmark that are named, or all. `scripts/bench` sets it up.

import { server } from "./pages.js";
import { memory, scale } from "./scale.js";
import { extremes, interfaces } from "./service.js";
import { commands, floors, targets, task } from "./versus.js";

const parts = { targets, floors, commands, task, interfaces, scale, extremes, memory };
const named = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
try {
  const unknown = named.find((name) => !(name in parts));
  if (unknown) throw new Error(`"${unknown}" is not one of: ${Object.keys(parts).join(", ")}`);
  for (const name of named) await parts[name]();
} finally {
  server.close();
}
