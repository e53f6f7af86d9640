// Kills each kind of process at random moments, back to back, and compares every fit with an undisturbed one.
// The long version: FAULT_KILLS=1000 npm test -- tests/e2e/faults -t hosted. FAULT_SEED picks other moments.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { childrenOf } from "../../bench/usage.js";
import { Random } from "../../src/math/random.ts";
import { freePort, startRedis } from "../support/redis.ts";
import { fixturePath } from "../support/reference.ts";
import { startSeaweed } from "../support/seaweed.ts";
import { startSentinels } from "../support/sentinel.ts";
import { clientFor, forThisTest, launch } from "../support/service.ts";
import { temporaryFolder } from "../support/storage.ts";

const small = readFileSync(fixturePath("small.csv"));
const KILLS = Number(process.env.FAULT_KILLS ?? 10);
const SEED = Number(process.env.FAULT_SEED ?? 1);
/** Each client sends the same pair of fits again and again, under a seed of its own. */
const CLIENTS = Math.min(8, Math.ceil(KILLS / 4));
const LONGEST_PAUSE_MS = 3000;
const method = { chains: 2, warmup: 200, draws: 200 };

/** As a careful script does: tries again, with the same key, until it gets an answer that is no 5xx. */
async function insist(client, verb, path, body?, type?) {
  for (;;) {
    const reply = await client.send(verb, path, body, type).catch(() => undefined);
    if (reply && reply.status < 500) return reply.status < 300 ? reply.body : expect.fail(reply.body.detail);
    await delay(100);
  }
}

/** An upload, a fit of it, and a second fit that waits for the first. Gives the fits' IDs once they have ended. */
async function runPair(client, name, seed) {
  const post = async (key, path, body, type?) =>
    (await insist(client.withHeaders({ "idempotency-key": `${name} ${key}` }), "POST", `/v1/${path}`, body, type)).id;
  const dataset = await post("data", "datasets", small, "text/csv");
  const fromFit = await post("beta", "fits", { dataset, model: "beta", where: { phase: 1 }, method, seed });
  const fixed = { beta: { fromFit } };
  const last = await post("rho", "fits", { dataset, model: "rho", where: { phase: 2 }, fixed, method, seed });
  while (!(await insist(client, "GET", `/v1/fits/${last}`)).finishedAt) await delay(200);
  return [fromFit, last];
}

async function digestOf(client, id) {
  const { loo } = await client.results(id);
  return createHash("sha256")
    .update(await client.get(`/v1/fits/${id}/draws.csv`))
    .update(JSON.stringify(loo))
    .digest("hex");
}

/** Each victim is a function that kills something, and resolves once that is back. */
async function startStores(mode) {
  if (mode === "local") return { settings: { BETARHO_DATA_DIR: temporaryFolder() }, victims: {} };
  if (mode === "redis") {
    const redis = await forThisTest(startRedis());
    const victims = { Redis: () => redis.halt().then(() => redis.revive()) };
    return { settings: { REDIS_URL: redis.url, BETARHO_WORKERS: "0" }, victims };
  }
  const [redis, blobs] = await Promise.all([forThisTest(startSentinels()), forThisTest(startSeaweed())]);
  const victims = {
    "Redis, with a failover": () => redis.killPrimary().then(() => redis.revive()),
    "blob store": () => blobs.halt().then(() => blobs.revive()),
  };
  return { settings: { REDIS_URL: redis.url, BETARHO_WORKERS: "0", ...blobs.environment }, victims };
}

/** As under a supervisor: a process that finds a store down at its start says so and exits, and is started again. */
async function supervise(kind, settings, logs) {
  let running;
  async function start() {
    for (;;) {
      running = await forThisTest(Promise.resolve(launch(kind, settings)));
      logs.push(running.logs);
      if (await running.logged(kind === "api" ? /^Listening at / : /^Worker ready/).catch(() => false)) return;
      expect(running.stderr()).toMatch(/^betarho: (Cannot use (Redis|s3:)|The service cannot reach)/m);
    }
  }
  await start();
  return {
    kill: async () => {
      const exitCode = await running.stop("SIGKILL");
      expect(exitCode, `It had ended by itself: ${running.stderr()}`).toBeNull();
      await start();
    },
    killSandboxes: async () => childrenOf(running.pid).forEach((pid) => process.kill(pid, "SIGKILL")),
  };
}

