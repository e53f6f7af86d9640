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
  show: (job: Record, context: ApiContext) => object | Promise<object>;
}

export function titled(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}

export function addJobRoutes<Record extends Job, Request>(api: Api, definition: JobKind<Record, Request>): void {
  const { kind, responseSchema, show } = definition;
  const recordsIn = ({ storage }: ApiContext): Collection<Record> => new Collection(storage.store, kind);
  const jobsIn = ({ storage }: ApiContext): Jobs => new Jobs(storage.store, storage.queue);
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
    async ({ body, context }, reply) => {
      const job = await definition.submit(body as Request, context);
      return reply
        .code(202)
        .header("location", `/v1${path}/${job.id}`)
        .send(await show(job, context));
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
    async ({ query, context }) => {
      const { items, nextCursor } = await recordsIn(context).page(query);
      return { items: await Promise.all(items.map(async (item) => show(item, context))), nextCursor };
    },
  );

  api.get(
    `${path}/:id`,
    { schema: { ...about(`get${titled(kind)}`, `Poll a ${kind}`, 200, responseSchema), params: idParams } },
    async ({ params: { id }, context }) => {
      const job = await recordsIn(context).get(id);
      if (!job) throw notFound(kind, id);
      return show(job, context);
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
    async ({ params: { id }, context }) => {
      const job = recordsIn(context).holds(id) ? await jobsIn(context).cancel(id) : undefined;
      if (!job) throw notFound(kind, id);
      if (job.status === "cancelled") return show(job as Record, context);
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
    async ({ params: { id }, context }, reply) => {
      if (!recordsIn(context).holds(id) || !(await jobsIn(context).remove(id))) throw notFound(kind, id);
      return reply.code(204).send();
    },
  );
}
