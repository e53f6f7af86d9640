// Through HTTP, against real processes: one local service, and one on Redis whose worker is a process apart.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { summarySchema } from "../../src/fitting/fit-result.ts";
import { looSchema } from "../../src/loo/result.ts";
import { openLocalStorage, openRedisStorage } from "../../src/queue/storage.ts";
import { fitsIn } from "../../src/store/fits.ts";
import { startRedis } from "../support/redis.ts";
import {
  expectAgreement,
  fixturePath,
  hasShared,
  readReference,
  referenceMeans,
  sharedPath,
} from "../support/reference.ts";
import { endlessMethod, startServiceProcess, startWorkerProcess } from "../support/service.ts";
import { modes, silent } from "../support/storage.ts";

const small = readFileSync(fixturePath("small.csv"));
const folder = mkdtempSync(join(tmpdir(), "betarho-test-"));
const method = { draws: 2000 };
const beta = { model: "beta", where: { phase: 1 }, method, seed: 1 };
const rho = { model: "rho", where: { phase: 2 }, method, seed: 2 };
const services = {};
let redis, worker;

beforeAll(async () => {
  redis = await startRedis();
  // One slot each, which a waiting fit must not hold; and unlike numbers of threads, which must not change a draw.
  services["local"] = await startServiceProcess({ BETARHO_DATA_DIR: folder, BETARHO_THREADS: "2" });
  services["redis"] = await startServiceProcess({ REDIS_URL: redis.url, BETARHO_WORKERS: "0" });
  worker = await startWorkerProcess({ REDIS_URL: redis.url, BETARHO_THREADS: "1" });
});

afterAll(async () => {
  const codes = await Promise.all([...Object.values(services), worker].map((each) => each?.stop()));
  await redis.stop();
  rmSync(folder, { recursive: true });
  expect(codes).toEqual([0, 0, 0]);
});

describe.each(modes)("%s", (mode) => {
  let api, dataset;
  beforeAll(async () => {
    api = services[mode];
    dataset = await api.upload(small);
  });

  test(
    "fits of the same trials are compared, others are refused, and trial values download",
    { tags: mode === "local" ? ["slow"] : [] },
    async () => {
      const second = { dataset, where: { phase: 2 }, method: { name: "advi" }, seed: 1 };
      const ids = [
        await api.submit({ ...second, model: "beta" }),
        await api.submit({ ...second, model: { learner: "kalman", free: ["beta", "rho"] } }),
        await api.submit({ dataset, model: { learner: "kalman", free: [] }, fixed: { beta: 1 } }),
      ];
      const results = await Promise.all(ids.map((id) => api.results(id)));
      for (const { summary } of results) expect(summarySchema.parse(summary)).toEqual(summary);
      const { body } = await api.send("POST", "/v1/comparisons", { fits: ids.slice(0, 2) });
      expect(body.rows.map((row) => row.fit)).toEqual([ids[1], ids[0]]);
      expect(body.rows[1].elpdDiff).toBeCloseTo(results[0].loo.trial.elpd - results[1].loo.trial.elpd, 8);
      expect(await api.send("POST", "/v1/comparisons", { fits: ids })).toMatchObject({
        status: 422,
        body: { code: "different_trials" },
      });
      const lines = (await api.get(`/v1/fits/${ids[1]}/trials.csv`)).trim().split("\n");
      expect(lines).toHaveLength(5041);
      expect(lines[0]).toContain("value,uncertainty,predictionError,choiceProbability,elpd");
    },
  );

  test("beta agrees with the reference, and names the backend that the worker logged", async () => {
    const { fit, summary, loo } = await api.results(await api.submit({ dataset, ...beta }));
    expectAgreement(summary, loo, readReference("small-beta"));
    expect(fit.progress.fraction).toBe(1);
    expect(summarySchema.parse(summary)).toEqual(summary);
    for (const unit of ["trial", "participant"]) expect({ ...looSchema.parse(loo[unit]), unit }).toEqual(loo[unit]);
    expect(summary.engine.backend).toBe((await (mode === "local" ? api : worker).logged(/^Worker ready/)).backend);
  });

  test("rho agrees with the reference, given its betas", async () => {
    const fixed = { beta: referenceMeans(readReference("small-beta"), "beta") };
    const { summary, loo } = await api.results(await api.submit({ dataset, ...rho, fixed }));
    expectAgreement(summary, loo, readReference("small-rho"));
  });

  test.skipIf(!hasShared)(
    "beta agrees with the reference on Gershman's (2018) human data",
    { tags: mode === "local" ? ["slow"] : [] },
    async () => {
      const human = await api.upload(readFileSync(sharedPath("real/gershman2018/data2.csv")));
      const task = { priorMean: 0, priorSd: 10, noiseSd: 1 };
      const { summary, loo } = await api.results(
        await api.submit({ dataset: human, model: "beta", task, method, seed: 3 }),
      );
      expectAgreement(summary, loo, readReference("gershman-beta"));
    },
  );

  test("while a fit runs the API answers; then fromFit waits for a queued fit and takes its means", async () => {
    const long = await api.submit({ dataset, ...beta, method: endlessMethod });
    const early = await api.poll(long, ({ progress }) => progress.stage === "sampling");

    const doomed = await api.upload(small);
    const orphan = await api.submit({ ...beta, dataset: doomed });
    await api.send("DELETE", `/v1/datasets/${doomed}`);
    const fromFit = await api.submit({ dataset, ...beta });
    const second = await api.submit({ dataset, ...rho, fixed: { beta: { fromFit } } });
    expect(await api.get("/healthz")).toEqual({ status: "ok" });
    expect((await api.send("GET", `/v1/fits/${long}/summary`)).status).toBe(409);
    const later = await api.poll(long, ({ progress }) => progress.fraction > early.progress.fraction);
    expect(later.status).toBe("running");
    expect((await api.get(`/v1/fits/${fromFit}`)).status).toBe("queued");
    expect((await api.send("POST", `/v1/fits/${long}/cancel`)).body.status).toBe("cancelled");

    const chained = await api.results(second);
    const { participants } = (await api.results(fromFit)).summary;
    const fixed = { beta: Object.fromEntries(participants.map((row) => [row.participant, row.mean])) };
    const byValue = await api.results(await api.submit({ dataset, ...rho, fixed }));
    expect(chained.summary.participants).toEqual(byValue.summary.participants);
    expect(chained.loo).toEqual(byValue.loo);
    expect((await api.get(`/v1/fits/${long}`)).status).toBe("cancelled");
    expect((await api.get(`/v1/fits/${orphan}`)).error.code).toBe("dataset_deleted");
  });
});

test("a seed gives the same draws in both modes, and they outlive their dataset", async () => {
  const stored: Buffer[] = [];
  for (const mode of modes) {
    const api = services[mode];
    const dataset = await api.upload(small);
    const id = await api.submit({ dataset, ...beta });
    const before = await api.results(id);
    await api.send("DELETE", `/v1/datasets/${dataset}`);
    expect(await api.results(id)).toEqual(before);

    const storage = await (mode === "local" ? openLocalStorage(folder, silent) : openRedisStorage(redis.url, silent));
    stored.push(Buffer.from((await fitsIn(storage.store).getBlob(id, "draws"))!));
    await storage.close();
  }
  expect(stored[0].length).toBeGreaterThan(14 * 4 * method.draws * 8);
  expect(stored[0].equals(stored[1])).toBe(true);
});
