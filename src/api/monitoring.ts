// Health checks, metrics and the log of requests.
import { Gauge, Histogram } from "prom-client";
import { z } from "zod";
import { readinessOf } from "../queue/readiness.ts";
import { isId } from "../store/ids.ts";
import { jobKinds, jobStatuses } from "../store/job.ts";
import { requireCaller } from "./access.ts";
import type { Api, ServiceContext } from "./context.ts";
import { fileResponse } from "./downloads.ts";
import { Problem } from "./problems.ts";
import { documented } from "./shapes.ts";

const tag = "service";
const OK = { status: "ok" } as const;
const response = { 200: z.object({ status: z.literal("ok") }) };

/** A URL may hold a file's name or a participant's ID, so only its route and the item's ID are recorded. */
export function recordRequests(api: Api, { metrics }: ServiceContext): void {
  const times = new Histogram({
    name: "betarho_request_seconds",
    help: "How long requests took",
    labelNames: ["method", "route", "status"],
    buckets: [0.005, 0.02, 0.05, 0.2, 1, 5, 30],
    registers: [metrics],
  });
  api.addHook("onRequest", async ({ id }, reply) => void reply.header("x-request-id", id));
  api.addHook("onResponse", async ({ log, method, routeOptions, params, caller }, reply) => {
    const { statusCode, elapsedTime } = reply;
    const route = routeOptions.url ?? "none";
    times.observe({ method, route, status: statusCode }, elapsedTime / 1000);
    const id = (params as { id?: string } | undefined)?.id ?? String(reply.getHeader("location")).split("/").at(-1)!;
    // Polling would drown the log.
    const level = (method === "GET" && statusCode < 400) || statusCode === 429 ? "debug" : "info";
    const line = { method, route, item: isId(id) ? id : undefined, caller, statusCode };
    log[level]({ ...line, milliseconds: Math.round(elapsedTime) }, "Request answered");
  });
}

export function addMonitoringRoutes(api: Api, { storage, metrics, housekeeper }: ServiceContext): void {
  const whyNotReady = readinessOf(storage);
  new Gauge({
    name: "betarho_jobs",
    help: "Stored jobs. Absent while Redis is out of reach",
    labelNames: ["kind", "status"],
    registers: [metrics],
    async collect() {
      const jobs = await housekeeper.jobs().catch(() => undefined);
      this.reset();
      if (!jobs) return;
      for (const kind of jobKinds) for (const status of jobStatuses) this.set({ kind, status }, 0);
      for (const job of jobs) this.inc(job);
    },
  });

  const open = { security: [], response };
  api.get("/healthz", documented([tag, "getHealth", "200 while the process answers"], open), async () => OK);
  api.get(
    "/readyz",
    documented([tag, "getReadiness", "200 while it can store, else 503 with the cause"], open),
    async () => {
      const fault = await whyNotReady();
      if (fault) throw new Problem(503, fault.code, fault.message);
      return OK;
    },
  );
  api.get(
    "/metrics",
    documented([tag, "getMetrics", "Metrics for Prometheus"], {
      response: fileResponse("text/plain", "Its text format."),
    }),
    async (request, reply) => {
      requireCaller(request);
      await reply.type(metrics.contentType).send((await metrics.metrics()) as never);
    },
  );
}
