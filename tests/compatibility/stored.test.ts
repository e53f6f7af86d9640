// Opens what each released format stored. Each zip in fixtures/stored holds a data folder or a Redis dump, of simulated
// data, and the answers that its release gave. Never change one. For a new format N: NEW_FORMAT=N npx vitest run stored.test
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { serve } from "../support/in-process.ts";
import { startRedis } from "../support/redis.ts";
import { fixturePath } from "../support/reference.ts";
import { bearer, forThisTest } from "../support/service.ts";
import { modes, temporaryFolder } from "../support/storage.ts";
import { fillStore } from "./fill-store.ts";

const KEY = "fixture-key-0123456789";
const BETARHO_API_KEYS = `lab:${KEY}`;
const fixtures = fixturePath("stored");

async function answerOf(client, path) {
  const answer = await client.get(path);
  return path.endsWith(".csv") ? Papa.parse(answer, { header: true, skipEmptyLines: true }).data : answer;
}

test.each(readdirSync(fixtures))("%s opens whole, and its queued fit runs", async (name) => {
  const folder = temporaryFolder();
  const { "answers.json": recorded, ...files } = unzipSync(readFileSync(join(fixtures, name)));
  for (const [path, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  const { answers, reports, queued } = JSON.parse(strFromU8(recorded));
  const mode = name.includes("redis") ? "redis" : "local";
  const settings = { BETARHO_DATA_DIR: folder, BETARHO_WORKERS: "1", BETARHO_API_KEYS };
  const client = (await serve(settings, mode, join(folder, "appendonly.aof"))).withHeaders(bearer(KEY));

  expect(Object.keys(answers).length).toBeGreaterThan(20);
  for (const [path, answer] of Object.entries<object>(answers))
    expect(await answerOf(client, path), path).toMatchObject(answer);
  for (const path of reports) expect(await client.get(path)).toContain("<svg");
  expect((await client.results(queued)).summary.participants).toHaveLength(4);
});

/** An append-only file of plain commands, which any Redis from 7.0 reads. An RDB file needs as new a Redis as wrote it. */
async function dumpOf(redis) {
  await redis.configure("aof-use-rdb-preamble", "no");
  await redis.call("bgrewriteaof");
  await expect
    .poll(() => redis.call("info", "persistence"))
    .toMatch(/aof_rewrite_in_progress:0\s+aof_rewrite_scheduled:0/);
  const folder = join(redis.folder, "appendonlydir");
  return {
    "appendonly.aof": readFileSync(
      join(
        folder,
        readdirSync(folder).find((name) => name.endsWith(".base.aof"))!,
      ),
    ),
  };
}

function filesOf(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) =>
    /\.(json|blob)$/.test(path),
  );
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path))]));
}

if (process.env.NEW_FORMAT) {
  test.each(modes)("records the %s fixture", async (mode) => {
    const redis = mode === "redis" ? await forThisTest(startRedis()) : undefined;
    const settings = { BETARHO_DATA_DIR: temporaryFolder(), REDIS_URL: redis?.url, BETARHO_API_KEYS };
    const working = await serve({ ...settings, BETARHO_WORKERS: "1" });
    const client = working.withHeaders(bearer(KEY));
    const { paths, reports, request } = await fillStore(client);
    const answers = {};
    for (const path of paths) answers[path] = await answerOf(client, path);
    await working.close();
    const idle = await serve(settings);
    const queued = await idle.withHeaders({ ...bearer(KEY), "idempotency-key": "queued" }).submit(request);
    await idle.close();

    const files = redis ? await dumpOf(redis) : filesOf(settings.BETARHO_DATA_DIR);
    const zip = zipSync(
      { ...files, "answers.json": strToU8(JSON.stringify({ answers, reports, queued })) },
      { level: 9 },
    );
    writeFileSync(join(fixtures, `format-${process.env.NEW_FORMAT}-${mode}.zip`), zip, { flag: "wx" });
    expect(Object.keys(files).length).toBeGreaterThan(0);
  });
}
