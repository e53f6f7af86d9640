import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../support/storage.ts";
import { attempt, condaProgram, hasConda, root } from "./support.ts";

const entryPoints = ["dist/src/cli/main.js", "dist/src/api/main.js", "dist/workers/main.js", "scripts/setup.js"];
const importLibrary = [
  "-e",
  'import("betarho").then(() => console.log("loaded"), (error) => console.log(error.message))',
];
const refusal = (version) =>
  `betarho needs Node ^20.19.0 or >=22.12.0, and this is ${version}. Install a later Node.\n`;

function runNode(version, words) {
  const env = { PORT: "0", BETARHO_DATA_DIR: temporaryFolder() };
  return attempt(condaProgram("nodejs", version, "node"), words, { cwd: root, env });
}

describe.runIf(hasConda)("on real versions of Node", { tags: ["slow"] }, () => {
  // Node 18 fails as it links our modules, and 22.11 as it runs Fastify's.
  test.each(["18.20.5", "22.11.0"])("every entry point refuses %s in one line", async (version) => {
    for (const entry of entryPoints)
      expect(await runNode(version, [entry]), entry).toEqual({ status: 1, stdout: "", stderr: refusal(version) });
  });

  test("the library's import rejects on 22.11, and leaves its host running", async () => {
    expect(await runNode("22.11.0", importLibrary)).toMatchObject({ status: 0, stdout: refusal("22.11.0") });
  });

  test("22.12, the first that the range allows, loads the library and what crashed 22.11", async () => {
    expect(await runNode("22.12.0", importLibrary)).toMatchObject({ status: 0, stdout: "loaded\n" });
    expect(await runNode("22.12.0", ["-e", 'require("@fastify/swagger-ui")'])).toMatchObject({ status: 0 });
  });
});
