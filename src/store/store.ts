/** Large values kept beside a record, by name. */
export type Blobs = Record<string, Uint8Array>;

export interface Swap {
  /** The record as last read. `undefined`: it must not exist yet. */
  expected: string | undefined;
  record: string;
  blobs?: Blobs;
}

/** Keeps records of text, each with its blobs. IDs are those of ids.ts. A write that has resolved is durable. */
export interface Store {
  /** Set where this is one owner's view. */
  readonly owner?: string;
  read(id: string): Promise<string | undefined>;
  readBlob(id: string, name: string): Promise<Uint8Array | undefined>;
  /** Compare-and-swap: writes the record and adds the blobs only if the record is still `expected`. */
  swap(id: string, change: Swap): Promise<boolean>;
  /** Removes a record with its blobs, and gives its last text. */
  remove(id: string): Promise<string | undefined>;
  /** The IDs with a prefix, newest first, from just after the ID `cursor`. */
  list(prefix: string, limit: number, cursor?: string): Promise<string[]>;
}

/** Whether a write failed for want of room: on the disk, in Redis's memory, or on Redis's disk. */
export function isStoreFull(error: unknown): boolean {
  const { code, name, message } = error as NodeJS.ErrnoException;
  return code === "ENOSPC" || code === "EDQUOT" || (name === "ReplyError" && /\b(OOM|MISCONF)\b/.test(message));
}

export const STORE_FULL = {
  code: "storage_full",
  message: "The service's storage is full: its disk, or Redis's memory. Delete fits or datasets, or give it more room.",
};
