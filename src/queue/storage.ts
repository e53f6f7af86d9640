// Opens a store and a queue that belong together.
import type { Logger } from "pino";
import { unusableFolder } from "../store/folder-lock.ts";
import { openLocalStore } from "../store/local-store.ts";
import type { Store } from "../store/store.ts";
import { createLocalQueue } from "./local-queue.ts";
import type { Queue } from "./queue.ts";

export interface Storage {
  store: Store;
  queue: Queue;
  /** False while Redis is out of reach. */
  isAvailable: () => boolean;
  close: () => Promise<void>;
}

export async function openLocalStorage(folder: string): Promise<Storage> {
  const store = await openLocalStore(folder).catch(unusableFolder);
  const queue = createLocalQueue();
  return { store, queue, isAvailable: () => true, close: () => queue.close() };
}

/** With `replyTimeout`, a Redis that is silent for so many milliseconds counts as out of reach. */
export async function openRedisStorage(url: string, log: Logger, replyTimeout?: number): Promise<Storage> {
  // BullMQ and ioredis load only here, so that a local service starts without them.
  const { openRedisQueue } = await import("./redis-queue.ts");
  const { openRedis } = await import("./redis-connection.ts");
  const connection = await openRedis(url, log, replyTimeout);
  const queue = await openRedisQueue(connection, log);
  return {
    store: connection.store,
    queue,
    isAvailable: connection.isAvailable,
    async close() {
      await queue.close();
      connection.close();
    },
  };
}
