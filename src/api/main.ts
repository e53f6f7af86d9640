import { requireSupportedNode } from "#setup/node-version";

requireSupportedNode();
const { runUntilSignalled } = await import("../../workers/process.ts");
const { startService } = await import("./service.ts");
await runUntilSignalled(startService);
