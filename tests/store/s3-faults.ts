// Part of store.test.ts.
import { cpSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { readinessOf } from "../../src/queue/readiness.ts";
import { readSettings } from "../../src/settings.ts";
import { createBlobStore, withBlobsAt } from "../../src/store/blob-store.ts";
import { openBucket } from "../../src/store/bucket.ts";
import { newId } from "../../src/store/ids.ts";
import { openLocalStore } from "../../src/store/local-store.ts";
import { freePort } from "../support/redis.ts";
import { blobsAt, freshBlobUrl, type seaweedForThisFile } from "../support/seaweed.ts";
import { silent, temporaryFolder } from "../support/storage.ts";
import { diesAt } from "./mortal.ts";

const bytes = (text) => Buffer.from(text);
const creation = { expected: undefined, record: "old", blobs: { a: bytes("old a"), b: bytes("old b") } };
const update = { expected: "old", record: "new", blobs: { b: bytes("new b"), c: bytes("new c") } };
const OLD = ["old", "old a", "old b", undefined];
const NEW = ["new", "old a", "new b", "new c"];
const GONE = [undefined, undefined, undefined, undefined];
const UNREACHABLE = { name: "OutageError", code: "blob_store_unreachable" };

async function stateOf(store, id) {
  const blobs = await Promise.all(["a", "b", "c"].map((name) => store.readBlob(id, name)));
  return [await store.read(id), ...blobs.map((blob) => blob?.toString())];
}

/** Five minutes on, which is past every note's time here, and within what a request's signature allows. */
async function tidyLater(store) {
  vi.setSystemTime(Date.now() + 300_000);
  await store.tidy().finally(() => vi.useRealTimers());
}

function setForThisTest(name, value) {
  const before = process.env[name];
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.stubEnv(name, before));
}

