import { decodeRecord, encodeRecord } from "./format.ts";
import { isId, newId, prefixOf } from "./ids.ts";
import type { Blobs, Store, Swap } from "./store.ts";

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export interface PageQuery {
  limit: number;
  cursor?: string;
}

export class TakenIdError extends Error {}

/** The typed records whose IDs share a prefix. Any text may be given as an ID: a foreign one is not found. */
export class Collection<Item extends { id: string }> {
  readonly #store: Store;
  readonly #prefix: string;

  constructor(store: Store, prefix: string) {
    this.#store = store;
    this.#prefix = prefix;
  }

  holds(id: string): boolean {
    return isId(id) && prefixOf(id) === this.#prefix;
  }

  newId(): string {
    return newId(this.#prefix, this.#store.owner);
  }

  async create(fields: Omit<Item, "id">, blobs?: Blobs, id = this.newId()): Promise<Item> {
    const item = { id, ...fields } as Item;
    const created = await this.#store.swap(id, { expected: undefined, record: encodeRecord(item), blobs });
    if (!created) throw new TakenIdError(`The ID ${id} is taken.`);
    return item;
  }

  async get(id: string): Promise<Item | undefined> {
    const text = this.holds(id) ? await this.#store.read(id) : undefined;
    return text === undefined ? undefined : (decodeRecord(text) as Item);
  }

  async getBlob(id: string, name: string): Promise<Uint8Array | undefined> {
    return this.holds(id) ? this.#store.readBlob(id, name) : undefined;
  }

  /** Gives `undefined` if any is missing. */
  async getBlobs<Name extends string>(
    id: string,
    names: readonly Name[],
  ): Promise<Record<Name, Uint8Array> | undefined> {
    const blobs = await Promise.all(names.map(async (name) => [name, await this.getBlob(id, name)] as const));
    return blobs.every(([, blob]) => blob) ? (Object.fromEntries(blobs) as Record<Name, Uint8Array>) : undefined;
  }

  /**
   * Changes a record atomically, and gives the new one. Gives `undefined`, and writes nothing, if the record is gone
   * or `change` declines. `change` is called again whenever another writer got there first.
   */
  async update(
    id: string,
    change: (item: Item) => Partial<Item> | undefined,
    blobs?: Blobs,
    options?: Pick<Swap, "mayUseReserve" | "mayBeLost">,
  ): Promise<Item | undefined> {
    for (;;) {
      const expected = this.holds(id) ? await this.#store.read(id) : undefined;
      if (expected === undefined) return undefined;
      const current = decodeRecord(expected) as Item;
      const changes = change(current);
      if (!changes) return undefined;
      const item = { ...current, ...changes };
      const record = encodeRecord(item);
      if (record === expected && !blobs) return item;
      if (await this.#store.swap(id, { expected, record, blobs, ...options })) return item;
    }
  }

  /** Gives the record as it last was. One in an unknown format is refused, and stays. */
  async remove(id: string): Promise<Item | undefined> {
    const text = (await this.get(id)) && (await this.#store.remove(id));
    return text === undefined ? undefined : (decodeRecord(text) as Item);
  }

  /** Newest first. */
  async page({ limit, cursor }: PageQuery): Promise<Page<Item>> {
    const ids = await this.#store.list(this.#prefix, limit + 1, cursor);
    const items = await Promise.all(ids.slice(0, limit).map((id) => this.get(id)));
    return {
      items: items.filter((item) => item !== undefined),
      nextCursor: ids.length > limit ? ids[limit - 1] : null,
    };
  }

  /** Oldest first. */
  async allIds(): Promise<string[]> {
    return (await this.#store.list(this.#prefix, Number.MAX_SAFE_INTEGER)).toReversed();
  }
}
