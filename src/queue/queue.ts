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
