// Opens what each release stored. Its local.zip and redis.zip hold a data folder or a Redis dump, of simulated data, and
// the answers that the release gave from it. clients.test.ts says how to add a release.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { contentsOf } from "../store/contents.ts";
import { startRedis } from "../support/redis.ts";
import { freshBlobUrl, seaweedForThisFile } from "../support/seaweed.ts";
import { forThisTest } from "../support/service.ts";
import { modes } from "../support/storage.ts";
import { correctedColumns } from "./departures.ts";
import { pathOf, recording, releases, userOf } from "./user.ts";

const s3 = seaweedForThisFile();
const KEY = "fixture-key-0123456789";
const COMPUTED = /^\/v1\/fits\/.*\/(trials\.csv|sensitivity)$/;
const settings = { BETARHO_API_KEYS: `lab:${KEY}`, BETARHO_DATA_DIR: "data" };

/** Of draws, the first and last: the stored blob already has them all. */
async function answerOf(api, path) {
  const answer = await api.get(path);
  return path.endsWith("/draws.csv")
    ? { length: answer.rows.length, ends: [answer.rows[0], answer.rows.at(-1)] }
    : answer;
}

/** Trial values and sensitivities are computed when asked for, so their last digits may differ. */
function roughly(value) {
  if (Array.isArray(value)) return value.map(roughly);
  if (value?.constructor === Object)
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, roughly(inner)]));
  if (typeof value === "number") return expect.closeTo(value, 5);
  if (typeof value !== "string" || !/^-?\d+\.\d+(e-?\d+)?$/.test(value)) return value;
  return expect.toSatisfy((cell) => cell !== "" && Math.abs(cell - value) < 1e-5, `close to ${value}`);
}

/** An append-only file of plain commands, which any Redis from 7.0 reads. An RDB file needs as new a Redis as wrote it. */
async function dumpOf(redis) {
  await redis.configure("aof-use-rdb-preamble", "no");
  await redis.call("bgrewriteaof");
  await expect
    .poll(() => redis.call("info", "persistence"), { timeout: 30_000 })
    .toMatch(/aof_rewrite_in_progress:0\s+aof_rewrite_scheduled:0/);
  const folder = join(redis.folder, "appendonlydir");
  const base = readdirSync(folder).find((name) => name.endsWith(".base.aof"));
  return { "appendonly.aof": readFileSync(join(folder, base)) };
}

function filesOf(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) =>
    /\.(json|blob)$/.test(path),
  );
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path))]));
}

const stores = releases.filter((release) => existsSync(pathOf(release, "store.js")));

if (stores.includes(recording)) {
  test.each(modes)("records the %s store", async (mode) => {
    const { fill, leaveQueued } = await import(pathOf(recording, "store.js"));
    const { serve, folder } = userOf(recording);
    const redis = mode === "redis" ? await forThisTest(startRedis()) : undefined;
    const working = await serve({ ...settings, REDIS_URL: redis?.url });
    const filled = await fill(working.withKey(KEY));
    await working.stop();
    const idle = await serve({ ...settings, REDIS_URL: redis?.url, BETARHO_WORKERS: "0" });
    const { paths, queued } = await leaveQueued(idle.withKey(KEY), filled);
    const answers = {};
    for (const path of [...filled.paths, ...paths]) answers[path] = await answerOf(idle.withKey(KEY), path);
    await idle.stop();

    const files = redis ? await dumpOf(redis) : filesOf(join(folder, "data"));
    const recorded = strToU8(JSON.stringify({ answers, fits: filled.fits, queued }));
    writeFileSync(pathOf(recording, `${mode}.zip`), zipSync({ ...files, "answers.json": recorded }, { level: 9 }));
  });
}

