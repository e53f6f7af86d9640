// Many small fits through the API and one worker, with records in Redis and blobs on S3. BLOB_FITS sets how many.
import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { Redis } from "ioredis";
import { figure, printTable } from "../../examples/table.js";
import { startSeaweed } from "../../tests/support/seaweed-server.js";
import { withCluster } from "../cluster.js";
import { quantile } from "../latency.js";
import { residentMegabytes } from "../usage.js";

const FITS = Number(process.env.BLOB_FITS ?? 10_000);
const IN_FLIGHT = 4;
const PARTS = 5;
/** Longer than housekeeping needs for a deletion that it has to finish. */
const TIDY_SECONDS = 60;
const request = { model: "beta", method: { chains: 2, warmup: 50, draws: 50 } };

/** Calls `work` with each number below FITS, a few at a time. */
async function forEachFit(work) {
  let next = 0;
  async function keepWorking() {
    while (next < FITS) await work(next++);
  }
  await Promise.all(Array.from({ length: IN_FLIGHT }, keepWorking));
}

async function measure({ client, redis, seaweed, worker }) {
  const redisMegabytes = async () => /^used_memory:(\d+)/m.exec(await redis.info("memory"))[1] / 1e6;
  const lines = readFileSync(new URL("../../examples/advice-study.csv", import.meta.url), "utf8").split("\n");
  const { id: dataset } = await client.upload(lines.slice(0, 601).join("\n"));
  const [paths, memory, start] = [[], [], performance.now()];
  await forEachFit(async (seed) => {
    const { id } = await client.startFit({ dataset, seed, ...request });
    await client.results(id);
    paths.push(`fits/${id}`);
    memory.push(residentMegabytes(worker));
  });
  const seconds = (performance.now() - start) / 1000;
  const [full, stored] = [await redisMegabytes(), (await seaweed.objects()).length];

  async function remove(path) {
    const { status } = await fetch(`${client.address}/v1/${path}`, { method: "DELETE" });
    if (status !== 204) throw new Error(`Deleting ${path} answered ${status}.`);
  }
  await forEachFit((at) => remove(paths[at]));
  await remove(`datasets/${dataset}`);
  for (let waited = 0; waited < TIDY_SECONDS && (await seaweed.objects()).length > 0; waited++) await delay(1000);
  const orphans = (await seaweed.objects()).length;

  const parts = Array.from({ length: PARTS }, (_, part) => {
    const [first, end] = [part, part + 1].map((edge) => Math.round((edge * FITS) / PARTS));
    return {
      fits: `${first + 1} to ${end}`,
      megabytes: quantile(memory.slice(first, end), 0.5),
    };
  });
  printTable([
    ["Fits", "worker's median memory, MB"],
    ...parts.map(({ fits, megabytes }) => [fits, figure(megabytes, 0)]),
  ]);
  console.log(
    `\n${FITS} fits took ${figure(seconds, 0)} s, and made ${stored} objects. ` +
      `Redis held ${figure(full, 1)} MB, and ${figure(await redisMegabytes(), 1)} MB after they were deleted.`,
  );
  return [
    { name: "Redis's memory with 10,000 fits, MB", value: FITS >= 10_000 ? full : undefined, under: 100 },
    { name: "Objects left after deleting everything", value: orphans, atMost: 0 },
    // The first fifth is the warm-up.
    {
      name: "Worker's memory in the last fifth, % of the second",
      value: (100 * parts[4].megabytes) / parts[1].megabytes,
      under: 105,
    },
  ];
}

export async function run() {
  if (!Number.isInteger(FITS) || FITS < PARTS) throw new Error(`BLOB_FITS must be a whole number, ${PARTS} or more.`);
  const seaweed = await startSeaweed();
  async function use({ client, addWorker, redisUrl }) {
    const { pid: worker } = await addWorker({ ...seaweed.environment, BETARHO_THREADS: "1" });
    const redis = new Redis(redisUrl);
    return measure({ client, redis, seaweed, worker }).finally(() => redis.disconnect());
  }
  return withCluster(use, seaweed.environment).finally(seaweed.stop);
}
