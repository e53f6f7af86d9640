// What a process tells Prometheus and a health check.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Logger } from "pino";
import { collectDefaultMetrics, Registry } from "prom-client";
import { InputError } from "../src/notices.ts";
import { readinessOf } from "../src/queue/readiness.ts";
import type { Storage } from "../src/queue/storage.ts";
import type { Running } from "./process.ts";

export function createMetrics(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register });
  return register;
}

/** For a worker, which has no API. It tells only counts and times, so it asks for no key. */
export async function serveMonitor(
  address: { host: string; port: number },
  { metrics, storage, log }: { metrics: Registry; storage: Storage; log: Logger },
): Promise<Running> {
  const whyNotReady = readinessOf(storage);
  async function answer(path: string | undefined): Promise<[number, string]> {
    if (path === "/metrics") return [200, await metrics.metrics()];
    if (path !== "/healthz" && path !== "/readyz") return [404, "Ask for /healthz, /readyz or /metrics."];
    const fault = path === "/readyz" && (await whyNotReady());
    return fault ? [503, fault.message] : [200, "ok"];
  }
  const server = createServer(({ url }, response) => {
    void answer(url).then(([status, text]) =>
      response.writeHead(status, { "content-type": metrics.contentType }).end(text),
    );
  });
  await once(server.listen(address), "listening").catch((error: Error) => {
    throw new InputError("cannot_listen", `Cannot listen: ${error.message}. Set another BETARHO_METRICS_PORT.`);
  });
  log.info({ port: (server.address() as AddressInfo).port }, "Serving metrics");
  return { close: async () => server.close().closeAllConnections() };
}
