import { requireSupportedNode } from "#setup/node-version";

requireSupportedNode();
const { runUntilSignalled } = await import("./process.ts");
const { startRedisWorker } = await import("./worker.ts");
await runUntilSignalled(startRedisWorker);
