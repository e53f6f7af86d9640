// tfjs-node's native addon, for a clone and for an installed copy. Without it, the same code runs on tfjs's wasm backend.
import { closeSync, copyFileSync, existsSync, mkdirSync, openSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { condaPrefix, npm, run, say } from "./programs.js";

/** The latest version of Node-API that tfjs-node's package.json lists, and so the one that it loads. */
const ADDON_FOLDER = "lib/napi-v8";

export const addonIn = (folder) => join(folder, ADDON_FOLDER, "tfjs_binding.node");
const logIn = (cache) => join(cache, "addon.log");

export const addonRemedy = (command, cache) =>
  "To get it, allow tfjs-node's download of libtensorflow, or install micromamba, Python, make and a C++ compiler. " +
  `Then run \`${command}\`. The last attempt's output is in ${logIn(cache)}.`;

/** In a process of its own, as a library built for another processor crashes whoever loads it. */
export function addonLoads(folder) {
  const file = addonIn(folder);
  return existsSync(file) && run(process.execPath, ["-e", "require(process.argv[1])", file], { stdio: "ignore" });
}

/**
 * Windows looks for tensorflow.dll beside the addon. tfjs-node's installer puts it in a folder named after Node's own
 * version of Node-API (`modulePath` in its scripts/deps-constants.js), which is 9 or more. Gives whether it was copied.
 */
export function placeWindowsLibrary(folder) {
  const [from, to] = ["deps/lib", ADDON_FOLDER].map((each) => join(folder, each, "tensorflow.dll"));
  if (!existsSync(from) || !existsSync(addonIn(folder)) || existsSync(to)) return false;
  say(`copying tensorflow.dll to ${to}`);
  copyFileSync(from, to);
  return true;
}

function installAsUsual(folder, options) {
  say("installing tfjs-node's native addon");
  for (const part of ["deps", "lib"]) rmSync(join(folder, part), { recursive: true, force: true });
  if (!npm(["run", "install"], options)) return false;
  placeWindowsLibrary(folder);
  return addonLoads(folder);
}

function buildOnCondaForge(folder, cache, options) {
  say("tfjs-node's own installer failed; trying conda-forge's libtensorflow");
  // Later builds, such as 2.19, do not load on Debian 12.
  const prefix = condaPrefix("libtensorflow", ["libtensorflow=2.8.0=cpu*"], cache);
  if (!prefix) return false;

  say("compiling the addon");
  rmSync(join(folder, "deps"), { recursive: true, force: true });
  mkdirSync(join(folder, "deps"));
  for (const part of ["include", "lib"]) symlinkSync(join(prefix, part), join(folder, "deps", part));
  // Unless it is told of Node's own headers, node-gyp downloads them, which may be blocked too.
  const node = join(process.execPath, "../..");
  const headers = existsSync(join(node, "include/node/node_api.h")) ? { npm_config_nodedir: node } : {};
  const command = `node-gyp rebuild --module_name=tfjs_binding --module_path="$PWD/${ADDON_FOLDER}" --napi_build_version=8`;
  return npm(["exec", "--call", command], { ...options, env: { ...headers, ...process.env } }) && addonLoads(folder);
}

/** Gives whether the tfjs-node in `folder` now has its addon. `cache` takes the log, and any libtensorflow of conda's. */
export function installAddon(folder, cache) {
  if (placeWindowsLibrary(folder) && addonLoads(folder)) return true;
  const log = openSync(logIn(cache), "w");
  const options = { cwd: folder, stdio: ["ignore", log, log], timeout: 15 * 60_000 };
  const installed =
    existsSync(folder) && (installAsUsual(folder, options) || buildOnCondaForge(folder, cache, options));
  closeSync(log);
  // One that does not load may crash a fit, where none at all leaves it to wasm.
  if (!installed) rmSync(addonIn(folder), { force: true });
  return installed;
}
