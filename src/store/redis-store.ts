// A store in Redis: a hash per item, and a sorted set of IDs per prefix. The hash holds `record`, and for each blob
// `blob:NAME`, the number of its pieces, and `blob:NAME:0` onward. Redis serves nobody else while it takes or gives
// a value, so a whole fit's draws in one would hold up every poll.
import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import { prefixOf } from "./ids.ts";
import type { Blobs, Inventory, Store } from "./store.ts";

// KEYS: the item, its index, the record that it requires (else itself), and a draft of new blobs if there are any.
// ARGV: the ID, the expected record ("" for none), the new one, the required one, the draft's size, then the blobs to
// drop. The item's fields move to the draft, which is the larger, and it takes over.
const SWAP = `
if (redis.call("HGET", KEYS[1], "record") or "") ~= ARGV[2] then return 0 end
if KEYS[3] ~= KEYS[1] and redis.call("HGET", KEYS[3], "record") ~= ARGV[4] then return 0 end
if KEYS[4] then
  if redis.call("HLEN", KEYS[4]) ~= tonumber(ARGV[5]) then return redis.error_reply("ERR Redis lost part of a write") end
  local old = redis.call("HGETALL", KEYS[1])
  for at = 1, #old, 2 do redis.call("HSETNX", KEYS[4], old[at], old[at + 1]) end
  redis.call("PERSIST", KEYS[4])
  redis.call("RENAME", KEYS[4], KEYS[1])
end
redis.call("HSET", KEYS[1], "record", ARGV[3])
redis.call("ZADD", KEYS[2], 0, ARGV[1])
for at = 6, #ARGV do
  local blob = "blob:" .. ARGV[at]
  for piece = 1, tonumber(redis.call("HGET", KEYS[1], blob) or 0) do
    redis.call("HDEL", KEYS[1], blob .. ":" .. (piece - 1))
  end
  redis.call("HDEL", KEYS[1], blob)
end
return 1`;

/** The flag, from Redis 7.0, lets a script write beyond `maxmemory`. */
const SWAP_WHEN_FULL = `#!lua flags=allow-oom${SWAP}`;

// ARGV: the ID, and the expected record if there is one.
const REMOVE = `
local record = redis.call("HGET", KEYS[1], "record")
if ARGV[2] and record ~= ARGV[2] then return false end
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

    async swap(id, { expected = "", record, blobs = {}, drops = [], requires, mayUseReserve }) {
      const fields = fieldsOf(blobs);
      const script = mayUseReserve ? SWAP_WHEN_FULL : SWAP;
      const keys = [...keysOf(id), itemKey(requires?.id ?? id)];
      const values = [id, expected, record, requires?.record ?? "", fields.length, ...drops];
      if (fields.length === 0) return (await redis.eval(script, 3, ...keys, ...values)) === 1;
      const draft = `betarho:draft:${randomUUID()}`;
      try {
        for (const field of fields) await addToDraft(draft, field);
        return (await redis.eval(script, 4, ...keys, draft, ...values)) === 1;
      } finally {
        await redis.unlink(draft).catch(() => undefined); // In an outage it is left to expire.
      }
    },

    async remove(id, expected) {
      const values = expected === undefined ? [id] : [id, expected];
      return ((await redis.eval(REMOVE, 2, ...keysOf(id), ...values)) as string | null) ?? undefined;
    },

    list: (prefix, limit, cursor) =>
      redis.zrevrangebylex(indexKey(prefix), cursor === undefined ? "+" : `(${cursor}`, "-", "LIMIT", 0, limit),
  };
}

export function redisInventory(redis: Redis): Inventory {
  return {
    async prefixes() {
      const found = new Set<string>();
      for await (const keys of redis.scanStream({ match: indexKey("*"), count: 1000 }))
        for (const key of keys as string[]) found.add(key.slice(indexKey("").length));
      return [...found];
    },
    blobNames: async (id) =>
      (await redis.hkeys(itemKey(id))).flatMap((field) => /^blob:([^:]+)$/.exec(field)?.[1] ?? []),
  };
}