/** A victim is killed while others are still coming back. Gives how often each was. */
async function killAtRandom(victims) {
  const random = new Random(SEED);
  const returning = new Map<string, Promise<void>>();
  const counts: Record<string, number> = {};
  for (let kill = 0, round: string[] = []; kill < KILLS; kill++) {
    if (round.length === 0) round = Object.keys(victims);
    const [name] = round.splice(Math.floor(random.uniform() * round.length), 1);
    await returning.get(name);
    // Squared, so that the brief moments just after a start get their share.
    await delay(random.uniform() ** 2 * LONGEST_PAUSE_MS);
    const killing = victims[name]();
    killing.catch(() => undefined); // It is awaited later.
    returning.set(name, killing);
    counts[name] = (counts[name] ?? 0) + 1;
    if (kill % 100 === 99) console.log(`${kill + 1} kills`);
  }
  await Promise.all(returning.values());
  return counts;
}

async function outlastKills(mode) {
  const [stores, PORT] = [await startStores(mode), String(await freePort())];
  const settings = { PORT, BETARHO_THREADS: "1", ...stores.settings };
  const logs: Record<string, string>[][] = [];
  const [api, worker] = await Promise.all([
    supervise("api", settings, logs),
    mode === "local" ? undefined : supervise("worker", settings, logs),
  ]);
  const victims = { API: api.kill, ...(worker && { worker: worker.kill }), ...stores.victims };
  if (worker) Object.assign(victims, { sandboxes: worker.killSandboxes });
  const client = clientFor(`http://127.0.0.1:${PORT}`);
  const digestsOf = (ids) => Promise.all(ids.map((id) => digestOf(client, id)));

  const seeds = Array.from({ length: CLIENTS }, (_, seed) => seed);
  const expected = await Promise.all(seeds.map(async (seed) => digestsOf(await runPair(client, `calm ${seed}`, seed))));
  expect(new Set(expected.flat()).size).toBe(2 * CLIENTS);

  let isRough = true;
  const pairs: { seed: number; ids: string[] }[] = [];
  async function keepFitting(seed) {
    for (let pair = 0; isRough; pair++) pairs.push({ seed, ids: await runPair(client, `rough ${seed} ${pair}`, seed) });
  }
  const [counts] = await Promise.all([
    killAtRandom(victims).finally(() => (isRough = false)),
    ...seeds.map(keepFitting),
  ]);

  await insist(client, "GET", "/readyz");
  for (const { seed, ids } of pairs) expect(await digestsOf(ids)).toEqual(expected[seed]);
  for (const [path, each] of Object.entries({ fits: 2, datasets: 1 })) {
    let [count, cursor] = [0, ""];
    do {
      const { items, nextCursor } = await client.get(`/v1/${path}?limit=1000${cursor && `&cursor=${cursor}`}`);
      [count, cursor] = [count + items.length, nextCursor];
    } while (cursor);
    expect(count).toBe(each * (CLIENTS + pairs.length));
  }
  const reruns = logs.flat().filter(({ attempt }) => Number(attempt) > 1).length;
  if (process.env.FAULT_KILLS) console.log(mode, counts, `${2 * pairs.length} fits, ${reruns} runs begun again`);
}

const [title, timeout] = [`fits outlast ${KILLS} kills and keep their draws`, 200_000 + 20_000 * KILLS];
test(`in redis mode, ${title}`, { timeout }, () => outlastKills("redis"));
test(`in local mode, ${title}`, { timeout, tags: ["slow"] }, () => outlastKills("local"));
test(`hosted, on Sentinel and S3, ${title}`, { timeout, tags: ["slow"] }, () => outlastKills("hosted"));
