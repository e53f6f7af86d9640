import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { openLocalStorage, openRedisStorage, type Storage } from "../../src/queue/storage.ts";
import { startRedis } from "./redis.ts";

export const silent = pino({ level: "silent" });
export const modes = ["local", "redis"];

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "betarho-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** An empty store and queue, for the current test. `reopen` opens the same place anew, as a restart would. */
export async function freshStorage(mode) {
  const redis = mode === "redis" ? await startRedis() : undefined;
  if (redis) onTestFinished(() => redis.stop());
  const folder = temporaryFolder();
  async function reopen(): Promise<Storage> {
    const storage = await (redis ? openRedisStorage(redis.url, silent) : openLocalStorage(folder, silent));
    onTestFinished(storage.close);
    return storage;
  }
  return { ...(await reopen()), reopen, folder, redis };
}
