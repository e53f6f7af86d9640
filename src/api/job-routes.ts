// The routes that every kind of queued job has.
import { z } from "zod";
import { firstMissing } from "../queue/cascade.ts";
import { Jobs } from "../queue/jobs.ts";
import { Collection } from "../store/collection.ts";
import { prefixOf } from "../store/ids.ts";
import type { Job } from "../store/job.ts";
import type { Api, ApiContext } from "./context.ts";
import { fileResponse } from "./downloads.ts";
import { EVENT_STREAM, sendEvents } from "./events.ts";
import { createOnce, idempotencyHeaders } from "./idempotency.ts";
import { notFound, pathOf, Problem } from "./problems.ts";
import { aboutItem, documented, noContent, pageOf, pageQuery, type ShownJob } from "./shapes.ts";

export interface JobKind<Record extends Job, Request> {
  kind: Record["kind"];
  /** What a POST does. */
  summary: string;
  requestSchema: z.ZodType<Request>;
  responseSchema: z.ZodType;
  /** Checks all that can be checked, and only then queues the job. */
  submit: (request: Request, context: ApiContext, id: string) => Promise<Record>;
  show: (job: Record, context: ApiContext) => ShownJob | Promise<ShownJob>;
}

export function titled(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}

async function admit<Record extends Job>(
  id: string,
  context: ApiContext,
  submit: () => Promise<Record>,
): Promise<Record> {
  const { housekeeper, storage, settings } = context;
  const job = await housekeeper.allowance.admit(id, settings.queueLimit, submit);
  if (!job) {
    const detail = `You have your limit of ${settings.queueLimit} unfinished jobs. Wait for some to end, or cancel some.`;
    throw new Problem(429, "queue_full", detail);
  }
  const missing = await firstMissing(job, storage.store);
  if (missing === undefined) return job;
  await new Jobs(storage).remove(id);
  throw notFound(prefixOf(missing) === "fit" ? "fit" : "dataset", missing, 422);
}

/** A job that waits for its parts stands where the first of them does. */
async function queuePositionOf(job: Job, { placeOf }: ApiContext): Promise<number | undefined> {
  const places = await Promise.all([job.id, ...(job.parts?.fits ?? [])].map((id) => placeOf({ ...job, id })));
  return places.filter((place) => place !== undefined).sort((first, second) => first - second)[0];
}

export function addJobRoutes<Record extends Job, Request>(api: Api, definition: JobKind<Record, Request>): void {
  const { kind, responseSchema } = definition;
  async function show(job: Record, context: ApiContext): Promise<ShownJob> {
    const shown = await definition.show(job, context);
    return shown.status === "queued" ? { ...shown, queuePosition: await queuePositionOf(job, context) } : shown;
  }
  const recordsIn = ({ storage }: ApiContext): Collection<Record> => new Collection(storage.store, kind);
  const jobsIn = ({ storage }: ApiContext): Jobs => new Jobs(storage);
  const tag = pathOf(kind);
  const path = `/${tag}`;

  api.post(
    path,
    documented([tag, `create${titled(kind)}`, definition.summary], {
      headers: idempotencyHeaders,
      body: definition.requestSchema,
      response: { 202: responseSchema },
    }),
    async (request, reply) => {
      const { body, context } = request;
      const job = await createOnce(request, {
        records: recordsIn(context),
        content: { options: body },
        create: (id) => admit(id, context, () => definition.submit(body as Request, context, id)),
      });
      return reply
        .code(202)
        .header("location", `/v1${path}/${job.id}`)
        .send(await show(job, context));
    },
  );

  api.get(
    path,
    documented([tag, `list${titled(pathOf(kind))}`, `List ${pathOf(kind)}`], {
      querystring: pageQuery,
      response: { 200: pageOf(responseSchema) },
    }),
    async ({ query, context }) => {
      const { items, nextCursor } = await recordsIn(context).page(query);
      return { items: await Promise.all(items.map(async (item) => show(item, context))), nextCursor };
    },
  );

  async function look(id: string, context: ApiContext): Promise<ShownJob> {
    const job = await recordsIn(context).get(id);
    if (!job) throw notFound(kind, id);
    return show(job, context);
  }

  api.get(
    `${path}/:id`,
    aboutItem([tag, `get${titled(kind)}`, `Poll a ${kind}`], { 200: responseSchema }),
    ({ params: { id }, context }) => look(id, context),
  );

  api.get(
    `${path}/:id/events`,
    aboutItem(
      [tag, `follow${titled(kind)}`, `Follow a ${kind} by server-sent events`],
      fileResponse(EVENT_STREAM, "An event at each change of status or progress, until it ends."),
    ),
    ({ params: { id }, context }, reply) => sendEvents(reply, () => look(id, context)),
  );

  api.post(
    `${path}/:id/cancel`,
    aboutItem([tag, `cancel${titled(kind)}`, `Stop a queued or running ${kind}`], { 200: responseSchema }),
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
    aboutItem([tag, `delete${titled(kind)}`, `Remove a ${kind} and its results, stopping it if need be`], {
      204: noContent,
    }),
    async ({ params: { id }, context }, reply) => {
      if (!recordsIn(context).holds(id) || !(await jobsIn(context).remove(id))) throw notFound(kind, id);
      return reply.code(204).send();
    },
  );
}
