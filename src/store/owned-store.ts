import { ownerOf } from "./ids.ts";
import type { Store } from "./store.ts";

const IDS_AT_ONCE = 2000;

/** A view in which other owners' items do not exist. Every request under /v1 gets one, so no route checks for itself. */
export function ownedBy(owner: string, store: Store): Store {
  const owns = (id: string): boolean => ownerOf(id) === owner;
  return {
    owner,
    read: async (id) => (owns(id) ? store.read(id) : undefined),
    readBlob: async (id, name) => (owns(id) ? store.readBlob(id, name) : undefined),
    swap: async (id, change) => owns(id) && store.swap(id, change),
    remove: async (id, expected) => (owns(id) ? store.remove(id, expected) : undefined),
    async list(prefix, limit, cursor) {
      const own: string[] = [];
      for (let after = cursor; ;) {
        const ids = await store.list(prefix, IDS_AT_ONCE, after);
        own.push(...ids.filter(owns));
        if (own.length >= limit || ids.length < IDS_AT_ONCE) return own.slice(0, limit);
        after = ids.at(-1);
      }
    },
  };
}
