// The task's simulator and its adviser.
import {
  adviceCheckRequestSchema,
  adviceCheckSchema,
  adviceRequestSchema,
  adviceSchema,
  nextAdvice,
} from "../families/bandit/advice.ts";
import { isWritten } from "../families/request.ts";
import { anySimulationSchema } from "../families/simulate-study.ts";
import { seeded } from "../seed.ts";
import { datasetsIn, saveDataset } from "../store/datasets.ts";
import type { Api } from "./context.ts";
import { datasetSchema, showDataset } from "./datasets.ts";
import { createOnce, idempotencyHeaders } from "./idempotency.ts";
import { Problem } from "./problems.ts";
import { documented, idParams } from "./shapes.ts";
import { loadDataset } from "./stored.ts";

const tag = "simulations";

export function addSimulationRoutes(api: Api): void {
  api.post(
    "/simulations",
    documented([tag, "createSimulation", "Simulate a study, and store it as a dataset"], {
      headers: idempotencyHeaders,
      body: anySimulationSchema,
      response: { 201: datasetSchema },
    }),
    async (request, reply) => {
      const { storage, runModel } = request.context;
      const simulation = seeded(request.body);
      // With a key, a caller who hangs up may come back for the result.
      const left = new AbortController();
      if (isWritten(simulation.agent) && request.headers["idempotency-key"] === undefined)
        reply.raw.once("close", () => left.abort(new Problem(400, "cancelled", "The caller closed the connection.")));
      const record = await createOnce(request, {
        records: datasetsIn(storage.store),
        content: { options: request.body },
        create: async (id) => {
          const design =
            simulation.dataset === undefined ? undefined : await loadDataset(storage.store, simulation.dataset, 422);
          const made = await runModel("simulateDataset", { request: simulation, design }, { signal: left.signal });
          return saveDataset(storage.store, made, { id, simulation });
        },
      });
      return reply.code(201).header("location", `/v1/datasets/${record.id}`).send(showDataset(record));
    },
  );

  api.post(
    "/advice",
    documented([tag, "getAdvice", "The adviser's next advice, for a running experiment"], {
      body: adviceRequestSchema,
      response: { 200: adviceSchema },
    }),
    // It takes microseconds, and about 7 ms at the limits. A thread would only add its waits.
    ({ body }) => nextAdvice(body),
  );

  api.post(
    "/datasets/:id/advice-check",
    documented([tag, "checkAdvice", "Recompute a log's advice, and report mismatches"], {
      params: idParams,
      body: adviceCheckRequestSchema,
      response: { 200: adviceCheckSchema },
    }),
    async ({ params, body, context }) =>
      context.runModel("checkStoredAdvice", { ...body, dataset: await loadDataset(context.storage.store, params.id) }),
  );
}
