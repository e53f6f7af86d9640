// `npm test` and `npm run test:quick`: every check, from a fresh clone. Arguments go to vitest.
import { existsSync } from "node:fs";
import { setUp } from "./setup/index.js";
import { fail, npm, say } from "./setup/programs.js";
import {
  requireChromium,
  requireClientLanguages,
  requireCompiler,
  requireCurl,
  requireFirefox,
  requirePdfReader,
  requireRedis,
  requireSeaweed,
  requireValkey,
} from "./setup/test-programs.js";

const inCi = process.env.CI === "true";
await setUp({ retryAddon: inCi, requireAddon: inCi, rebuild: true });
requireRedis();
requireValkey();
requireSeaweed();
requireChromium();
requireFirefox();
requirePdfReader();
requireCurl();
requireCompiler();
requireClientLanguages();

const checks = [
  { name: "format", command: ["exec", "--no", "--", "prettier", "--check", "."] },
  { name: "lint", command: ["run", "lint"] },
  { name: "tests", command: ["exec", "--no", "--", "vitest", "run", ...process.argv.slice(2)] },
];

for (const { name, command } of checks) {
  say(`${name}: npm ${command.join(" ")}`);
  if (!npm(command, { stdio: "inherit" })) fail(`${name} failed.`);
}

if (!existsSync(new URL("../../shared/reference", import.meta.url)))
  say("../shared is absent, so the tests on public data and on the whole simulated study were skipped.");