export function testS3Faults(s3: ReturnType<typeof seaweedForThisFile>) {
  async function fresh() {
    const [seaweed, url, folder] = [await s3(), freshBlobUrl(), temporaryFolder()];
    const [records, bucket] = [await openLocalStore(folder), await openBucket(url)];
    onTestFinished(() => bucket.close());
    const store = createBlobStore(records, bucket, silent);
    return { seaweed, url, folder, records, bucket, store, id: newId("fit"), objects: () => seaweed.objects(url) };
  }

  test.each([
    ["a creation", GONE, OLD, (store, id) => store.swap(id, creation)],
    ["an update", OLD, NEW, (store, id) => store.swap(id, update)],
    ["a removal", OLD, GONE, (store, id) => store.remove(id)],
  ])("a kill at any moment of %s leaves the item whole, and no orphan", async (_, before, after, act) => {
    const { records, bucket, store, objects } = await fresh();
    const seen = new Set();
    for (let moment = 0, isDone = false; !isDone; moment++) {
      const id = newId("fit");
      if (before === OLD) await store.swap(id, creation);
      const { wrap, survives } = diesAt(moment);
      isDone = await survives(act(createBlobStore(wrap(records), wrap(bucket), silent), id));
      await tidyLater(store);
      const state = await stateOf(store, id);
      expect(isDone ? [after] : [before, after]).toContainEqual(state);
      expect(await objects()).toHaveLength(state.slice(1).filter(Boolean).length);
      expect(await records.list("intent", 1)).toEqual([]);
      seen.add(state[0]);
      await store.remove(id);
    }
    expect(seen.size).toBe(2);
  });

  test("tidy spares a write in progress, and a writer that it gave up for dead stores nothing", async () => {
    const { records, bucket, store, id, objects } = await fresh();
    const pausedFor = (meanwhile) => {
      const swap = async (...given: Parameters<typeof records.swap>) => {
        if (given[1].requires) await meanwhile();
        return records.swap(...given);
      };
      return createBlobStore({ ...records, swap }, bucket, silent);
    };
    expect(await pausedFor(() => store.tidy!()).swap(id, creation)).toBe(true);
    await expect(pausedFor(() => tidyLater(store)).swap(id, update)).rejects.toMatchObject(UNREACHABLE);
    expect([await stateOf(store, id), (await objects()).length]).toEqual([OLD, 2]);
  });

  test("a removal also takes the blobs that were added while it ran", async () => {
    const { records, bucket, store, id, objects } = await fresh();
    await store.swap(id, creation);
    async function remove(item, expected) {
      if (item === id) await store.swap(id, update);
      return records.remove(item, expected);
    }
    expect(await createBlobStore({ ...records, remove }, bucket, silent).remove(id)).toBe("new");
    await store.tidy!();
    expect([await objects(), await records.list("intent", 1)]).toEqual([[], []]);
  });

  test("an empty store, or a backup from the middle of a write, deletes nothing", async () => {
    const { records, bucket, store, url, folder, id } = await fresh();
    const backup = temporaryFolder();
    function swap(item, change) {
      if (item === id) cpSync(folder, backup, { recursive: true });
      return records.swap(item, change);
    }
    await createBlobStore({ ...records, swap }, bucket, silent).swap(id, creation);
    const restored = await openLocalStore(backup);
    expect(await restored.list("intent", 2)).toHaveLength(1);
    for (const other of [restored, await openLocalStore(temporaryFolder())]) await tidyLater(await blobsAt(other, url));
    expect([await stateOf(store, id), await restored.list("intent", 2)]).toEqual([OLD, []]);
  });

  test("an item from before the setting opens, and one on S3 says that it needs it", async () => {
    const { records, store, id, objects } = await fresh();
    const without = await blobsAt(records, undefined);
    await without.swap(id, creation);
    expect([await records.read(id), await stateOf(store, id)]).toEqual(["old", OLD]);
    await store.swap(id, update);
    expect([await stateOf(store, id), await records.readBlob(id, "b")]).toEqual([NEW, undefined]);
    // Which a release that reads formats 1 and 2 refuses, and leaves alone.
    expect(JSON.parse((await records.read(id))!).format).toBe(3);
    await expect(without.readBlob(id, "c")).rejects.toMatchObject({ code: "blob_store_not_set" });
    expect(await without.remove(id)).toBe("new");
    await store.tidy!();
    expect(await objects()).toEqual([]);
  });

  test("an object that has changed or vanished is an error", async () => {
    const { bucket, store, id, objects } = await fresh();
    await store.swap(id, creation);
    const [key] = await objects();
    for (const text of ["old A", "old", "old a and more"]) {
      await bucket.put(key, bytes(text));
      await expect(store.readBlob(id, "a")).rejects.toMatchObject({ code: "blob_damaged" });
    }
    await bucket.delete(key);
    await expect(store.readBlob(id, "a")).rejects.toMatchObject({ code: "blob_missing" });
  });

  test("a store is reached by a host name too, with the bucket in the path", async () => {
    const { seaweed, records, url, id } = await fresh();
    setForThisTest("AWS_ENDPOINT_URL_S3", seaweed.environment.AWS_ENDPOINT_URL.replace("127.0.0.1", "localhost"));
    const store = await blobsAt(records, url);
    await store.swap(id, creation);
    expect(await stateOf(store, id)).toEqual(OLD);
  });

  test.each([
    ["AWS_SECRET_ACCESS_KEY", "wrong-secret", /refuses the service \(403 SignatureDoesNotMatch\). Check AWS_ACC/],
    ["AWS_ACCESS_KEY_ID", "wrong-secret", /refuses the service \(403 InvalidAccessKeyId\)/],
    ["AWS_ACCESS_KEY_ID", "", /no credentials.*Set AWS_ACCESS_KEY_ID/],
    ["AWS_ENDPOINT_URL_S3", "closed", /ECONNREFUSED.*correct AWS_ENDPOINT_URL/],
    ["BETARHO_BLOB_URL", "s3://misspelt/data", /no such bucket. Create it/],
  ])("%s=%s is refused at the start, with the remedy", async (name, value, remedy) => {
    const { records, url } = await fresh();
    setForThisTest(name, value === "closed" ? `http://127.0.0.1:${await freePort()}` : value);
    const error = await withBlobsAt(records, name === "BETARHO_BLOB_URL" ? value : url, silent).catch((each) => each);
    expect(error).toMatchObject({ name: "InputError", message: expect.stringMatching(remedy) });
    expect(error.message).not.toMatch(/wrong-secret|test-(access|secret)-key/);
  });

  test.each(["s3://key:secret@bucket/a", "s3://host:9000/bucket", "https://bucket/a", "s3://bucket/../a", "s3://"])(
    "%s is no blob URL",
    (url) => expect(() => readSettings({ BETARHO_BLOB_URL: url })).toThrow(/^(?!.*secret@).*s3:\/\/bucket\/prefix/s),
  );

  test("a store that hangs or is killed is an outage, and what was deleted meanwhile goes afterwards", async () => {
    setForThisTest("AWS_MAX_ATTEMPTS", "1");
    const { seaweed, store, records, id, objects } = await fresh();
    const whyNotReady = () => readinessOf({ store, isAvailable: () => true } as never)();
    const doomed = newId("fit");
    for (const each of [id, doomed]) await store.swap(each, creation);

    seaweed.signal("SIGSTOP");
    await expect(store.readBlob(id, "a")).rejects.toMatchObject(UNREACHABLE);
    await seaweed.halt();
    await expect(store.swap(id, update)).rejects.toMatchObject(UNREACHABLE);
    expect(await whyNotReady()).toMatchObject({ code: UNREACHABLE.code });
    expect(await store.remove(doomed)).toBe("old");
    await expect(store.tidy!()).rejects.toMatchObject(UNREACHABLE);
    expect(await records.list("intent", 9)).toHaveLength(1);

    await seaweed.revive();
    await store.tidy!();
    expect([await stateOf(store, id), (await objects()).length, await whyNotReady()]).toEqual([OLD, 2, undefined]);
  });
}
