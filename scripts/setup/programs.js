// Running other programs. All of scripts/setup runs before any package is installed, so it imports only Node's own.
import { spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { requireSupportedNode } from "./node-version.js";

// Every script loads this file before it does anything.
requireSupportedNode();

export const root = resolve(import.meta.dirname, "../..");
export const cache = join(root, ".cache");
export const tfjsNodeUnder = (project) => join(project, "node_modules/@tensorflow/tfjs-node");

/** Set-up writes to stderr, which leaves stdout to the command that was asked for. */
export function say(message) {
  console.error(`betarho: ${message}`);
}

export function fail(message) {
  say(message);
  process.exit(1);
}

/** Whether the program ran and succeeded. */
export function run(program, args, options = {}) {
  const { status, signal } = spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (signal === "SIGINT") process.exit(130);
  return status === 0;
}

export function isOnPath(program) {
  return run(program, ["--version"], { stdio: "ignore" });
}

/** Goes through npm's own script where it is known, since Windows cannot spawn `npm` without a shell. */
export function npm(args, options) {
  const besideNode = join(process.execPath, "../node_modules/npm/bin/npm-cli.js");
  const script = [process.env.npm_execpath, besideNode].find(
    (path) => path?.endsWith("npm-cli.js") && existsSync(path),
  );
  return script ? run(process.execPath, [script, ...args], options) : run("npm", args, options);
}

/** The folder in the cache that holds these conda-forge packages, installed if need be; undefined if that fails. */
export function condaPrefix(name, packages, folder = cache) {
  const prefix = join(folder, name);
  const finished = join(prefix, ".installed");
  if (existsSync(finished)) return prefix;
  if (!isOnPath("micromamba")) return undefined;

  say(`installing ${packages.join(", ")} from conda-forge into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const channel = ["--override-channels", "--channel", "conda-forge"];
  if (!run("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, ...packages])) return undefined;
  writeFileSync(finished, "");
  return prefix;
}
