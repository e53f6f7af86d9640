import { runUntilSignalled } from "./process.ts";
import { startRedisWorker } from "./worker.ts";

await runUntilSignalled(startRedisWorker);
