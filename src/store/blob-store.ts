// Keeps a store's blobs on S3. Each write uploads objects under keys of its own, and then swaps in a record that names
// them. So a record names only whole objects, and the loser of a race touches none but its own.
import { randomBytes } from "node:crypto";
import type { Logger } from "pino";
import { allFinished } from "./all-finished.ts";
import type { Bucket } from "./bucket.ts";
import { unwrap, wrap, type Envelope } from "./envelope.ts";
import { FormatError } from "./format.ts";
import { Intents, type Intent } from "./intents.ts";
import { OutageError, type Store, type Swap } from "./store.ts";

const BLOB_FAULTS = {
  blob_store_not_set: "This item's data is on S3, and BETARHO_BLOB_URL is not set. Set it for every process.",
  blob_missing:
    "This item's data is missing from the blob store. Check that BETARHO_BLOB_URL names the bucket and prefix that " +
    "it was stored in, or restore the object from a backup.",
  blob_damaged: "This item's data in the blob store is not what was written. Restore the object from a backup.",
};

/** No record is this: all are JSON. */
const NO_SUCH_TEXT = "\0";
const TOO_SLOW = { code: "blob_store_unreachable", message: "A write to the blob store took too long. Try again." };

/** A record is there, but a blob that it names cannot be had, and trying again will not help. */
export class BlobError extends FormatError {
  readonly code: keyof typeof BLOB_FAULTS;

  constructor(code: keyof typeof BLOB_FAULTS) {
    super(BLOB_FAULTS[code]);
    this.code = code;
  }
}

type Objects = Envelope["objects"];

const keysOf = (objects: Objects): string[] => Object.values(objects).map(({ key }) => key);

/** Without a bucket, new blobs stay beside their records. */
export function createBlobStore(records: Store, bucket: Bucket | undefined, log: Logger): Store {
  const intents = new Intents(records, bucket);

  async function open(id: string): Promise<{ text?: string; record?: string; objects: Objects }> {
    const text = await records.read(id);
    return text === undefined ? { objects: {} } : { text, ...unwrap(text) };
  }

  /** Gives the objects that it made, and their note, if the change touches S3 at all. */
  async function prepare(id: string, change: Swap, drops: string[]): Promise<{ made: Objects; intent?: Intent }> {
    const write = randomBytes(12).toString("hex");
    const uploads = Object.entries((bucket && change.blobs) ?? {}).map(([name, blob]) => ({
      name,
      blob,
      key: `${id}.${name}.${write}`,
    }));
    if (uploads.length + drops.length === 0) return { made: {} };
    const bytes = Object.values(change.blobs ?? {}).reduce((sum, blob) => sum + blob.length, 0);
    const plan = { item: id, adds: uploads.map(({ key }) => key), drops };
    const intent = await intents.open(plan, { bytes, mayUseReserve: change.mayUseReserve });
    // An upload that fails may yet arrive, so its note stays until it is due.
    const made = await allFinished(uploads.map(async ({ name, key, blob }) => [name, await bucket!.put(key, blob)]));
    return { made: Object.fromEntries(made) as Objects, intent };
  }

  async function swap(id: string, change: Swap): Promise<boolean> {
    const { expected, record, blobs = {}, drops = [], mayBeLost } = change;
    const replaced = [...Object.keys(blobs), ...drops];
    for (;;) {
      const { text, objects, record: current } = await open(id);
      // Through Redis, a refusal also waits until a replica has the record that caused it.
      if (current !== expected) return records.swap(id, { expected: NO_SUCH_TEXT, record, mayBeLost });
      const kept = Object.fromEntries(Object.entries(objects).filter(([name]) => !replaced.includes(name)));
      const dropped = replaced.flatMap((name) => objects[name]?.key ?? []);
      const { made, intent } = await prepare(id, change, dropped);
      const wrapped = wrap({ objects: { ...kept, ...made }, record });
      // If this throws, it may have been made. `tidy` finds out.
      const isMade = await records.swap(id, {
        ...change,
        ...(bucket && { blobs: undefined, drops: replaced }),
        expected: text,
        record: wrapped,
        requires: intent,
      });
      if (intent && !isMade && !(await intents.isOpen(intent))) {
        // It was given up for dead, perhaps before the last of its objects arrived.
        await intents.finish(await intents.open({ item: id, adds: [], drops: keysOf(made) }, { mayUseReserve: true }));
        throw new OutageError(TOO_SLOW);
      }
      if (intent) await intents.finish(intent);
      if (isMade) return true;
    }
  }

  async function readBlob(id: string, name: string): Promise<Uint8Array | undefined> {
    let object = (await open(id)).objects[name];
    for (;;) {
      if (object && !bucket) throw new BlobError("blob_store_not_set");
      const blob = object ? await bucket!.get(object) : await records.readBlob(id, name);
      if (blob instanceof Uint8Array) return blob;
      // It may have been removed, replaced or moved meanwhile.
      const latest = (await open(id)).objects[name];
      if (latest?.key === object?.key) {
        if (blob === undefined) return undefined;
        log.error({ item: id, object: object.key }, `An object in the blob store is ${blob}`);
        throw new BlobError(`blob_${blob}`);
      }
      object = latest;
    }
  }

  async function remove(id: string, expected?: string): Promise<string | undefined> {
    let noted: { drops: string[]; intent?: Intent } = { drops: [] };
    for (;;) {
      const { text, record, objects } = await open(id);
      if (text === undefined || (expected !== undefined && record !== expected)) return undefined;
      const drops = keysOf(objects);
      // A running job's record changes often, and its objects seldom.
      if (drops.some((key) => !noted.drops.includes(key)))
        noted = { drops, intent: await intents.open({ item: id, adds: [], drops }, { mayUseReserve: true }) };
      if ((await records.remove(id, text)) === undefined) continue;
      if (noted.intent) await intents.finish(noted.intent);
      return record;
    }
  }

  return {
    read: async (id) => (await open(id)).record,
    readBlob,
    swap,
    remove,
    list: (prefix, limit, cursor) => records.list(prefix, limit, cursor),
    tidy: () => intents.tidy(),
    checkBlobs: async () => bucket?.check(),
  };
}

/** Needed also without a URL, to read the records of items whose blobs are on S3. A swap's `requires` is its own. */
export async function withBlobsAt(
  store: Store,
  blobUrl: string | undefined,
  log: Logger,
): Promise<{ store: Store; close(this: void): void }> {
  const bucket = blobUrl === undefined ? undefined : await (await import("./bucket.ts")).openBucket(blobUrl);
  return { store: createBlobStore(store, bucket, log), close: () => bucket?.close() };
}
