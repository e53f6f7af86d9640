// Part of store.test.ts. tests/compatibility/stored.test.ts migrates what each release stored.
import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createBlobStore } from "../../src/store/blob-store.ts";
import { openBucket } from "../../src/store/bucket.ts";
import { lockFolder } from "../../src/store/folder-lock.ts";
import { newId, ownerNamed } from "../../src/store/ids.ts";
import { folderInventory, openLocalStore } from "../../src/store/local-store.ts";
import { migrate } from "../../src/store/migration.ts";
import { startRedis } from "../support/redis.ts";
import { freshBlobUrl, type seaweedForThisFile } from "../support/seaweed.ts";
import { forThisTest } from "../support/service.ts";
import { silent, temporaryFolder } from "../support/storage.ts";
import { contentsOf } from "./contents.ts";
import { diesAt } from "./mortal.ts";

const main = join(import.meta.dirname, "../../dist/src/cli/main.js");
const options = { replace: false, log: silent, onProgress() {} };

async function folderSide(bucket?) {
  const folder = temporaryFolder();
  return { folder, records: await openLocalStore(folder), inventory: folderInventory(folder), bucket };
}

/** Two owners, an item with no blob, and a prefix and a format that this release does not know. */
async function filledFolder(bytes = 10) {
  const side = await folderSide();
  const ids = [newId("ds"), newId("fit", ownerNamed("lab")), newId("future")];
  const blobs = [{ dataset: Buffer.alloc(bytes, "abc") }, { draws: Buffer.from("β"), empty: Buffer.alloc(0) }, {}];
  for (const [at, id] of ids.entries())
    await side.records.swap(id, { expected: undefined, record: `{"format":${at ** 3 + 1}, "é":1}`, blobs: blobs[at] });
  return { ...side, ids, contents: await contentsOf(side.folder) };
}

