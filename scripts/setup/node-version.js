// Every entry point runs this first, so it imports nothing of ours and keeps to what Node 14 knows.
import { readFileSync } from "node:fs";

// Fastify's plugins `require` ES modules, which Node allows from 20.19 and 22.12.
const range = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).engines.node;

/** Reads only `^X.Y.0` and `>=X.Y.0`, as `semver` is not yet installed when a clone's set-up starts. */
function allows(part) {
  const [, sign, leastMajor, leastMinor] = /^(\^|>=)(\d+)\.(\d+)\.0$/.exec(part);
  const [major, minor] = process.versions.node.split(".").map(Number);
  return major === Number(leastMajor) ? minor >= Number(leastMinor) : sign === ">=" && major > Number(leastMajor);
}

export const nodeObstacle = range.split(" || ").some(allows)
  ? undefined
  : `betarho needs Node ${range.replace(/ \|\| /g, " or ")}, and this is ${process.versions.node}. Install a later Node.`;

/** Import the rest with `import()` afterwards: Node links all static imports, and may fail, before it runs any. */
export function requireSupportedNode() {
  if (!nodeObstacle) return;
  console.error(nodeObstacle);
  process.exit(1);
}
