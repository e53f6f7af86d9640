// The routes that every kind of queued job has.
import { z } from "zod";
import { Jobs } from "../queue/jobs.ts";
import { Collection } from "../store/collection.ts";
import type { Job } from "../store/job.ts";
import type { Api, ApiContext } from "./context.ts";
import { notFound, pathOf, Problem, problemResponses } from "./problems.ts";
import { idParams, noContent, pageOf, pageQuery } from "./shapes.ts";

export interface JobKind<Record extends Job, Request> {
  kind: Record["kind"];
  /** What a POST does. */
  summary: string;
  requestSchema: z.ZodType<Request>;
  responseSchema: z.ZodType;
  /** Checks all that can be checked, and only then queues the job. */
  submit: (request: Request, context: ApiContext) => Promise<Record>;
  show: (job: Record) => object | Promise<object>;
}

export function titled(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}

export function addJobRoutes<Record extends Job, Request>(
  api: Api,
  context: ApiContext,
  definition: JobKind<Record, Request>,
): void {
  const { kind, responseSchema, show } = definition;
  const { store, queue } = context.storage;
  const records = new Collection<Record>(store, kind);
  const jobs = new Jobs(store, queue);
  const path = `/${pathOf(kind)}`;
  const about = (operationId: string, summary: string, status: number, schema: z.ZodType): object => ({
    tags: [pathOf(kind)],
    operationId,
    summary,
    response: { [status]: schema, ...problemResponses },
  });

  api.post(
    path,
    {
      schema: {
        ...about(`create${titled(kind)}`, definition.summary, 202, responseSchema),
        body: definition.requestSchema,
      },
    },
    async ({ body }, reply) => {
      const job = await definition.submit(body as Request, context);
      return reply
        .code(202)
        .header("location", `/v1${path}/${job.id}`)
        .send(await show(job));
    },
  );

  api.get(
    path,
    {
      schema: {
        ...about(`list${titled(pathOf(kind))}`, `List ${pathOf(kind)}`, 200, pageOf(responseSchema)),
        querystring: pageQuery,
      },
    },
    async ({ query }) => {
      const { items, nextCursor } = await records.page(query);
      return { items: await Promise.all(items.map(async (item) => show(item))), nextCursor };
    },
  );

  api.get(
    `${path}/:id`,
    { schema: { ...about(`get${titled(kind)}`, `Poll a ${kind}`, 200, responseSchema), params: idParams } },
    async ({ params: { id } }) => {
      const job = await records.get(id);
      if (!job) throw notFound(kind, id);
      return show(job);
    },
  );

  api.post(
    `${path}/:id/cancel`,
    {
      schema: {
        ...about(`cancel${titled(kind)}`, `Stop a queued or running ${kind}`, 200, responseSchema),
        params: idParams,
      },
    },
    async ({ params: { id } }) => {
      const job = records.holds(id) ? await jobs.cancel(id) : undefined;
      if (!job) throw notFound(kind, id);
      if (job.status === "cancelled") return show(job as Record);
      throw new Problem(
        409,
        `${kind}_finished`,
        `The ${kind} has already ${job.status}. DELETE /v1${path}/${id} removes it.`,
      );
    },
  );

  api.delete(
    `${path}/:id`,
    {
      schema: {
        ...about(`delete${titled(kind)}`, `Remove a ${kind} and its results, stopping it if need be`, 204, noContent),
        params: idParams,
      },
    },
    async ({ params: { id } }, reply) => {
      if (!records.holds(id) || !(await jobs.remove(id))) throw notFound(kind, id);
      return reply.code(204).send();
    },
  );
}
