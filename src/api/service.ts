import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
import { createMetrics } from "../../workers/monitor.ts";
import { startInSteps, type Running } from "../../workers/process.ts";
import { startWorker } from "../../workers/worker.ts";
import { InputError } from "../notices.ts";
import { placesIn } from "../queue/fair-order.ts";
import { Housekeeper } from "../queue/housekeeper.ts";
import { openLocalStorage, openRedisStorage } from "../queue/storage.ts";
import type { Settings } from "../settings.ts";
import { lockFolder } from "../store/folder-lock.ts";
import { OutageError } from "../store/store.ts";
import { refuseOpenService } from "./access.ts";
import { createApi } from "./app.ts";
import type { ServiceContext } from "./context.ts";
import { createThreads } from "./threads.ts";

/** A Redis that hangs is answered for as one that is down. */
const REDIS_REPLY_MS = 5000;
const SWEEP_INTERVAL_MS = 5000;

async function keepHouse({ housekeeper, closing, log }: ServiceContext): Promise<void> {
  do {
    await housekeeper.sweep().catch((error: unknown) => {
      if (!(error instanceof OutageError)) log.warn({ err: error }, "Housekeeping failed, and will be tried again");
    });
  } while (await delay(SWEEP_INTERVAL_MS, true, { signal: closing }).catch(() => false));
}

/** Starts the API, with its own workers unless `settings.workers` is 0. */
export function startService(settings: Settings, log: Logger): Promise<Running & { url: string }> {
  const { host, port, redisUrl, dataFolder, blobUrl, workers } = settings;
  return startInSteps(async (onClose) => {
    refuseOpenService(settings);
    if (!redisUrl) onClose(await lockFolder(dataFolder));
    const options = { blobUrl, replyTimeout: REDIS_REPLY_MS };
    const storage = await (redisUrl
      ? openRedisStorage(redisUrl, log, options)
      : openLocalStorage(dataFolder, log, options));
    onClose(storage.close);
    log.info(`Keeping data in ${redisUrl ? "Redis" : dataFolder}${blobUrl ? `, and its blobs in ${blobUrl}` : ""}`);
    if (workers === 0 && !redisUrl) log.warn("With no workers and no Redis, fits wait until a restart with workers");

    const threads = createThreads(settings, storage.store);
    onClose(threads.close);
    const stopping = new AbortController();
    const housekeeper = new Housekeeper(storage, log, settings.retentionDays);
    const metrics = createMetrics();
    const context = {
      storage,
      threads,
      placeOf: placesIn(storage.queue),
      housekeeper,
      settings,
      metrics,
      closing: stopping.signal,
      log,
    };
    const worker = workers > 0 ? startWorker(storage, settings, log, metrics) : undefined;
    onClose(async () => (await worker?.catch(() => undefined))?.close());
    const [api] = await Promise.all([createApi(context), threads.wake(), worker]);

    onClose(() => api.close());
    const url = await api
      .listen({ host, port, listenTextResolver: (address) => `Listening at ${address}` })
      .catch((error: Error) => {
        throw new InputError("cannot_listen", `Cannot listen: ${error.message}. Set another HOST or PORT.`);
      });
    const housekeeping = keepHouse(context);
    onClose(() => {
      stopping.abort();
      return housekeeping;
    });
    return { url };
  });
}
