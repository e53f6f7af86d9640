import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { requireValkey } from "../../scripts/setup/test-programs.js";
import { openRedis } from "../../src/queue/redis-connection.ts";
import { Collection } from "../../src/store/collection.ts";
import { newId } from "../../src/store/ids.ts";
import { openLocalStore } from "../../src/store/local-store.ts";
import { isStoreFull } from "../../src/store/store.ts";
import { startRedis } from "../support/redis.ts";
import { blobsAt, freshBlobUrl, seaweedForThisFile } from "../support/seaweed.ts";
import { forThisTest } from "../support/service.ts";
import { silent, temporaryFolder } from "../support/storage.ts";
import { testMigration } from "./migration.ts";
import { testS3Faults } from "./s3-faults.ts";

const s3 = seaweedForThisFile();
const modes = ["folder", "Redis", "Valkey", "folder and S3", "Redis and S3"];

/** An empty store, for the current test. `reopen` opens the same place anew, as a restart would. */
async function freshStorage(mode) {
  const program = mode === "Valkey" ? requireValkey() : undefined;
  const redis = mode.startsWith("folder") ? undefined : await forThisTest(startRedis(undefined, { program }));
  const [folder, blobUrl] = [temporaryFolder(), mode.endsWith("S3") ? freshBlobUrl() : undefined];
  const seaweed = blobUrl && (await s3());
  async function reopen() {
    const connection = redis && (await openRedis(redis.url, silent));
    if (connection) onTestFinished(connection.close);
    return { store: await blobsAt(connection?.store ?? (await openLocalStore(folder)), blobUrl) };
  }
  return { ...(await reopen()), reopen, folder, redis, objects: seaweed && (() => seaweed.objects(blobUrl)) };
}

const everyByte = Uint8Array.from({ length: 256 }, (_, byte) => byte);
const countersIn = (store) => new Collection<{ id: string; count: number }>(store, "counter");

