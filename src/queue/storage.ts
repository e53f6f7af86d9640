// Opens a store and a queue that belong together.
import type { Logger } from "pino";
import { withBlobsAt } from "../store/blob-store.ts";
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

export interface StorageOptions {
  /** Where new blobs go. Default: beside their records. */
  blobUrl?: string;
  /** A Redis that is silent for so many milliseconds counts as out of reach. */
  replyTimeout?: number;
}

export async function openLocalStorage(
  folder: string,
  log: Logger,
  { blobUrl }: StorageOptions = {},
): Promise<Storage> {
  const { store, close } = await withBlobsAt(await openLocalStore(folder).catch(unusableFolder), blobUrl, log);
  const queue = createLocalQueue();
  return { store, queue, isAvailable: () => true, close: () => queue.close().finally(close) };
}

export async function openRedisStorage(url: string, log: Logger, options: StorageOptions = {}): Promise<Storage> {
  // BullMQ and ioredis load only here, so that a local service starts without them.
  const { openRedisQueue } = await import("./redis-queue.ts");
  const { openRedis } = await import("./redis-connection.ts");
  const connection = await openRedis(url, log, options.replyTimeout);
  try {
    const { store, close } = await withBlobsAt(connection.store, options.blobUrl, log);
    const queue = await openRedisQueue(connection, log);
    const { isAvailable } = connection;
    return { store, queue, isAvailable, close: () => queue.close().finally(connection.close).finally(close) };
  } catch (error) {
    connection.close();
    throw error;
  }
}
