import { addonFailedBefore, addonLoads, addonRemedy, installAddon } from "./addon.js";
import { build, buildIsCurrent } from "./build.js";
import { withSetupLock } from "./lock.js";
import { installPackages, packagesAreCurrent } from "./packages.js";
import { fail, say } from "./programs.js";

/** Runs a step only if it is needed, and still needed once any other set-up has finished. */
async function ensure(isDone, step) {
  if (isDone()) return;
  await withSetupLock(() => isDone() || step());
}

/** Installs and builds whatever is missing or out of date. Writes nothing when all is current. */
export async function setUp({ retryAddon = false, requireAddon = false, rebuild = false, skipAddon = false } = {}) {
  await ensure(packagesAreCurrent, installPackages);

  if (!skipAddon && !addonLoads()) {
    await ensure(() => addonLoads() || (addonFailedBefore() && !retryAddon), installAddon);
    if (addonLoads()) say("the native addon is ready");
    else if (requireAddon) fail(`tfjs-node's native addon is required here, and is missing. ${addonRemedy}`);
    else say(`tfjs-node's native addon is missing, so fits will use the slower wasm backend. ${addonRemedy}`);
  }

  await ensure(() => !rebuild && buildIsCurrent(), build);
}
