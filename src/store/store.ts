import type { Notice } from "../notices.ts";

/** Large values kept beside a record, by name. */
export type Blobs = Record<string, Uint8Array>;

export interface Swap {
  /** The record as last read. `undefined`: it must not exist yet. */
  expected: string | undefined;
  record: string;
  blobs?: Blobs;
  /** The names of blobs to remove in the same step. */
  drops?: string[];
  /** Another record, which must still have this text. */
  requires?: { id: string; record: string };
  /** For a small change that stops work, which must get through when the store is full. */
  mayUseReserve?: boolean;
  /** For progress, which need not wait for a replica. */
  mayBeLost?: boolean;
}

/** Keeps records of text, each with its blobs. IDs are those of ids.ts. A write that has resolved is durable. */
export interface Store {
  /** Set where this is one owner's view. */
  readonly owner?: string;
  read(id: string): Promise<string | undefined>;
  readBlob(id: string, name: string): Promise<Uint8Array | undefined>;
  /** Compare-and-swap: writes the record and adds the blobs only if the record is still `expected`. */
  swap(id: string, change: Swap): Promise<boolean>;
  /** Removes a record with its blobs, and gives its last text. With `expected`, only if that is its text. */
  remove(id: string, expected?: string): Promise<string | undefined>;
  /** The IDs with a prefix, newest first, from just after the ID `cursor`. */
  list(prefix: string, limit: number, cursor?: string): Promise<string[]>;
  /** Removes blobs that no record names, as a crash can leave. Called often, so it paces itself. */
  tidy?(): Promise<void>;
  /** Throws an OutageError if the blobs are kept elsewhere, and cannot be reached. */
  checkBlobs?(): Promise<void>;
}

/** What a migration must know of a folder or a Redis, beyond its store. */
export interface Inventory {
  prefixes(): Promise<string[]>;
  /** Those kept beside the record, and not on S3. */
  blobNames(id: string): Promise<string[]>;
}

/** Redis, the blob store or the data folder cannot be used for now. A write that ends so may or may not have been made. */
export class OutageError extends Error {
  override readonly name = "OutageError";
  readonly code: string;

  constructor({ code, message }: Notice, cause?: unknown) {
    super(message, { cause });
    this.code = code;
  }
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
