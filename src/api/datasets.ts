import { z } from "zod";
import { datasetDescriptionSchema } from "../data/describe.ts";
import { datasetsIn, type DatasetRecord } from "../store/datasets.ts";
import type { Api, ApiContext } from "./context.ts";
import { notFound, problemResponses } from "./problems.ts";
import { idParams, noContent, pageOf, pageQuery, timestamp } from "./shapes.ts";

export const datasetSchema = z.object({ id: z.string(), createdAt: timestamp, ...datasetDescriptionSchema.shape });

const tags = ["datasets"];

export function showDataset({ id, createdAt, description }: DatasetRecord): z.infer<typeof datasetSchema> {
  return { id, createdAt, ...description };
}

export function addDatasetRoutes(api: Api, context: ApiContext): void {
  const datasets = datasetsIn(context.storage.store);

  api.get(
    "/datasets",
    {
      schema: {
        tags,
        operationId: "listDatasets",
        summary: "List datasets",
        querystring: pageQuery,
        response: { 200: pageOf(datasetSchema), ...problemResponses },
      },
    },
    async ({ query }) => {
      const { items, nextCursor } = await datasets.page(query);
      return { items: items.map(showDataset), nextCursor };
    },
  );

  api.get(
    "/datasets/:id",
    {
      schema: {
        tags,
        operationId: "getDataset",
        summary: "See how a dataset was read",
        params: idParams,
        response: { 200: datasetSchema, ...problemResponses },
      },
    },
    async ({ params: { id } }) => {
      const record = await datasets.get(id);
      if (!record) throw notFound("dataset", id);
      return showDataset(record);
    },
  );

  api.delete(
    "/datasets/:id",
    {
      schema: {
        tags,
        operationId: "deleteDataset",
        summary: "Remove a dataset",
        description: "Its finished fits keep their results. A fit that has not started yet fails when its turn comes.",
        params: idParams,
        response: { 204: noContent, ...problemResponses },
      },
    },
    async ({ params: { id } }, reply) => {
      if (!(await datasets.remove(id))) throw notFound("dataset", id);
      return reply.code(204).send();
    },
  );
}
