// Before a write or a removal touches S3, it leaves a note in the record store of the objects that it may orphan.
// An object is deleted only if a note lists it and its item does not name it. The bucket is never listed, so an empty
// Redis, or another installation's, deletes nothing.
import { allFinished } from "./all-finished.ts";
import type { Bucket } from "./bucket.ts";
import { decodeRecord, encodeRecord, FormatError } from "./format.ts";
import { newId } from "./ids.ts";
import type { Store } from "./store.ts";

export const INTENT_PREFIX = "intent";

interface Plan {
  item: string;
  /** The keys of objects about to be uploaded. No key is ever used twice. */
  adds: string[];
  /** The keys of objects that the item is about to stop naming. */
  drops: string[];
}

interface Note extends Plan {
  /** When its writer counts as dead. A wrong clock costs that writer another try, and no data. */
  dueAt: number;
  isClosed?: true;
}

/** As a swap's `requires`, it stops a writer that was given up for dead from naming objects that are gone. */
export interface Intent {
  id: string;
  record: string;
}

const GRACE_MS = 30_000;
/** The slowest upload that is waited for: 50 kB a second. */
const BYTES_PER_MS = 50;
/** How long one call of `tidy` goes on taking notes, and how many at once. */
const TIDY_MS = 2000;
const NOTES_AT_ONCE = 16;

const noteOf = ({ record }: Intent): Note => decodeRecord(record) as Note;

/**
 * An empty object that exists while an upload is undecided. A backup can hold the note of an upload that went on to
 * succeed: its marker is gone by then, so a restored copy leaves those objects alone.
 */
const markerOf = ({ id }: Intent): string => `${id}.open`;

export class Intents {
  readonly #records: Store;
  readonly #bucket: Bucket | undefined;
  #cursor: string | undefined;
  #tidying: Promise<void> | undefined;

  /** Without a bucket, notes are left for a process that has one. */
  constructor(records: Store, bucket: Bucket | undefined) {
    this.#records = records;
    this.#bucket = bucket;
  }

  async open(plan: Plan, { bytes = 0, mayUseReserve = false }): Promise<Intent> {
    const uploadsTo = plan.adds.length > 0 ? this.#bucket : undefined;
    // Or else each try during an outage would leave a note.
    if (uploadsTo?.isAway()) await uploadsTo.check();
    const dueAt = Date.now() + GRACE_MS + Math.ceil(bytes / BYTES_PER_MS);
    const intent = { id: newId(INTENT_PREFIX), record: encodeRecord({ ...plan, dueAt }) };
    await this.#records.swap(intent.id, { expected: undefined, record: intent.record, mayUseReserve });
    await uploadsTo?.put(markerOf(intent), new Uint8Array());
    return intent;
  }

  async isOpen({ id, record }: Intent): Promise<boolean> {
    return (await this.#records.read(id)) === record;
  }

  /** For the writer, once it knows whether its change was made. It never fails: what it cannot do, `tidy` does. */
  async finish(intent: Intent): Promise<void> {
    const { adds, drops } = noteOf(intent);
    if (this.#bucket && !this.#bucket.isAway())
      await this.#clear(this.#bucket, intent, [...adds, ...drops]).catch(() => undefined);
  }

  tidy(): Promise<void> {
    return (this.#tidying ??= this.#tidySome().finally(() => (this.#tidying = undefined)));
  }

  /** For when no other writer should be at work. One that is has to try again. */
  settleAll(): Promise<void> {
    return this.#tidySome(Infinity, Infinity);
  }

  async #tidySome(now = Date.now(), milliseconds = TIDY_MS): Promise<void> {
    const [bucket, end] = [this.#bucket, performance.now() + milliseconds];
    if (!bucket) return;
    do {
      const ids = await this.#records.list(INTENT_PREFIX, NOTES_AT_ONCE, this.#cursor);
      this.#cursor = ids.length < NOTES_AT_ONCE ? undefined : ids.at(-1);
      await allFinished(
        ids.map((id) =>
          this.#settle(bucket, id, now).catch((error: unknown) => {
            if (!(error instanceof FormatError)) throw error; // A later release's note is for that release.
          }),
        ),
      );
    } while (this.#cursor !== undefined && performance.now() < end);
  }

  async #settle(bucket: Bucket, id: string, now: number): Promise<void> {
    const record = await this.#records.read(id);
    if (record === undefined) return;
    const intent = { id, record };
    const note = noteOf(intent);
    const hasUploads = note.adds.length > 0;
    if (now < note.dueAt && (hasUploads || (await this.#records.read(note.item)) !== undefined)) return;
    // Also if it is closed already: this waits until a replica has all that is read below.
    const closing = { expected: record, record: encodeRecord({ ...note, isClosed: true }), mayUseReserve: true };
    if (!(await this.#records.swap(id, closing))) return;
    const isUndecided = hasUploads && (await bucket.has(markerOf(intent)));
    await this.#clear(bucket, intent, isUndecided ? [...note.adds, ...note.drops] : note.drops);
  }

  async #clear(bucket: Bucket, intent: Intent, keys: string[]): Promise<void> {
    const { item, adds } = noteOf(intent);
    // Searching the text also spares the objects of a record that this release cannot decode.
    const text = (await this.#records.read(item)) ?? "";
    await allFinished(keys.filter((key) => !text.includes(key)).map((key) => bucket.delete(key)));
    if (adds.length > 0) await bucket.delete(markerOf(intent));
    await this.#records.remove(intent.id);
  }
}
