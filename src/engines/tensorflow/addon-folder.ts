// Where tfjs-node is: as `betarho setup` installed it, else as npm did.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { cacheFolder } from "../../vector/native/build.ts";

const require = createRequire(import.meta.url);

/** Where `betarho setup` may install. Each links to one copy of tfjs, so the user's is named after that copy. */
export function addonHomes(): { everyones: string; users: string } {
  const manifest = require.resolve("@tensorflow/tfjs/package.json");
  const { version } = require(manifest) as { version: string };
  const copy = createHash("sha256").update(manifest).digest("hex").slice(0, 12);
  return {
    everyones: join(require.resolve("betarho/package.json"), `../.cache/tfjs-node-${version}`),
    users: join(dirname(cacheFolder()), `tfjs-node-${version}-${copy}`),
  };
}

/** The first tfjs-node that has an addon, whether or not that loads. */
export function addonFolder(): string | undefined {
  const { users, everyones } = addonHomes();
  const name = "@tensorflow/tfjs-node";
  return [join(users, "node_modules"), join(everyones, "node_modules"), ...(require.resolve.paths(name) ?? [])]
    .map((packages) => join(packages, name))
    .find((folder) => existsSync(join(folder, "lib/napi-v8/tfjs_binding.node")));
}