describe.each(modes)("the %s store", (mode) => {
  test("keeps a record and its blobs exactly, for the next process too", async () => {
    const { store, reopen } = await freshStorage(mode);
    const id = newId("ds");
    const blobs = { whole: everyByte, part: everyByte.subarray(200, 203) };
    expect(await store.swap(id, { expected: undefined, record: "β ρ 🎰", blobs })).toBe(true);
    expect(await store.swap(id, { expected: "β ρ 🎰", record: "é" })).toBe(true);

    const later = (await reopen()).store;
    expect(await later.read(id)).toBe("é");
    expect([...(await later.readBlob(id, "whole"))!]).toEqual([...everyByte]);
    expect([...(await later.readBlob(id, "part"))!]).toEqual([200, 201, 202]);
    expect(await later.readBlob(id, "other")).toBeUndefined();
    expect(await later.list("ds", 10)).toEqual([id]);
  });

  test("writes nothing when the record is not the one expected", async () => {
    const { store } = await freshStorage(mode);
    const id = newId("fit");
    await store.swap(id, { expected: undefined, record: "first" });
    for (const expected of [undefined, "stale"]) {
      expect(await store.swap(id, { expected, record: "second", blobs: { late: everyByte } })).toBe(false);
    }
    expect(await store.read(id)).toBe("first");
    expect(await store.readBlob(id, "late")).toBeUndefined();
  });

  test("removes everything, and a late write brings nothing back", async () => {
    const { store, objects } = await freshStorage(mode);
    const id = newId("fit");
    await store.swap(id, { expected: undefined, record: "first", blobs: { draws: everyByte } });
    expect(await store.remove(id, "stale")).toBeUndefined();
    expect(await store.remove(id)).toBe("first");
    expect(await store.swap(id, { expected: "first", record: "late", blobs: { draws: everyByte } })).toBe(false);
    expect(await store.read(id)).toBeUndefined();
    expect(await store.readBlob(id, "draws")).toBeUndefined();
    expect(await store.list("fit", 10)).toEqual([]);
    expect(await store.remove(id)).toBeUndefined();
    expect(await store.list("intent", 10)).toEqual([]);
    if (objects) expect(await objects()).toEqual([]);
  });

  test("keeps the blobs of the one writer that wins a race", async () => {
    const { store, objects } = await freshStorage(mode);
    const id = newId("fit");
    await store.swap(id, { expected: undefined, record: "running" });
    const won = await Promise.all(
      [0, 1, 2, 3, 4].map((run) =>
        store.swap(id, { expected: "running", record: `${run}`, blobs: { draws: Uint8Array.of(run) } }),
      ),
    );
    const winner = won.indexOf(true);
    expect(won.filter(Boolean)).toHaveLength(1);
    expect([await store.read(id), ...(await store.readBlob(id, "draws"))!]).toEqual([`${winner}`, winner]);
    if (objects) expect(await objects()).toHaveLength(1);
  });

  test("replaces and drops blobs by name", async () => {
    const { store, objects } = await freshStorage(mode);
    const id = newId("fit");
    await store.swap(id, { expected: undefined, record: "a", blobs: { x: everyByte, y: everyByte, z: everyByte } });
    await store.swap(id, { expected: "a", record: "b", blobs: { x: Uint8Array.of(1) }, drops: ["y"] });
    const blobs = await Promise.all(["x", "y", "z"].map((name) => store.readBlob(id, name)));
    expect(blobs.map((blob) => blob?.length)).toEqual([1, undefined, 256]);
    if (objects) expect(await objects()).toHaveLength(2);
  });

  test.runIf(!mode.startsWith("folder"))(
    "when full, takes only a swap that may use the reserve, and removes",
    async () => {
      const { store, redis, objects } = await freshStorage(mode);
      const id = newId("fit");
      await store.swap(id, { expected: undefined, record: "running", blobs: { draws: everyByte } });
      await redis!.configure("maxmemory", "1");
      const change = { expected: "running", record: "cancelled" };
      for (const blobs of [undefined, { more: everyByte }])
        expect(await store.swap(id, { ...change, blobs }).then(() => "made", isStoreFull)).toBe(true);
      expect(await store.swap(id, { ...change, mayUseReserve: true })).toBe(true);
      expect(await store.remove(id)).toBe("cancelled");
      expect(await redis!.call("keys", "betarho:*")).toEqual([]);
      if (objects) expect(await objects()).toEqual([]);
    },
  );

  test("loses none of many updates made at once", async () => {
    const counters = countersIn((await freshStorage(mode)).store);
    const { id } = await counters.create({ count: 0 });
    await Promise.all(Array.from({ length: 20 }, () => counters.update(id, ({ count }) => ({ count: count + 1 }))));
    expect(await counters.get(id)).toEqual({ id, count: 20 });
  });

  test("pages newest first, even when the cursor's item is gone", async () => {
    const { store } = await freshStorage(mode);
    await store.swap(newId("other"), { expected: undefined, record: "other" });
    const counters = countersIn(store);
    await Promise.all([0, 1, 2, 3].map((count) => counters.create({ count })));
    const first = await counters.page({ limit: 2 });
    await counters.remove(first.nextCursor!);
    const second = await counters.page({ limit: 2, cursor: first.nextCursor! });
    expect([...first.items, ...second.items].map(({ count }) => count)).toEqual([3, 2, 1, 0]);
    expect(second.nextCursor).toBeNull();
  });

  test("finds nothing under an ID of another kind, or one that is no ID", async () => {
    const { store } = await freshStorage(mode);
    const other = newId("other");
    await store.swap(other, { expected: undefined, record: '{"format":1}' });
    for (const id of [other, "", "..", "__proto__"]) expect(await countersIn(store).get(id)).toBeUndefined();
  });

  test("refuses a record from a later release, and leaves it alone", async () => {
    const { store } = await freshStorage(mode);
    const id = newId("counter");
    await store.swap(id, { expected: undefined, record: '{"format":4}' });
    await expect(countersIn(store).get(id)).rejects.toThrow(/format 4.*Upgrade/);
    await expect(countersIn(store).remove(id)).rejects.toThrow(/format 4/);
    expect(await store.read(id)).toBe('{"format":4}');
  });
});

test("a data folder drops what a crash left half made, and nothing else", async () => {
  const { folder, reopen } = await freshStorage("folder");
  const [halfMade, notes] = [join(folder, "ds", newId("ds")), join(folder, "ds", "notes")];
  for (const each of [halfMade, notes]) mkdirSync(each, { recursive: true });
  writeFileSync(join(halfMade, "dataset.blob"), everyByte);
  expect(await (await reopen()).store.list("ds", 10)).toEqual([]);
  expect([existsSync(halfMade), existsSync(notes)]).toEqual([false, true]);
});

test.each(modes)("the %s store keeps blobs of any size beside earlier ones, and no draft", async (mode) => {
  const { store, redis } = await freshStorage(mode);
  const id = newId("fit");
  const large = Buffer.from(Uint8Array.from({ length: 2_500_000 }, (_, at) => at % 251));
  await store.swap(id, {
    expected: undefined,
    record: "a",
    blobs: { first: large.subarray(7), empty: new Uint8Array() },
  });
  expect(await store.swap(id, { expected: "stale", record: "b", blobs: { lost: large } })).toBe(false);
  await store.swap(id, { expected: "a", record: "c", blobs: { second: large } });
  const [first, empty, lost, second] = await Promise.all(
    ["first", "empty", "lost", "second"].map((name) => store.readBlob(id, name)),
  );
  expect([large.subarray(7).equals(first!), empty?.length, lost, large.equals(second!)]).toEqual([
    true,
    0,
    undefined,
    true,
  ]);
  if (!redis) return;
  expect([await redis.call("keys", "*draft*"), await redis.call("ttl", `betarho:item:${id}`)]).toEqual([[], -1]);
});

// These share this file's SeaweedFS, which is slow to start.
describe("betarho migrate", () => testMigration(s3));
describe("blobs on S3", () => testS3Faults(s3));
