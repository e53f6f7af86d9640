import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { addonIn } from "./addon.js";
import { fail, npm, root, say, tfjsNodeUnder } from "./programs.js";

function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), "utf8"));
}

/** Compares versions, not dates: a lock file that changed but is still satisfied installs nothing. */
export function packagesAreCurrent() {
  const { packages } = readJson("package-lock.json");
  const ours = Object.keys(packages[""].optionalDependencies).map((name) => `node_modules/${name}`);
  return Object.entries(packages).every(([folder, locked]) => {
    if (folder === "") return true;
    const manifest = join(folder, "package.json");
    if (existsSync(join(root, manifest))) return readJson(manifest).version === locked.version;
    // Most optional packages are for other platforms. Ours are missing after an upgrade, or if `npm install` dropped one.
    return Boolean(locked.optional) && !ours.includes(folder);
  });
}

export function installPackages() {
  say("installing packages");
  // `npm ci` empties node_modules, and would take a built addon with it.
  const command = existsSync(addonIn(tfjsNodeUnder(root))) ? ["install", "--no-save"] : ["ci"];
  // Without install scripts, as npm removes tfjs-node in silence when its download fails.
  const flags = ["--ignore-scripts", "--include=dev", "--include=optional", "--no-audit", "--no-fund"];
  if (!npm([...command, ...flags, "--loglevel=error"]))
    fail("npm could not install the packages: see its message above.");
}
