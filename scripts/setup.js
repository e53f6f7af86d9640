// Runs before start, worker, demo and bench. `npm run setup` adds --again, to redo the build and retry a failed addon.
import { setUp } from "./setup/index.js";

const again = process.argv.includes("--again");
await setUp({ retryAddon: again, rebuild: again });