/** Puts a release's data in the folder `data`, or in a Redis. */
async function restore(release, mode, folder) {
  const { "answers.json": recorded, ...files } = unzipSync(readFileSync(pathOf(release, `${mode}.zip`)));
  for (const [path, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, "data", path)), { recursive: true });
    writeFileSync(join(folder, "data", path), bytes);
  }
  const redis = mode === "redis" ? await forThisTest(startRedis(join(folder, "data/appendonly.aof"))) : undefined;
  return { redis, stored: JSON.parse(strFromU8(recorded)) };
}

async function expectWhole(api, { answers, fits, queued }) {
  for (const [name, columns] of Object.entries(correctedColumns)) {
    for (const row of answers[`/v1/fits/${fits[name]}/trials.csv`]?.rows ?? [])
      for (const column of columns) row[column] = expect.any(String);
  }
  for (const [path, answer] of Object.entries(answers)) {
    const isComputed = COMPUTED.test(path);
    expect.soft(await answerOf(api, path), path).toMatchObject(isComputed ? roughly(answer) : answer);
  }
  // A bandit's text is put together where none was stored, also if the dataset is gone.
  for (const path of Object.keys(answers).filter((each) => /^\/v1\/fits\/\w+$/.test(each))) {
    const { model } = answers[path].request;
    const { status, body } = await api.send("GET", `${path}/model`);
    if (model.learner || ["beta", "rho"].includes(model)) expect.soft(body, path).toContain("data choice in arms");
    else if (!model.source) expect.soft([status, body.code], path).toEqual([404, "no_model_text"]);
  }
  for (const [route, id] of queued) {
    const { status, error } = await api.wait(route, id);
    expect.soft(status, `${route}: ${JSON.stringify(error)}`).toBe("succeeded");
  }
}

const cases = stores.flatMap((release) => modes.map((mode) => [mode, release]));

test.each(cases)("the %s store of %s opens whole, and its queued jobs run", async (mode, release) => {
  const { serve, folder } = userOf(release);
  const { redis, stored } = await restore(release, mode, folder);
  const api = (await serve({ ...settings, REDIS_URL: redis?.url })).withKey(KEY);
  await expectWhole(api, stored);
  if (redis) return;
  // A stored request runs again, and the new fit is known to have scored the same trials as the old.
  for (const [name, id] of Object.entries<string>(stored.fits)) {
    const again = await api.finish("fits", (await api.get(`/v1/fits/${id}`)).request);
    for (const unit of ["trial", "participant"]) {
      const { status, body } = await api.send("POST", "/v1/comparisons", { fits: [id, again.id], unit });
      expect.soft(status, `${name}: ${body.detail}`).toBe(200);
    }
  }
});

test.each(cases)("the %s store of %s migrates whole to the other kind with S3, and opens", async (mode, release) => {
  const { serve, betarho, folder } = userOf(release);
  const { redis, stored } = await restore(release, mode, folder);
  const source = redis?.url ?? join(folder, "data");
  const before = await contentsOf(source);
  const destination = redis ? join(folder, "moved") : (await forThisTest(startRedis())).url;
  const blobUrl = freshBlobUrl();
  const env = { ...(await s3()).environment, BETARHO_BLOB_URL: undefined };

  const said = await betarho(`migrate --from ${source} --to ${destination} --to-blobs ${blobUrl}`, { env });
  expect(said).toContain(`Wrote and read back ${Object.keys(before).length} items`);
  expect(await contentsOf(destination, blobUrl)).toEqual(before);
  expect(await contentsOf(source)).toEqual(before);

  const place = { [redis ? "BETARHO_DATA_DIR" : "REDIS_URL"]: destination, BETARHO_BLOB_URL: blobUrl };
  const api = (await serve({ ...settings, ...env, ...place })).withKey(KEY);
  // The test above computes from the same bytes. One job shows that the new queue is refilled.
  const answers = Object.fromEntries(Object.entries(stored.answers).filter(([path]) => !COMPUTED.test(path)));
  await expectWhole(api, { ...stored, answers, queued: stored.queued.slice(0, 1) });
});
