// What `betarho setup` does. An installed copy gets a tfjs-node of its own, outside any node_modules that npm manages.
// The one there may be hoisted and shared, or read-only, and npm removes it whenever its download fails.
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { addonLoads, addonRemedy, installAddon, placeWindowsLibrary } from "./addon.js";
import { withSetupLock } from "./lock.js";
import { cache, fail, npm, root, say, tfjsNodeUnder } from "./programs.js";

const require = createRequire(import.meta.url);

function canWrite(folder) {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function fetchTfjsNode(home) {
  const manifest = require.resolve("@tensorflow/tfjs/package.json");
  // The two are released together, and tfjs-node asks for exactly its own version of tfjs.
  const dependencies = { "@tensorflow/tfjs-node": require(manifest).version };
  say(`installing tfjs-node in ${home}`);
  rmSync(join(home, "node_modules"), { recursive: true, force: true });
  writeFileSync(join(home, "package.json"), JSON.stringify({ private: true, dependencies }));
  const flags = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"];
  if (!npm(["install", "--prefix", home, ...flags], { cwd: home }))
    fail("npm could not install tfjs-node. Check that `npm` runs and reaches its registry, and try again.");

  // It must register its backend with our tfjs, not with a second copy. Windows lets any user make a junction.
  const scope = realpathSync(dirname(tfjsNodeUnder(home)));
  for (const name of readdirSync(scope)) if (name !== "tfjs-node") rmSync(join(scope, name), { recursive: true });
  for (const name of ["tfjs", "tfjs-core"]) {
    const ours = dirname(createRequire(manifest).resolve(`@tensorflow/${name}/package.json`));
    symlinkSync(relative(scope, ours), join(scope, name), "junction");
  }
}

function install(project, workFolder, prepare) {
  const folder = tfjsNodeUnder(project);
  return withSetupLock(() => {
    if (addonLoads(folder)) return;
    prepare?.(project);
    if (installAddon(folder, workFolder)) say(`the native addon is ready, in ${folder}`);
    else say(`tfjs-node's native addon is missing. ${addonRemedy("betarho setup", workFolder)}`);
  }, workFolder);
}

export async function provideAddon(inUse, { everyones, users }) {
  if (inUse && addonLoads(inUse)) return say(`tfjs-node's native addon already works, in ${inUse}`);
  if (inUse && canWrite(inUse) && placeWindowsLibrary(inUse) && addonLoads(inUse)) return;

  // A clone keeps its addon where `npm run setup` looks for it. npm never packs the lock file.
  const isClone = existsSync(join(root, "package-lock.json")) && inUse !== tfjsNodeUnder(users);
  if (isClone && existsSync(tfjsNodeUnder(root)) && canWrite(tfjsNodeUnder(root))) return install(root, cache);

  // The user's own is loaded first, so a broken one must be replaced.
  const home =
    (existsSync(users) ? [users] : [everyones, users]).find(canWrite) ??
    fail(
      `neither ${everyones} nor ${users} can be written to. Set XDG_CACHE_HOME to a folder that can, here and for fits.`,
    );
  if (home === users) say(`this is for the current user alone. For all, run it as one who can write to ${everyones}`);
  await install(home, home, fetchTfjsNode);
}
