import { runUntilSignalled } from "../../workers/process.ts";
import { startService } from "./service.ts";

await runUntilSignalled(startService);
