// Requests that once took seconds or gigabytes, against a service with a small heap.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { fixturePath } from "../support/reference.ts";
import { startServiceProcess } from "../support/service.ts";

const times = (count, each, joint = ",") => Array.from({ length: count }, (_, at) => each(at)).join(joint);
const list = (count, item) => `[${`${item},`.repeat(count - 1)}${item}]`;
const record = (count, value) => `{${times(count, (at) => `"p${at}":${value}`)}}`;
const limited = { timeout: 60_000 };

const folder = mkdtempSync(join(tmpdir(), "betarho-"));
let service, dataset, long;
beforeAll(async () => {
  service = await startServiceProcess({
    NODE_OPTIONS: "--max-old-space-size=200",
    BETARHO_DATA_DIR: folder,
    BETARHO_WORKERS: "0",
  });
  dataset = await service.upload(readFileSync(fixturePath("small.csv")));
  const rows = times(120_000, (at) => `p${at % 4},${at % 2},${at % 97},g${at % 5}`, "\n");
  long = (await service.send("POST", "/v1/datasets?kind=trials", `participant,y,x,g\n${rows}`, "text/csv")).body.id;
});
afterAll(async () => {
  await service.stop("SIGKILL");
  rmSync(folder, { recursive: true });
});

async function expectRefusal({ status, body }, expected, cause) {
  expect([status, body.detail]).toEqual([expected, expect.stringContaining(cause)]);
  expect(body.detail.length).toBeLessThan(2000);
  await service.get("/healthz");
}

test("every route that takes JSON refuses 2 million nulls", limited, async () => {
  const { paths } = await service.get("/openapi.json");
  const routes = Object.entries<Record<string, { requestBody?: { content: object } }>>(paths).flatMap(
    ([path, methods]) =>
      Object.entries(methods)
        .filter(([, { requestBody }]) => Object.keys(requestBody?.content ?? {}).join() === "application/json")
        .map(([method]) => [method.toUpperCase(), path.replace("{id}", dataset)]),
  );
  expect(routes.length).toBeGreaterThan(14);
  // The route for advice takes fewer bytes, and closes the connection on more.
  for (const [method, path] of routes) {
    const body = `{"where":{"x":${list(path === "/v1/advice" ? 199_000 : 1_990_000, null)}}}`;
    const answer = await service.send(method, path, body);
    await (path === "/v1/advice"
      ? expectRefusal(answer, 400, "unknown field")
      : expectRefusal(answer, 413, "250,000 items in one list"));
  }
});

const many = (count, fields) => `"models":${list(count, `{"model":"beta",${fields}}`)}`;

test.each<[string, string, () => string, number, string]>([
  ["nulls", "fits", () => `"where":{"x":${list(249_000, null)}}`, 400, "`where.x[0]` must be"],
  ["a faulty tail", "fits", () => `"where":{"x":[${"1,".repeat(9)}${list(249_000, null).slice(1)}}`, 400, "x[9]`"],
  ["lists of nulls", "fits", () => `"where":{${times(900, (at) => `"c${at}":${list(1000, null)}`)}}`, 400, "c0[0]"],
  ["too many values", "fits", () => `"where":${record(30, list(100_000, 1))}`, 413, "1,000,000 values"],
  ["numbers out of range", "fits", () => `"settings":${record(4, list(240_000, "1e99"))}`, 400, "settings.p0"],
  ["a matrix of text", "fits", () => `"settings":{"k":${list(990, list(1000, '""'))}}`, 400, "settings.k"],
  ["unknown parameters", "fits", () => `"model":{"learner":"kalman","free":${list(249_000, 0)}}`, 400, "free[0]"],
  ["faulty fixed values", "fits", () => `"fixed":${record(5, record(100_000, null))}`, 400, "fixed"],
  ["too many fixed values", "fits", () => `"fixed":{"beta":${record(100_001, 1)}}`, 413, "100,000 values of one"],
  ["unknown fields", "fits", () => record(800_000, 0).slice(1, -1), 413, "20,000 fields"],
  ["unknown priors", "fits", () => `"priors":${record(19_000, null)}`, 400, "priors"],
  ["empty objects", "fits", () => `"x":${list(15, list(200_000, "{}"))}`, 413, "20,000 lists and objects"],
  ["nesting", "fits", () => `"x":${"[".repeat(4e6)}${"]".repeat(4e6)}`, 413, "32 levels of nesting"],
  ["a long text", "fits", () => `"where":{"x":"${"a".repeat(9e6)}"}`, 413, "characters in one text"],
  ["a long name", "fits", () => `"where":{"${"a".repeat(20_000)}":1}`, 413, "characters in a field's name"],
  ["unions of unions", "analyses", () => many(8, `"where":{"x":${list(120_000, null)}}`), 400, "where.x[0]"],
  ["too many models", "analyses", () => `"models":${list(249_000, null)}`, 400, "at most 8 items"],
])("JSON with %s", limited, async (_, path, fields, status, cause) => {
  const body = `{"dataset":"${dataset}",${path === "fits" ? '"model":"beta",' : ""}${fields()}}`;
  await expectRefusal(await service.send("POST", `/v1/${path}`, body), status, cause);
});

