// Copies every item from one store to another, or moves one store's blobs to or from S3. It keeps no state of its own:
// each item is written in one step, and a second run skips those that it finds the same.
import type { Logger } from "pino";
import { InputError } from "../notices.ts";
import { allFinished } from "./all-finished.ts";
import { BlobError, createBlobStore } from "./blob-store.ts";
import type { Bucket } from "./bucket.ts";
import { CLAIM_PREFIX } from "./claims.ts";
import { unwrap } from "./envelope.ts";
import { prefixOf } from "./ids.ts";
import { INTENT_PREFIX, Intents } from "./intents.ts";
import type { Blobs, Inventory, Store } from "./store.ts";

/** Both sides of a migration in place have the same `records`, and those on one S3 prefix the same `bucket`. */
export interface Side {
  records: Store;
  inventory: Inventory;
  bucket: Bucket | undefined;
}

export interface Migration {
  /** How many items of each prefix were written. */
  written: Record<string, number>;
  bytes: number;
  /** How many were as they should be already. */
  skipped: number;
  /** Why each of the others was left, by ID. */
  left: Record<string, string>;
  /** The IDs that only the destination holds. */
  extra: string[];
}

interface Item {
  record: string;
  blobs: Blobs;
}

/** These describe a store itself, and mean nothing in another. */
const OWN_PREFIXES = [INTENT_PREFIX, "probe"];
/** Each is held in memory twice. */
const ITEMS_AT_ONCE = 4;

const DIFFERS = "The destination holds a different item with this ID. Give --replace to overwrite it.";
const CHANGED = "It changed meanwhile. Stop every service and worker, and run this again with --replace.";

async function idsOf({ records, inventory }: Side): Promise<string[]> {
  const prefixes = (await inventory.prefixes()).filter((prefix) => !OWN_PREFIXES.includes(prefix));
  return (await Promise.all(prefixes.sort().map((prefix) => records.list(prefix, Number.MAX_SAFE_INTEGER)))).flat();
}

/** The names of an item's blobs, by where they are. A kill can leave one in both places. */
async function namesOf({ records, inventory }: Side, id: string): Promise<{ beside: string[]; onS3: string[] }> {
  const { objects } = unwrap((await records.read(id)) ?? "");
  return { beside: await inventory.blobNames(id), onS3: Object.keys(objects) };
}

async function blobsOf(store: Store, id: string, names: string[]): Promise<Blobs> {
  const blobs = await allFinished([...new Set(names)].map(async (name) => [name, await store.readBlob(id, name)]));
  return Object.fromEntries(blobs.filter(([, blob]) => blob)) as Blobs;
}

function areSame(first: Blobs, second: Blobs): boolean {
  const names = Object.keys(first);
  return (
    names.length === Object.keys(second).length &&
    names.every((name) => name in second && Buffer.compare(first[name], second[name]) === 0)
  );
}

function misread(what: string): InputError {
  const message = `The destination did not give back ${what} as it was written. Check it, and run this again.`;
  return new InputError("migration_unverified", message);
}

/**
 * On one prefix, the destination may be a backup that names the source's own objects, which replacing an item would
 * delete. Nor could the source's objects be told from the copies later, to remove them.
 */
async function refuseSharing({ records }: Side, ids: string[]): Promise<void> {
  const message = "The source has objects under that S3 prefix. Give --to-blobs a prefix of its own.";
  for (const id of ids)
    if (Object.keys(unwrap((await records.read(id)) ?? "").objects).length > 0)
      throw new InputError("invalid_migration", message);
}

/** In place, a write gives up the only other copy, so the check must come before it. */
function readingBack(bucket: Bucket): Bucket {
  async function put(key: string, bytes: Uint8Array): ReturnType<Bucket["put"]> {
    const object = await bucket.put(key, bytes);
    if (typeof (await bucket.get(object)) === "string") throw misread(key);
    return object;
  }
  return { ...bucket, put };
}

/** Brings an item's blobs from S3 to its record. Until the last swap, its envelope still sends readers to S3. */
async function bringHome({ records, bucket }: Side, id: string, { record, blobs }: Item): Promise<boolean> {
  const text = await records.read(id);
  if (text === undefined || unwrap(text).record !== record) return false;
  if (!(await records.swap(id, { expected: text, record: text, blobs }))) return false;
  if (!areSame(blobs, await blobsOf(records, id, Object.keys(blobs)))) throw misread(id);
  const intents = new Intents(records, bucket);
  const drops = Object.values(unwrap(text).objects).map(({ key }) => key);
  const intent = await intents.open({ item: id, adds: [], drops }, {});
  const isMade = await records.swap(id, { expected: text, record, requires: intent });
  await intents.finish(intent);
  return isMade;
}

