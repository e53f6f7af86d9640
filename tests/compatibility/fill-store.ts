import Papa from "papaparse";
import { simulatedRows } from "../support/simulated.ts";

const method = { chains: 2, warmup: 100, draws: 30 };

/** Stores a little of every kind of dataset and job. Gives the paths that read it all back, and a request to queue. */
export async function fillStore(client) {
  const [paths, reports]: [string[], string[]] = [[], []];
  async function upload(kind, rows) {
    const { body } = await client.send("POST", `/v1/datasets?kind=${kind}`, Papa.unparse(rows), "text/csv");
    paths.push(`/v1/datasets/${body.id}`, `/v1/datasets/${body.id}/trials.csv`);
    return body.id;
  }
  async function fit(request) {
    const id = await client.submit({ method, seed: 1, ...request });
    await client.results(id);
    paths.push(
      ...["", "/summary", "/loo", "/loo?unit=participant", "/draws.csv"].map((part) => `/v1/fits/${id}${part}`),
    );
    reports.push(`/v1/fits/${id}/report`);
    return id;
  }
  async function analyse(kind, request) {
    const { id } = await client.analyse(kind, request);
    paths.push(`/v1/${kind}/${id}`, `/v1/${kind}/${id}/result`);
    reports.push(`/v1/${kind}/${id}/report`);
  }

  const size = { participants: 4, trials: 12 };
  const rows = [];
  for (const phase of [1, 2]) {
    const adviser = phase === 2 ? { phi: 1.4 } : undefined;
    const agent = { learner: "kalman", values: { beta: 2, ...(adviser && { rho: 1 }) } };
    const own = (at) => ({ participant: ["007", "é", "c", "d"][at], treatment: "advised", phase, block: phase });
    rows.push(...(await simulatedRows({ ...size, adviser, agent, seed: phase }, own)));
  }
  const dataset = await upload("bandit", rows);
  const fromFit = await fit({ dataset, model: "beta", where: { phase: 1 } });
  await fit({
    dataset,
    model: { learner: "kalman", free: ["beta", "rho"] },
    method: { name: "advi", chains: 2, draws: 30 },
    where: { phase: 2 },
  });
  await analyse("checks", { fit: fromFit, seed: 1 });
  await analyse("studies", { dataset, method, seed: 1 });
  const models = [{ model: "beta", population: { beta: { mean: 0.7, sd: 0.6 } } }];
  await analyse("recoveries", { ...size, blocks: 1, models, replications: 2, method, seed: 1 });

  const cells = Array.from({ length: 36 }, (_, at) => ({
    at,
    participant: `m${at % 3}`,
    task: `t${Math.floor(at / 12)}`,
  }));
  const bets = cells.map(({ at, ...cell }) => ({
    ...cell,
    algorithmAccuracy: at % 2 ? 0.9 : 0.5,
    humanAccuracy: at % 2 ? 0.5 : 0.9,
    choice: at % 5 < 3 ? "algorithm" : "human",
  }));
  const ratings = cells.map(({ at, ...cell }) => ({
    ...cell,
    humanRating: 60 + ((at * 7) % 11),
    algorithmRating: 50 + ((at * 5) % 13),
  }));
  const [revealed, stated] = [await upload("delegation", bets), await upload("trust", ratings)];
  await fit({ dataset: revealed, model: "delegation" });
  await fit({ dataset: stated, model: "trust-gap" });
  await analyse("delegations", { stated, revealed });
  await upload("table", cells);
  return {
    paths,
    reports,
    request: { dataset, model: "rho", where: { phase: 2 }, fixed: { beta: { fromFit } }, method },
  };
}
