import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { addonFile, addonPackage } from "./addon.js";
import { fail, npm, root, say } from "./programs.js";

function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), "utf8"));
}

/** Compares versions, not dates: a lock file that changed but is still satisfied installs nothing. */
export function packagesAreCurrent() {
  return Object.entries(readJson("package-lock.json").packages).every(([folder, locked]) => {
    if (folder === "") return true;
    const manifest = join(folder, "package.json");
    if (existsSync(join(root, manifest))) return readJson(manifest).version === locked.version;
    // Most optional packages are for other platforms. tfjs-node is missing when a plain `npm install` dropped it.
    return Boolean(locked.optional) && folder !== addonPackage;
  });
}

export function installPackages() {
  say("installing packages");
  // `npm ci` empties node_modules, and would take a built addon with it.
  const command = existsSync(addonFile) ? ["install", "--no-save"] : ["ci"];
  // Without install scripts, as npm removes tfjs-node in silence when its download fails.
  const flags = ["--ignore-scripts", "--include=dev", "--include=optional", "--no-audit", "--no-fund"];
  if (!npm([...command, ...flags, "--loglevel=error"]))
    fail("npm could not install the packages: see its message above.");
}