export async function migrate(
  from: Side,
  to: Side,
  { replace, log, onProgress }: { replace: boolean; log: Logger; onProgress: (done: number, all: number) => void },
): Promise<Migration> {
  const isInPlace = from.records === to.records;
  const source = createBlobStore(from.records, from.bucket, log);
  const destination = createBlobStore(to.records, isInPlace && to.bucket ? readingBack(to.bucket) : to.bucket, log);
  const outcome: Migration = { written: {}, bytes: 0, skipped: 0, left: {}, extra: [] };

  async function load(side: Side, id: string): Promise<Item | undefined> {
    const store = side === from ? source : destination;
    const record = await store.read(id);
    if (record === undefined) return undefined;
    const { beside, onS3 } = await namesOf(side, id);
    return { record, blobs: await blobsOf(store, id, [...beside, ...onS3]) };
  }

  /** A blob that the destination cannot give back is a difference like any other. */
  const hasArrived = (id: string, item: Item): Promise<boolean> =>
    load(to, id).then(
      (found) => item.record === found?.record && areSame(item.blobs, found.blobs),
      (error: unknown) => (error instanceof BlobError ? false : Promise.reject(error as Error)),
    );

  async function write(id: string, item: Item, expected: string | undefined, names: string[]): Promise<boolean> {
    if (isInPlace && !to.bucket) return bringHome(from, id, item);
    const drops = names.filter((name) => !(name in item.blobs));
    // In place, each write makes room, and a full Redis is the likeliest reason for it.
    return destination.swap(id, { ...item, expected, drops, mayUseReserve: isInPlace });
  }

  /** Gives the reason if it leaves the item. */
  async function move(id: string): Promise<string | undefined> {
    const { beside, onS3 } = await namesOf(to, id);
    const item = await load(from, id);
    if (!item) return undefined;
    const present = isInPlace ? item.record : await destination.read(id);
    const isSame = isInPlace || (present !== undefined && (await hasArrived(id, item)));
    if (present !== undefined && !isSame && !replace) return DIFFERS;
    if (isSame && (to.bucket ? beside : onS3).length === 0) {
      outcome.skipped++;
      return undefined;
    }
    if (!(await write(id, item, present, [...beside, ...onS3]))) return CHANGED;
    if (!(await hasArrived(id, item))) throw misread(id);
    const prefix = prefixOf(id);
    outcome.written[prefix] = (outcome.written[prefix] ?? 0) + 1;
    outcome.bytes += Object.values(item.blobs).reduce((sum, blob) => sum + blob.length, Buffer.byteLength(item.record));
    return undefined;
  }

  const ids = await idsOf(from);
  if (ids.length === 0) throw new InputError("nothing_to_migrate", "The source holds nothing. Check --from.");
  if (!isInPlace && to.bucket && to.bucket === from.bucket) await refuseSharing(from, ids);
  for (let first = 0; first < ids.length; first += ITEMS_AT_ONCE) {
    onProgress(first, ids.length);
    await allFinished(
      ids.slice(first, first + ITEMS_AT_ONCE).map(async (id) => {
        const reason = await move(id).catch(explainBlobError);
        if (reason) outcome.left[id] = reason;
      }),
    );
  }
  // What an earlier run left when it was killed. After a move from S3, no service would see to it.
  await new Intents(to.records, to.bucket ?? (isInPlace ? from.bucket : undefined)).settleAll();
  // Nothing keeps a service out of a Redis, but its work shows.
  const latest = new Set(await idsOf(from));
  for (const id of latest) if ((await source.read(id)) !== (await destination.read(id))) outcome.left[id] ??= CHANGED;
  // Claims expire by themselves.
  outcome.extra = (await idsOf(to)).filter((id) => !latest.has(id) && prefixOf(id) !== CLAIM_PREFIX);
  return outcome;
}

/** One lost object must not keep the rest from moving. */
function explainBlobError(error: unknown): string {
  if (!(error instanceof BlobError)) throw error;
  if (error.code !== "blob_store_not_set") return error.message;
  return "Its data is on S3. Say where, with --from-blobs.";
}
