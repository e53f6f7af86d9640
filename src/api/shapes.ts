// Shapes that several routes share.
import type { FastifySchema } from "fastify";
import { z } from "zod";
import { noticeSchema } from "../notices.ts";
import { isId } from "../store/ids.ts";
import { jobStatuses } from "../store/job.ts";
import { problemResponses } from "./problems.ts";

export const idParams = z.object({ id: z.string() });

export const noContent = z.undefined().describe("Removed.");

export const pageQuery = z.strictObject({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().refine(isId, "give the `nextCursor` of the last page, or leave it out").optional(),
});

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; nextCursor: z.ZodNullable<z.ZodString> }> {
  return z.object({
    items: z.array(item).describe("Newest first."),
    nextCursor: z.string().nullable().describe("Give it as `cursor` for the next page. Null at the end."),
  });
}

export const timestamp = z.string().meta({ format: "date-time" });

export const jobSchema = z.object({
  id: z.string(),
  status: z.enum(jobStatuses),
  progress: z.object({ stage: z.string(), fraction: z.number().describe("From 0 to 1 over the whole job.") }),
  queuePosition: z
    .int()
    .optional()
    .describe("While it waits for a worker: 1 if it is next in its lane. Another key's job may still come before it."),
  error: noticeSchema.optional().describe("Why it failed."),
  createdAt: timestamp,
  startedAt: timestamp.optional(),
  finishedAt: timestamp.optional(),
});

export type ShownJob = z.infer<typeof jobSchema>;

export function showJob(job: ShownJob): ShownJob {
  const { id, status, progress, queuePosition, error, createdAt, startedAt, finishedAt } = job;
  return { id, status, progress, queuePosition, error, createdAt, startedAt, finishedAt };
}

/** A route's options: its entry in the OpenAPI document, and the shapes that it takes and gives. Any route may give a problem. */
export function documented<Shapes extends FastifySchema & { response: object }>(
  [tag, operationId, summary]: [string, string, string],
  shapes: Shapes,
): { schema: Shapes & { response: typeof problemResponses } } {
  return {
    schema: { tags: [tag], operationId, summary, ...shapes, response: { ...shapes.response, ...problemResponses } },
  };
}

/** For a route that takes only an item's ID. */
export function aboutItem<Response extends object>(
  entry: Parameters<typeof documented>[0],
  response: Response,
): ReturnType<typeof documented<{ params: typeof idParams; response: Response }>> {
  return documented(entry, { params: idParams, response });
}
