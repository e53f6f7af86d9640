// A store in Redis: a hash per item, holding its record and blobs, and a sorted set of IDs per prefix.
import type { Redis } from "ioredis";
import { InputError } from "../notices.ts";
import { prefixOf } from "./ids.ts";
import type { Store } from "./store.ts";

// KEYS: the item, its index. ARGV: the ID, the expected record ("" for none), then fields and values.
const SWAP = `
if (redis.call("HGET", KEYS[1], "record") or "") ~= ARGV[2] then return 0 end
redis.call("HSET", KEYS[1], unpack(ARGV, 3))
redis.call("ZADD", KEYS[2], 0, ARGV[1])
return 1`;

const REMOVE = `
local record = redis.call("HGET", KEYS[1], "record")
redis.call("UNLINK", KEYS[1])
redis.call("ZREM", KEYS[2], ARGV[1])
return record`;

/** Redis answers a longer value by dropping the connection, with every request on it (`proto-max-bulk-len`). */
const LONGEST_VALUE = 512 * 2 ** 20;

const itemKey = (id: string): string => `betarho:item:${id}`;
const indexKey = (prefix: string): string => `betarho:index:${prefix}`;

export function createRedisStore(redis: Redis): Store {
  const runScript = (script: string, id: string, values: (string | Buffer)[] = []): Promise<unknown> =>
    redis.eval(script, 2, itemKey(id), indexKey(prefixOf(id)), id, ...values);

  return {
    read: async (id) => (await redis.hget(itemKey(id), "record")) ?? undefined,
    readBlob: async (id, name) => (await redis.hgetBuffer(itemKey(id), `blob:${name}`)) ?? undefined,

    async swap(id, { expected = "", record, blobs = {} }) {
      if (Object.values(blobs).some((blob) => blob.length > LONGEST_VALUE)) {
        const remedy = "Leave out the columns that no fit needs, or split the study.";
        throw new InputError("too_large", `Stored, this would pass the 512 MB that Redis allows one value. ${remedy}`);
      }
      // ioredis sends a Buffer as bytes, but any other Uint8Array as text.
      const fields = Object.entries(blobs).flatMap(([name, blob]) => [
        `blob:${name}`,
        Buffer.from(blob.buffer, blob.byteOffset, blob.byteLength),
      ]);
      return (await runScript(SWAP, id, [expected, "record", record, ...fields])) === 1;
    },

    remove: async (id) => ((await runScript(REMOVE, id)) as string | null) ?? undefined,
    list: (prefix, limit, cursor) =>
      redis.zrevrangebylex(indexKey(prefix), cursor === undefined ? "+" : `(${cursor}`, "-", "LIMIT", 0, limit),
  };
}
