// A store in Redis: a hash per item, and a sorted set of IDs per prefix. The hash holds `record`, and for each blob
// `blob:NAME`, the number of its pieces, and `blob:NAME:0` onward. Redis serves nobody else while it takes or gives
// a value, so a whole fit's draws in one would hold up every poll.
import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import { prefixOf } from "./ids.ts";
import type { Blobs, Store } from "./store.ts";

// KEYS: the item, its index, and a draft of new blobs if there are any. ARGV: the ID, the expected record ("" for
// none), the new one, the draft's size. The item's fields move to the draft, which is the larger, and it takes over.
const SWAP = `
if (redis.call("HGET", KEYS[1], "record") or "") ~= ARGV[2] then return 0 end
if KEYS[3] then
  if redis.call("HLEN", KEYS[3]) ~= tonumber(ARGV[4]) then return redis.error_reply("ERR Redis lost part of a write") end
  local old = redis.call("HGETALL", KEYS[1])
  for at = 1, #old, 2 do redis.call("HSETNX", KEYS[3], old[at], old[at + 1]) end
  redis.call("PERSIST", KEYS[3])
  redis.call("RENAME", KEYS[3], KEYS[1])
end
redis.call("HSET", KEYS[1], "record", ARGV[3])
redis.call("ZADD", KEYS[2], 0, ARGV[1])
return 1`;

const REMOVE = `
local record = redis.call("HGET", KEYS[1], "record")
redis.call("UNLINK", KEYS[1])
redis.call("ZREM", KEYS[2], ARGV[1])
return record`;

const PIECE_BYTES = 2 ** 20;
/** How long the draft of a writer that died is kept. */
const DRAFT_SECONDS = 300;

const itemKey = (id: string): string => `betarho:item:${id}`;
const indexKey = (prefix: string): string => `betarho:index:${prefix}`;
const keysOf = (id: string): string[] => [itemKey(id), indexKey(prefixOf(id))];

function fieldsOf(blobs: Blobs): [string, Buffer | number][] {
  return Object.entries(blobs).flatMap(([name, blob]) => {
    // ioredis sends a Buffer as bytes, but any other Uint8Array as text.
    const bytes = Buffer.from(blob.buffer, blob.byteOffset, blob.byteLength);
    const pieces = Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, at): [string, Buffer] => [
      `blob:${name}:${at}`,
      bytes.subarray(at * PIECE_BYTES, (at + 1) * PIECE_BYTES),
    ]);
    return [[`blob:${name}`, pieces.length], ...pieces];
  });
}

export function createRedisStore(redis: Redis): Store {
  async function addToDraft(draft: string, [field, value]: [string, Buffer | number]): Promise<void> {
    const writing = redis.multi().hset(draft, field, value).expire(draft, DRAFT_SECONDS).exec();
    await writing.catch((error: Error & { previousErrors?: Error[] }) => {
      // The first error, such as a full memory, is why the transaction was dropped.
      throw error.previousErrors?.[0] ?? error;
    });
  }

  return {
    read: async (id) => (await redis.hget(itemKey(id), "record")) ?? undefined,

    async readBlob(id, name) {
      const count = await redis.hget(itemKey(id), `blob:${name}`);
      if (count === null) return undefined;
      const pieces: Buffer[] = [];
      while (pieces.length < Number(count)) {
        const piece = await redis.hgetBuffer(itemKey(id), `blob:${name}:${pieces.length}`);
        if (piece === null) return undefined; // The item was removed meanwhile.
        pieces.push(piece);
      }
      return Buffer.concat(pieces);
    },

    async swap(id, { expected = "", record, blobs = {} }) {
      const fields = fieldsOf(blobs);
      if (fields.length === 0) return (await redis.eval(SWAP, 2, ...keysOf(id), id, expected, record)) === 1;
      const draft = `betarho:draft:${randomUUID()}`;
      try {
        for (const field of fields) await addToDraft(draft, field);
        return (await redis.eval(SWAP, 3, ...keysOf(id), draft, id, expected, record, fields.length)) === 1;
      } finally {
        await redis.unlink(draft).catch(() => undefined); // In an outage it is left to expire.
      }
    },

    remove: async (id) => ((await redis.eval(REMOVE, 2, ...keysOf(id), id)) as string | null) ?? undefined,
    list: (prefix, limit, cursor) =>
      redis.zrevrangebylex(indexKey(prefix), cursor === undefined ? "+" : `(${cursor}`, "-", "LIMIT", 0, limit),
  };
}
