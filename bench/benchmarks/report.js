// The report of benchmark A, while another client keeps asking.
import { pollDuring } from "../latency.js";
import { treatmentLog } from "../study.js";
import { withWarmService } from "../time-fits.js";

export function run() {
  return withWarmService(async ({ client }) => {
    const { id: dataset } = await client.upload(treatmentLog("balanced"));
    const method = { chains: 4, warmup: 1000, draws: 2500 };
    const { id } = await client.startFit({ dataset, model: "beta", where: { phase: 1 }, method, seed: 1 });
    await client.results(id);
    const [url, began] = [`${client.address}/v1/fits/${id}`, performance.now()];
    const report = fetch(`${url}/report`).then(async (response) => {
      if (!response.ok) throw new Error(await response.text());
      return { bytes: (await response.arrayBuffer()).byteLength, milliseconds: performance.now() - began };
    });
    const others = await pollDuring(report, url, { clients: 1, pause: 5 });
    const { bytes, milliseconds } = await report;
    return [
      { name: "The service's first report, ms", value: milliseconds, under: 2000 },
      { name: "Its size, kB", value: bytes / 1000, under: 2000 },
      { name: "Slowest other request meanwhile, ms", value: Math.max(...others.milliseconds), under: 100 },
    ];
  });
}
