import { existsSync } from "node:fs";

/** CI always runs the native addon's tests; elsewhere they are reported as skipped where it could not be installed. */
export const testsAddon =
  Boolean(process.env.CI) ||
  existsSync(new URL("../../node_modules/@tensorflow/tfjs-node/lib/napi-v8/tfjs_binding.node", import.meta.url));
