// Opens a store and a queue that belong together.
import type { Logger } from "pino";
import { unusableFolder } from "../store/folder-lock.ts";
import { openLocalStore } from "../store/local-store.ts";
import type { Store } from "../store/store.ts";
import { createLocalQueue } from "./local-queue.ts";
import { lanes, type Queues } from "./queue.ts";

export interface Storage {
  store: Store;
  queues: Queues;
  /** False while Redis is out of reach. */
  isAvailable: () => boolean;
  close: () => Promise<void>;
}

async function closeAll(queues: Queues): Promise<void> {
  await Promise.all(lanes.map((lane) => queues[lane].close()));
}

export async function openLocalStorage(folder: string): Promise<Storage> {
  const store = await openLocalStore(folder).catch(unusableFolder);
  const queues = { fits: createLocalQueue(), batches: createLocalQueue() };
  return { store, queues, isAvailable: () => true, close: () => closeAll(queues) };
}

/** With `replyTimeout`, a Redis that is silent for so many milliseconds counts as out of reach. */
export async function openRedisStorage(url: string, log: Logger, replyTimeout?: number): Promise<Storage> {
  // BullMQ and ioredis load only here, so that a local service starts without them.
  const { openRedisQueue } = await import("./redis-queue.ts");
  const { openRedis } = await import("./redis-connection.ts");
  const { redis, store, isAvailable, close } = await openRedis(url, log, replyTimeout);
  const queues = {
    fits: await openRedisQueue("fits", redis, log),
    batches: await openRedisQueue("batches", redis, log),
  };
  return {
    store,
    queues,
    isAvailable,
    async close() {
      await closeAll(queues);
      close();
    },
  };
}
