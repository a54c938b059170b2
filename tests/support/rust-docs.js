// Finds Rust's own HTML docs, a large real site. Run as a program, it prints their folder or fails.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export function rustDocs() {
  const sysroot = spawnSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).stdout?.trim();
  const places = [join(sysroot ?? "/usr", "share/doc/rust/html"), "/usr/share/doc/rust-doc/html"];
  return places.find((place) => existsSync(join(place, "std/index.html")));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const folder = rustDocs();
  if (folder) console.log(folder);
  else process.exitCode = 1;
}
