import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildKernel } from "./kernel.js";
import { fail, root, run, say } from "./programs.js";

const sourceFolders = ["models", "src", "workers"];
const stamp = join(root, "dist/.built-from");

function filesUnder(folder, ending) {
  const names = readdirSync(join(root, folder), { recursive: true });
  return names.filter((name) => name.endsWith(ending)).map((name) => join(folder, name));
}

function sourceDigest() {
  const sources = sourceFolders.flatMap((folder) => filesUnder(folder, ".ts"));
  const hash = createHash("sha256");
  for (const file of ["tsconfig.json", "package-lock.json", ...sources]) {
    hash.update(file).update(readFileSync(join(root, file)));
  }
  return hash.digest("hex");
}

/** File by file, because a running service still loads its threads' code from dist/. */
function removeOutputsWithoutSource() {
  for (const output of filesUnder("dist", ".js")) {
    const stem = output.slice("dist/".length, -".js".length);
    if (existsSync(join(root, `${stem}.ts`))) continue;
    for (const ending of [".js", ".d.ts"]) rmSync(join(root, "dist", stem + ending), { force: true });
  }
}

export function buildIsCurrent() {
  return existsSync(stamp) && readFileSync(stamp, "utf8") === sourceDigest();
}

/** One run of tsc both checks the source's types and writes dist/. */
export async function build() {
  say("checking types and building");
  const digest = sourceDigest();
  rmSync(stamp, { force: true });
  if (!run(process.execPath, ["node_modules/typescript/bin/tsc"])) fail("the build failed: see the errors above.");
  await buildKernel();
  removeOutputsWithoutSource();
  writeFileSync(stamp, digest);
}
