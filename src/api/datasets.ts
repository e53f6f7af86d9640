import { z } from "zod";
import { shownDatasetSchema, withSuitableModels } from "../catalogue/suitable.ts";
import { tablesSchema, type Tables } from "../data/tables.ts";
import { whereSchema } from "../data/where.ts";
import { columnFactsSchema } from "../design/describe-columns.ts";
import { anySimulationSchema } from "../families/simulate-study.ts";
import { jobsOn, removeWithJobs } from "../queue/cascade.ts";
import { readOptionsSchema } from "../reading/read-options.ts";
import { datasetsIn, originOf, type DatasetRecord } from "../store/datasets.ts";
import { overviewRequestSchema } from "../workflow/overview.ts";
import type { Api } from "./context.ts";
import { CSV, fileResponse, HTML, sendCsv, sendReport } from "./downloads.ts";
import { notFound, Problem } from "./problems.ts";
import { aboutItem, documented, idParams, noContent, pageOf, pageQuery, timestamp } from "./shapes.ts";
import { loadDataset, loadOrigin } from "./stored.ts";

export const datasetSchema = z.object({
  id: z.string(),
  createdAt: timestamp,
  ...shownDatasetSchema.shape,
  simulation: anySimulationSchema.optional().describe("Where it is simulated: the request, with its seed."),
  isSimulated: z.boolean(),
  readOptions: readOptionsSchema.optional().describe("Where its files are kept: how they were read."),
});

const tag = "datasets";

export function showDataset(record: DatasetRecord): z.infer<typeof datasetSchema> {
  const { id, createdAt, description, simulation, readOptions } = record;
  return {
    id,
    createdAt,
    ...withSuitableModels(description),
    simulation,
    isSimulated: originOf(record).isSimulated,
    readOptions,
  } as z.infer<typeof datasetSchema>;
}

export function addDatasetRoutes(api: Api): void {
  api.get(
    "/datasets",
    documented([tag, "listDatasets", "List datasets"], {
      querystring: pageQuery,
      response: { 200: pageOf(datasetSchema) },
    }),
    async ({ query, context }) => {
      const { items, nextCursor } = await datasetsIn(context.storage.store).page(query);
      return { items: items.map(showDataset), nextCursor };
    },
  );

  api.get(
    "/datasets/:id",
    aboutItem([tag, "getDataset", "See how a dataset was read"], { 200: datasetSchema }),
    async ({ params: { id }, context }) => {
      const record = await datasetsIn(context.storage.store).get(id);
      if (!record) throw notFound("dataset", id);
      return showDataset(record);
    },
  );

  api.get(
    "/datasets/:id/trials.csv",
    aboutItem(
      [tag, "getDatasetTrials", "The dataset in the canonical columns"],
      fileResponse(CSV, "A row per trial, by participant, block and trial. Other columns follow."),
    ),
    async ({ params: { id }, context }, reply) => {
      const dataset = await loadDataset(context.storage.store, id);
      await sendCsv(reply, `${id}.csv`, await context.runnerFor(dataset.length)("storedDatasetFrame", dataset));
    },
  );

  api.get(
    "/datasets/:id/columns",
    aboutItem([tag, "getDatasetColumns", "Each column's values"], {
      200: z.object({ columns: z.array(columnFactsSchema) }),
    }),
    async ({ params: { id }, context }) => {
      const dataset = await loadDataset(context.storage.store, id);
      return { columns: await context.runnerFor(dataset.length)("storedColumns", dataset) };
    },
  );

  const overview = { params: idParams, querystring: overviewRequestSchema };
  api.get(
    "/datasets/:id/overview",
    documented([tag, "getDatasetOverview", "One column over trials, and each participant's trials and misses"], {
      ...overview,
      response: { 200: tablesSchema as z.ZodType<Tables> },
    }),
    async ({ params: { id }, query: request, context }) => {
      const dataset = await loadDataset(context.storage.store, id);
      return context.runnerFor(dataset.length)("storedOverview", { dataset, request });
    },
  );
  api.get(
    "/datasets/:id/report",
    documented([tag, "getDatasetReport", "The same overview as a page"], {
      ...overview,
      response: fileResponse(HTML, "One self-contained page."),
    }),
    async ({ params: { id }, query: request, context: { storage, runnerFor } }, reply) => {
      const [dataset, origin] = [await loadDataset(storage.store, id), await loadOrigin(storage.store, id)];
      await sendReport(reply, await runnerFor(dataset.length)("overviewReport", { dataset, request, origin }));
    },
  );

  api.post(
    "/datasets/:id/measures",
    documented([tag, "measureDataset", "Switches, reward, matches and the like, per participant and per group"], {
      params: idParams,
      body: z.strictObject({
        by: z.array(z.string()).max(10).default([]).describe("The columns that make the groups."),
        where: whereSchema.default({}),
      }),
      response: { 200: tablesSchema as z.ZodType<Tables> },
    }),
    async ({ params: { id }, body, context }) => {
      const dataset = await loadDataset(context.storage.store, id);
      return context.runnerFor(dataset.length)("measureStored", { ...body, dataset });
    },
  );

  api.delete(
    "/datasets/:id",
    documented([tag, "deleteDataset", "Remove a dataset"], {
      description:
        "Without `cascade`, its finished fits keep their results, and a queued one fails when its turn comes.",
      params: idParams,
      querystring: z.strictObject({
        cascade: z.enum(["true", "false"]).default("false").describe("Also removes every fit and analysis of it."),
        ifUnused: z
          .enum(["true", "false"])
          .default("false")
          .describe("Refuses, with a 409, if it has a fit or an analysis."),
      }),
      response: { 204: noContent },
    }),
    async ({ params: { id }, query, context }, reply) => {
      const { storage } = context;
      const datasets = datasetsIn(storage.store);
      if (!datasets.holds(id)) throw notFound("dataset", id);
      if (query.ifUnused === "true" && (await jobsOn(new Set([id]), storage.store)).length > 0)
        throw new Problem(409, "dataset_in_use", `The dataset ${id} has fits or analyses, so it was kept.`);
      const removing = query.cascade === "true" ? removeWithJobs(id, storage) : datasets.remove(id);
      if (!(await removing)) throw notFound("dataset", id);
      return reply.code(204).send();
    },
  );
}
