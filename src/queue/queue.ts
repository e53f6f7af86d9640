export interface Consumer {
  /** Takes no more IDs, and waits for the handlers that are running. */
  close(): Promise<void>;
}

/** Hands out job IDs in order, each at least once. All else about a job is in the store. */
export interface Queue {
  /** Does nothing if the ID is already waiting or being handled. */
  add(id: string): Promise<void>;
  /** An ID whose handler rejects is handed out again after RETRY_DELAY_MS. */
  consume(concurrency: number, handle: (id: string) => Promise<void>): Promise<Consumer>;
  close(): Promise<void>;
}

export const RETRY_DELAY_MS = 1000;

/** Each lane has its own queue, slots and threads, so that a fit never waits behind a study or a recovery. */
export const lanes = ["fits", "batches"] as const;

export type Queues = Record<(typeof lanes)[number], Queue>;
