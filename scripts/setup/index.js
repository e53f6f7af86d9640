import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addonLoads, addonRemedy, installAddon } from "./addon.js";
import { build, buildIsCurrent } from "./build.js";
import { withSetupLock } from "./lock.js";
import { installPackages, packagesAreCurrent } from "./packages.js";
import { cache, fail, root, say, tfjsNodeUnder } from "./programs.js";

const tfjsNode = tfjsNodeUnder(root);
const failedMark = join(root, "node_modules/.betarho-addon-failed");
const remedy = addonRemedy("npm run setup", cache);

/** A failure is remembered, so that later commands do not wait for it again. */
function attemptAddon() {
  if (installAddon(tfjsNode, cache)) rmSync(failedMark, { force: true });
  else writeFileSync(failedMark, "");
}

/** Runs a step only if it is needed, and still needed once any other set-up has finished. */
async function ensure(isDone, step) {
  if (isDone()) return;
  await withSetupLock(() => isDone() || step());
}

/** Installs and builds whatever is missing or out of date. Writes nothing when all is current. */
export async function setUp({ retryAddon = false, requireAddon = false, rebuild = false, skipAddon = false } = {}) {
  await ensure(packagesAreCurrent, installPackages);

  if (!skipAddon && !addonLoads(tfjsNode)) {
    await ensure(() => addonLoads(tfjsNode) || (existsSync(failedMark) && !retryAddon), attemptAddon);
    if (addonLoads(tfjsNode)) say("the native addon is ready");
    else if (requireAddon) fail(`tfjs-node's native addon is required here, and is missing. ${remedy}`);
    else say(`tfjs-node's native addon is missing, so fits will use the slower wasm backend. ${remedy}`);
  }

  await ensure(() => !rebuild && buildIsCurrent(), build);
}
