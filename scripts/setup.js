// Runs before start, worker, demo and bench. `npm run setup` adds --again, to redo the build and retry a failed addon.
// `prepare` adds --build-only: npm runs it to pack, or to install from git, where an addon would be thrown away.
import { setUp } from "./setup/index.js";

const again = process.argv.includes("--again");
await setUp({ retryAddon: again, rebuild: again, skipAddon: process.argv.includes("--build-only") });
