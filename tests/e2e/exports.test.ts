import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { unzipSync } from "fflate";
import h5wasm from "h5wasm/node";
import Papa from "papaparse";
import { afterAll, beforeAll, expect, test } from "vitest";
import { simulatedBets } from "../../bench/bets.js";
import { fixturePath } from "../support/reference.ts";
import { startServiceProcess } from "../support/service.ts";

const folder = mkdtempSync(join(tmpdir(), "betarho-test-"));
const small = readFileSync(fixturePath("small.csv"), "utf8");
const firstId = small.split("\n")[1].split(",")[0];
const method = { chains: 2, warmup: 100, draws: 100 };
const parse = (csv) => Papa.parse<Record<string, string>>(csv.trim(), { header: true }).data;
const average = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;
let api, dataset, beta, summary;

const bytesOf = async (path) => new Uint8Array(await (await fetch(`${api.url}/v1/${path}`)).arrayBuffer());

async function finished(request) {
  const id = await api.submit({ method, seed: 1, ...request });
  await api.results(id);
  return id;
}

beforeAll(async () => {
  api = await startServiceProcess({ BETARHO_DATA_DIR: join(folder, "data") });
  dataset = await api.upload(small.replaceAll(`${firstId},`, "=1+1,"));
  beta = await finished({ dataset, model: "beta", where: { phase: 1 } });
  summary = await api.get(`/v1/fits/${beta}/summary`);
});
afterAll(async () => {
  await api.stop();
  rmSync(folder, { recursive: true });
});

test("the draws average to the summary, and an ID is no formula", async () => {
  const [rows, draws] = await Promise.all(
    ["summary", "draws"].map(async (name) => parse(await api.get(`/v1/fits/${beta}/${name}.csv`))),
  );
  expect(draws).toHaveLength(200);
  expect(draws[100]).toMatchObject({ ".chain": "2", ".iteration": "1", ".draw": "101" });
  const named = rows.filter((row) => row.variable);
  expect(named.map((row) => row.variable)).toEqual(Object.keys(draws[0]).slice(3));
  for (const row of named) expect(average(draws.map((draw) => draw[row.variable]))).toBeCloseTo(Number(row.mean), 9);
  expect(rows.map((row) => row.participant)).toContain("'=1+1");
});

test("draws.nc has participants as coordinates, and sample statistics", async () => {
  writeFileSync(join(folder, "draws.nc"), await bytesOf(`fits/${beta}/draws.nc`));
  await h5wasm.ready;
  const file = new h5wasm.File(join(folder, "draws.nc"), "r");
  const read = (path) => file.get(path) as InstanceType<typeof h5wasm.Dataset>;
  expect(read("posterior/participant").value).toEqual(summary.participants.map((row) => row.participant));
  expect(read("posterior/beta").shape).toEqual([2, 100, 12]);
  expect(average(read("posterior/beta").slice([[], [], [3, 4]]))).toBeCloseTo(summary.participants[3].mean, 9);
  expect(read("sample_stats/diverging").shape).toEqual([2, 100]);
  file.close();
});

async function uploadRows(kind, rows) {
  return (await api.send("POST", `/v1/datasets?kind=${kind}`, rows)).body.id;
}
const bets = simulatedBets([-0.8, 2, 1.5, 0.6], { models: 4 }).filter((_, at) => at % 25 === 0);
const ratings = bets.map(({ participant, task }, at) => ({
  participant,
  task,
  humanRating: 4 + ((at * 7) % 31),
  algorithmRating: 3 + ((at * 11) % 37),
}));

test.for(
  Object.entries({
    "an earlier fit's values": () => ({
      dataset,
      model: "rho",
      where: { phase: 2 },
      fixed: { beta: { fromFit: beta } },
    }),
    "missed trials and named arms": async () => {
      const rows = parse(small).map((row, at) => ({
        subjID: row.participant,
        outcome: at % 17 === 3 ? "" : row.reward,
        choice: at % 17 === 3 ? "" : `box${row.choice}`,
      }));
      return { dataset: await api.upload(Papa.unparse(rows)), model: "beta" };
    },
    bets: async () => ({ dataset: await uploadRows("delegation", bets), model: "delegation" }),
    ratings: async () => ({ dataset: await uploadRows("trust", ratings), model: "trust-gap" }),
    "a table": async () => ({
      dataset: await uploadRows("table", ratings),
      model: { formula: "humanRating ~ algorithmRating + (1 | task)", family: "gaussian" },
    }),
  }),
)("the command in an archive repeats the draws, with %s", { tags: ["slow"] }, async ([, requestOf]) => {
  const id = await finished(await requestOf());
  const cwd = mkdtempSync(join(folder, "archive-"));
  for (const [name, bytes] of Object.entries(unzipSync(await bytesOf(`fits/${id}/archive.zip`))))
    writeFileSync(join(cwd, name), bytes);
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  const words = /betarho (fit .*)/.exec(read("README.txt"))![1].split(" ");
  const saving = ["--save-draws", "again.csv", "--report", "again.html"];
  await promisify(execFile)(process.execPath, [resolve("dist/src/cli/main.js"), ...words, ...saving], { cwd });
  expect(read("again.csv")).toBe(read("draws.csv"));
  const hash = /SHA-256: (\w+)/.exec(read("README.txt"))![1];
  for (const name of ["again.html", "report.html"]) expect(read(name)).toContain(hash);
  expect(read("report.html")).not.toMatch(/NaN|undefined/);
});

test("a report shows the fit's checks, and covers ADVI and a fit with nothing free", async () => {
  await api.analyse("checks", { fit: beta, seed: 1 });
  expect(await api.get(`/v1/fits/${beta}/report`)).toMatch(/<h2>Predictive check/);
  const advi = await finished({ dataset, model: "beta", method: { name: "advi" } });
  expect(await api.get(`/v1/fits/${advi}/report`)).toMatch(/variational/);
  const fixed = await finished({ dataset, model: { learner: "kalman", free: [] }, fixed: { beta: 1 } });
  expect(await api.get(`/v1/fits/${fixed}/report`)).not.toMatch(/NaN|undefined/);
  expect((await api.send("GET", `/v1/fits/${fixed}/draws.nc`)).body.code).toBe("no_draws");
});

test("the curl example runs", async () => {
  const env = { ...process.env, BETARHO_URL: api.url };
  const cwd = mkdtempSync(join(folder, "example-"));
  await promisify(execFile)("sh", [resolve("examples/client.sh"), fixturePath("small.csv")], { cwd, env });
  expect(parse(readFileSync(join(cwd, "draws.csv"), "utf8"))).toHaveLength(4000);
});