test.each<[string, () => string[][], number, string]>([
  ["nulls in `options`", () => [["options", `{"keep":{"x":${list(199_000, null)}}}`]], 400, "`keep.x[0]`"],
  ["nesting in `keep`", () => [["keep", "[".repeat(900_000)]], 413, "`keep` is over the limit of 32 levels"],
  ["a long list", () => [["arms", ",".repeat(999_000)]], 400, "`arms` must have at most 1000 items"],
  ["many long lists", () => Array(30).fill(["arms", ",".repeat(999_000)]), 413, "2 MB in all"],
])("a form with %s", limited, async (_, fields, status, cause) => {
  const form = new FormData();
  for (const [name, text] of fields()) form.append(name, text);
  form.append("file", new Blob(["participant,choice,reward\np,1,5\n"]), "log.csv");
  const response = await fetch(`${service.url}/v1/datasets`, { method: "POST", body: form });
  await expectRefusal({ status: response.status, body: await response.json() }, status, cause);
});

test("a query string has the same limits", limited, async () => {
  const answer = await service.send("POST", `/v1/datasets?keep=${"[".repeat(5000)}`, "a,b\n1,2\n", "text/csv");
  await expectRefusal(answer, 413, "32 levels of nesting");
});

test.each<[string, () => string, string]>([
  ["empty objects", () => list(11e6, "{}"), "lists and objects"],
  ["nesting", () => `${"[".repeat(8e6)}${"]".repeat(8e6)}`, "levels of nesting"],
  ["many fields about many rows", () => `{"trials":${list(1e5, '{"y":1}')},${record(1e5, 1).slice(1)}`, "columns"],
])("a JSON log with %s", limited, async (_, log, cause) => {
  await expectRefusal(await service.send("POST", "/v1/datasets", log()), 413, cause);
});

const longest = { chains: 32, warmup: 100_000, draws: 10_000 };
const source = "given x; data y; parameter a; parameter b\ny ~ normal(a + b * x, 1)";
const regression = (formula) => ({ dataset: long, model: { formula, family: "gaussian" } });
const population = { beta: { mean: 0, sd: 1 }, phi: { mean: 0, sd: 1 } };

test.each<[string, string, () => object, number, string]>([
  [
    "a recovery",
    "recoveries",
    () => ({
      models: [{ model: { learner: "kalman", free: ["beta", "phi"] }, population }],
      ...{ participants: 20, blocks: 100, trials: 1000, replications: 1000, method: longest },
    }),
    413,
    "These 1,000 fits would take 7.0e+15 steps",
  ],
  [
    "a power run",
    "power",
    () => ({
      model: { source },
      population: { a: { mean: 0, sd: 1 }, b: { mean: 0, sd: 1 } },
      effect: { parameter: "a", size: 1 },
      ...{ dataset: long, participants: [4, 8], replications: 10_000, method: longest },
    }),
    413,
    "These 20,000 fits would take 1.3e+16 steps",
  ],
  [
    "an analysis",
    "analyses",
    () => ({ dataset: long, models: [{ source }], recovery: { replications: 1000, method: longest } }),
    413,
    "Lower the recovery's `replications`",
  ],
  [
    "a simulation",
    "simulations",
    () => ({ agent: "thompson", participants: 100_000, blocks: 10_000, trials: 10_000, task: { arms: 1000 } }),
    413,
    "Make it in parts",
  ],
  [
    "a written simulation",
    "simulations",
    () => ({ agent: { source, fixed: { a: 0, b: 0 } }, participants: 100_000, blocks: 10_000, trials: 10_000 }),
    413,
    "Make it in parts",
  ],
  [
    "a loop to unroll",
    "fits",
    () => ({ dataset: long, model: { source: `${source}\nz = a; for (i in 1:1e9) z = z * x + i` } }),
    413,
    "operations",
  ],
  [
    "one column under many spellings",
    "fits",
    () => ({ ...regression("y ~ x"), where: JSON.parse(`{${times(3000, (at) => `"x${"_".repeat(at)}":1`)}}`) }),
    413,
    "10 conditions on the column",
  ],
  ["nested groupings", "fits", () => regression(`y ~ (1 | ${times(900, () => "g", "/")})`), 422, "200 columns in all"],
  ["many slopes", "fits", () => regression(`y ~ ${times(95, () => "(x|g)", "+")}`), 422, "Rows times terms"],
  ["many powers", "fits", () => regression(`y~${times(199, (at) => `I(x^${at})`, "+")}`), 422, "Rows times terms"],
])("%s is refused before its work", limited, async (_, path, request, status, cause) => {
  await expectRefusal(await service.send("POST", `/v1/${path}`, request()), status, cause);
});

test("a recovery of fits is refused before it is queued", limited, async () => {
  const fits = [await service.submit({ dataset: long, model: { source } })];
  const answer = await service.send("POST", "/v1/recoveries", { fits, replications: 1000, method: longest });
  await expectRefusal(answer, 413, "`replications`");
});

test("the largest valid requests are still taken", limited, async () => {
  const rows = times(100_000, (at) => `p${at},${1 + (at % 2)},50\np${at},1,40`, "\n");
  const crowd = await service.upload(`participant,choice,reward\n${rows}`);
  const fit = await service.submit({
    dataset: crowd,
    model: { learner: "kalman", free: [] },
    fixed: { beta: JSON.parse(record(100_000, Math.PI)) },
    where: { participant: Array.from({ length: 100_000 }, (_, at) => `p${at}`) },
  });
  expect((await service.get(`/v1/fits/${fit}`)).request.fixed.beta.p99999).toBe(Math.PI);

  const history = Array.from({ length: 2000 }, (_, at) => ({ choice: 1 + (at % 1000), reward: at === 1006 ? 99 : 50 }));
  const request = JSON.stringify({ adviser: { phi: 1 }, task: { arms: 1000 }, history }, null, 8);
  expect((await service.send("POST", "/v1/advice", request)).body.advice).toBe(7);
});
