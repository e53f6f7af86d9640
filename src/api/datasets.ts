import { z } from "zod";
import { datasetDescriptionSchema } from "../data/describe.ts";
import { limits } from "../data/limits.ts";
import type { InputFile } from "../data/read-dataset.ts";
import { readOptionsSchema } from "../data/read-options.ts";
import { datasetsIn, type DatasetRecord } from "../store/datasets.ts";
import type { Api, ApiContext } from "./context.ts";
import { documentRoute } from "./openapi.ts";
import { notFound, Problem, problemResponses } from "./problems.ts";
import { idParams, noContent, pageOf, pageQuery, timestamp } from "./shapes.ts";

export const datasetSchema = z.object({ id: z.string(), createdAt: timestamp, ...datasetDescriptionSchema.shape });

const tags = ["datasets"];

/** The reader checks an upload, not zod, so these schemas are for the OpenAPI document alone. */
const uploads = {
  "text/csv": {
    format: "csv",
    schema: z.string().meta({ examples: ["participant,choice,reward\np1,1,52\np1,2,47\n"] }),
  },
  "application/json": {
    format: "json",
    schema: z.array(z.looseObject({})).meta({ examples: [[{ participant: "p1", choice: 1, reward: 52 }]] }),
  },
} as const;

const documentUploads: typeof documentRoute = (route) => {
  const { schema, url } = documentRoute(route);
  const content = Object.entries(uploads).map(([type, upload]) => [type, { schema: z.toJSONSchema(upload.schema) }]);
  return { url, schema: { ...schema, body: { content: Object.fromEntries(content) } } };
};

function showDataset({ id, createdAt, description }: DatasetRecord): z.infer<typeof datasetSchema> {
  return { id, createdAt, ...description };
}

/** In a scope of its own, where a body stays bytes until a thread reads it. */
async function uploadRoute(api: Api, { storage, run }: ApiContext): Promise<void> {
  api.removeAllContentTypeParsers();
  for (const [type, { format }] of Object.entries(uploads)) {
    api.addContentTypeParser<Buffer>(type, { parseAs: "buffer" }, (_, bytes, done) =>
      done(null, { name: `upload.${format}`, bytes, format } satisfies InputFile),
    );
  }

  api.post(
    "/datasets",
    {
      bodyLimit: limits.bytes,
      config: { swaggerTransform: documentUploads },
      schema: {
        tags,
        operationId: "createDataset",
        summary: "Upload a choice log",
        description: "One row per trial. `participant`, `choice` and `reward` are required.",
        consumes: Object.keys(uploads),
        querystring: readOptionsSchema,
        response: { 201: datasetSchema, ...problemResponses },
      },
    },
    async (request, reply) => {
      const file = request.body as InputFile | undefined;
      if (!file) throw new Problem(400, "invalid_request", "There is no body. Send the log as text/csv or JSON rows.");
      const { description, blobs } = await run("readUpload", { files: [file], options: request.query });
      const record = await datasetsIn(storage.store).create(
        { createdAt: new Date().toISOString(), description },
        blobs,
      );
      return reply.code(201).header("location", `/v1/datasets/${record.id}`).send(showDataset(record));
    },
  );
}

export function addDatasetRoutes(api: Api, context: ApiContext): void {
  const datasets = datasetsIn(context.storage.store);

  void api.register((scope) => uploadRoute(scope, context));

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