export function testMigration(s3: ReturnType<typeof seaweedForThisFile>) {
  async function betarho(flags, settings = {}, cwd?) {
    const env = { ...(await s3()).environment, BETARHO_BLOB_URL: "", ...settings };
    return new Promise<{ status: unknown; said: string }>((resolve) => {
      execFile(process.execPath, [main, "migrate", ...flags.split(" ")], { env, cwd }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, said: stdout + stderr }),
      );
    });
  }
  async function freshBucket() {
    const [seaweed, url] = [await s3(), freshBlobUrl()];
    const bucket = await openBucket(url);
    onTestFinished(() => bucket.close());
    return { bucket, url, objects: () => seaweed.objects(url) };
  }
  const saying = (status, pattern) => ({ status, said: expect.stringMatching(pattern) });

  test("goes from a folder to Redis, to S3 while that is full, and back, byte for byte", async () => {
    const [{ folder, contents }, { url, objects }] = [await filledFolder(2_500_000), await freshBucket()];
    const redis = await forThisTest(startRedis());
    await redis.call("acl", "setuser", "lab", "on", ">open-sesame", "~*", "&*", "+@all");
    const REDIS_URL = redis.url.replace("//", "//lab:open-sesame@");

    const first = await betarho(`--from ${folder}`, { BETARHO_MIGRATE_TO: REDIS_URL });
    expect(first).toEqual(saying(0, /^Wrote and read back 3 items, 2.5 MB \(/));
    expect(first.said).not.toContain("sesame");
    expect([await contentsOf(redis.url), await contentsOf(folder)]).toEqual([contents, contents]);

    // Under another URL, it is still the same Redis.
    await redis.configure("maxmemory", "1");
    expect(await betarho(`--to ${redis.url} --to-blobs ${url}`, { REDIS_URL })).toEqual(saying(0, /back 2 items/));
    expect(await contentsOf(redis.url, url)).toEqual(contents);

    await redis.configure("maxmemory", "0");
    expect(await betarho("--to-blobs none", { REDIS_URL, BETARHO_BLOB_URL: url })).toEqual(saying(0, /back 2 items/));
    expect([await contentsOf(redis.url), await objects()]).toEqual([contents, []]);
  });

  test.each(["to another store", "in place to S3", "in place from S3"])("resumes after a kill, %s", async (way) => {
    const { bucket, url, objects } = await freshBucket();
    let kills = 0;
    for (let moment = 0; ; moment += 13, kills++) {
      const filled = await filledFolder();
      const withS3 = { ...filled, bucket };
      if (way === "in place from S3") await migrate(withS3, withS3, options);
      const to = way === "to another store" ? await folderSide(bucket) : way === "in place to S3" ? withS3 : filled;

      const { wrap, survives } = diesAt(moment);
      const dying = { ...withS3, records: wrap(filled.records), bucket: wrap(bucket) };
      const records = to.records === filled.records ? dying.records : wrap(to.records);
      if (await survives(migrate(dying, { ...to, records, bucket: to.bucket && dying.bucket }, options))) break;

      expect((await migrate(withS3, to, options)).left).toEqual({});
      expect(await contentsOf(to.folder, to.bucket && url)).toEqual(filled.contents);
      const keys = await objects();
      expect(keys).toHaveLength(to.bucket ? 3 : 0);
      await Promise.all(keys.map((key) => bucket.delete(key)));
    }
    expect(kills).toBeGreaterThan(5);
  });

  test("leaves an item that differs, unless told to replace it", async () => {
    const [from, to] = [await filledFolder(), await folderSide()];
    const [id, record] = [from.ids[0], from.contents[from.ids[0]].record];
    await to.records.swap(id, {
      expected: undefined,
      record,
      blobs: { dataset: Buffer.from("x"), more: Buffer.alloc(1) },
    });
    const theirs = (await contentsOf(to.folder))[id];
    const flags = `--from ${from.folder} --to ${to.folder}`;
    expect(await betarho(flags)).toEqual(saying(1, `Left 1 item:\n  ${id}: .*--replace`));
    expect(await contentsOf(to.folder)).toEqual({ ...from.contents, [id]: theirs });
    expect(await betarho(`${flags} --replace`)).toEqual(saying(0, /back 1 item.*\nFound 2 items there already/));
    expect(await contentsOf(to.folder)).toEqual(from.contents);
  });

  test("lists what only the destination holds, such as an item deleted since an earlier copy", async () => {
    const [{ folder, records, ids }, to] = [await filledFolder(), await folderSide()];
    await to.records.swap(newId("claim"), { expected: undefined, record: "{}" });
    const flags = `--from ${folder} --to ${to.folder}`;
    expect((await betarho(flags)).said).not.toContain("also holds");
    await records.remove(ids[0]);
    expect(await betarho(flags)).toEqual(saying(0, `also holds 1 item .*\n  ${ids[0]}\n`));
    expect(await contentsOf(to.folder)).toHaveProperty(ids[0]);
  });

  test("keeps a copy off the source's prefix, where replacing an item would delete the source's objects", async () => {
    const [{ folder, ids, contents }, { url }] = [await filledFolder(), await freshBucket()];
    const [moved, backup, settings] = [temporaryFolder(), temporaryFolder(), { BETARHO_BLOB_URL: url }];
    // This source has nothing there yet.
    expect((await betarho(`--from ${folder} --to ${moved} --to-blobs ${url}`, settings)).status).toBe(0);
    cpSync(moved, backup, { recursive: true });
    const older = createBlobStore(await openLocalStore(backup), undefined, silent);
    await older.swap(ids[0], { expected: contents[ids[0]].record, record: "{}" });

    const outcome = await betarho(`--from ${moved} --to ${backup} --to-blobs ${url}/ --replace`, settings);
    expect(await contentsOf(moved, url)).toEqual(contents);
    expect(outcome).toEqual(saying(1, /prefix of its own/));
  });

  test("explains a refusal by Redis while it lists the items", async () => {
    const [{ folder }, redis] = [await filledFolder(), await forThisTest(startRedis())];
    await redis.call("acl", "setuser", "default", "-hkeys");
    expect(await betarho(`--from ${folder} --to ${redis.url}`)).toEqual(saying(1, /hkeys[^]*Nothing is lost/));
  });

  test("takes no empty flag or bare address for a place, and asks where the blobs are", async () => {
    const [{ folder, contents }, { url }] = [await filledFolder(), await freshBucket()];
    const cwd = temporaryFolder();
    const refusals = await Promise.all(
      [
        `--from ${folder} --to= --to-blobs ${url}`,
        "--from= --to copy",
        `--from ${folder} --to 127.0.0.1:6379`,
        `--from ${folder} --to-blobs none`,
      ].map((flags) => betarho(flags, {}, cwd)),
    );
    const reasons = [/--to is empty/, /--from is empty/, /--to: give a URL/, /--from-blobs/];
    expect(refusals).toEqual(reasons.map((reason) => saying(1, reason)));
    expect([readdirSync(cwd), await contentsOf(folder)]).toEqual([[], contents]);
  });

  test("keeps the only copy of a blob that the destination spoils", async () => {
    const [filled, { bucket, url }] = [await filledFolder(), await freshBucket()];
    async function put(key, bytes) {
      const object = await bucket.put(key, bytes);
      await bucket.put(key, Buffer.from("spoilt"));
      return object;
    }
    const side = { ...filled, bucket: { ...bucket, put } };
    await expect(migrate(side, side, options)).rejects.toThrow(/did not give back/);
    expect(await contentsOf(filled.folder)).toMatchObject(filled.contents);

    const to = await folderSide(side.bucket);
    await expect(migrate(filled, to, options)).rejects.toThrow(/did not give back/);
    await migrate(filled, { ...to, bucket }, { ...options, replace: true });
    expect(await contentsOf(to.folder, url)).toEqual(filled.contents);
  });

  test("says so if the source changes meanwhile", async () => {
    const [from, to, late] = [await filledFolder(), await folderSide(), newId("ds")];
    async function swap(id, change) {
      await from.records.swap(late, { expected: undefined, record: "{}" });
      return to.records.swap(id, change);
    }
    const { left } = await migrate(from, { ...to, records: { ...to.records, swap } }, options);
    expect(left).toEqual({ [late]: expect.stringContaining("Stop every service") });
  });

  test("refuses a folder that is in use or missing, and a mistyped URL without quoting it", async () => {
    const [{ folder }, elsewhere] = [await filledFolder(), join(temporaryFolder(), "new")];
    onTestFinished(await lockFolder(folder));
    const refusals = await Promise.all([
      betarho(`--from ${folder} --to ${elsewhere}`),
      betarho(`--from ${elsewhere} --to ${folder}`),
      betarho(`--from ${folder} --to reddis://lab:open-sesame@127.0.0.1`),
    ]);
    expect(refusals).toEqual([saying(1, /Another betarho service/), saying(1, /no data folder/), saying(1, /--to: /)]);
    expect([refusals[2].said.includes("sesame"), existsSync(elsewhere)]).toEqual([false, false]);
  });
}
