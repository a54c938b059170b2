// Pages that we did not write, installed from the registries into a cache outside the checkout.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "reins/test-pages");

/** The folder that `command(folder)` installs into, which is filled only once. */
function installed(name, command) {
  const folder = join(CACHE, name);
  if (existsSync(folder)) return folder;
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  try {
    const [program, ...args] = command(draft);
    execFileSync(program, args, { stdio: ["ignore", "ignore", "inherit"] });
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another test file may have installed it meanwhile.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

export function npmPackage(name, version) {
  const command = (folder) => [
    "npm",
    "install",
    "--ignore-scripts",
    "--no-audit",
    "--prefix",
    folder,
    `${name}@${version}`,
  ];
  return join(installed(`${name}-${version}`, command), "node_modules", name);
}

function pypiPackage(name, version) {
  const command = (folder) => [
    "python3",
    "-m",
    "pip",
    "install",
    "--quiet",
    "--no-deps",
    "--only-binary=:all:",
    "--target",
    folder,
    `${name}==${version}`,
  ];
  return join(installed(`${name}-${version}`, command), name);
}

export const todoMvc = () => npmPackage("todomvc", "0.1.1");
export const miniWob = () => join(pypiPackage("miniwob", "1.1.0"), "html");
