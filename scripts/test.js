// `npm test` and `npm run test:all`: every check, from a fresh clone. Arguments go to vitest.
import { setUp } from "./setup/index.js";
import { fail, npm, say } from "./setup/programs.js";
import { requireChromium, requireRedis } from "./setup/test-programs.js";

const inCi = process.env.CI === "true";
await setUp({ retryAddon: inCi, requireAddon: inCi, rebuild: true });
requireRedis();
requireChromium();

const checks = [
  { name: "format", command: ["prettier", "--check", "."] },
  { name: "lint", command: ["oxlint", "--type-aware", "--deny-warnings"] },
  { name: "tests", command: ["vitest", "run", ...process.argv.slice(2)] },
];

for (const { name, command } of checks) {
  say(`${name}: ${command.join(" ")}`);
  if (!npm(["exec", "--no", "--", ...command], { stdio: "inherit" })) fail(`${name} failed.`);
}
