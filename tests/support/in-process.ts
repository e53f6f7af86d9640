import { pino } from "pino";
import { onTestFinished } from "vitest";
import { startService } from "../../src/api/service.ts";
import { readSettings } from "../../src/settings.ts";
import { startRedis } from "./redis.ts";
import { clientFor } from "./service.ts";
import { temporaryFolder } from "./storage.ts";

/** A service in this process, for the current test. It has no worker unless the settings say so. */
export async function serve(settings = {}, mode = "local", dump?) {
  const redis = mode === "redis" ? await startRedis(dump) : undefined;
  if (redis) onTestFinished(() => redis.stop());
  const folder = temporaryFolder();
  const logs: string[] = [];
  const defaults = {
    PORT: "0",
    BETARHO_WORKERS: "0",
    BETARHO_THREADS: "1",
    BETARHO_DATA_DIR: folder,
    REDIS_URL: redis?.url,
  };
  const log = pino({ level: "debug" }, { write: (line) => logs.push(line) });
  const { url, close } = await startService(readSettings({ ...defaults, ...settings }), log);
  onTestFinished(close);
  return { ...clientFor(url), close, logs, folder, redis };
}
