// Shapes that several routes share.
import { z } from "zod";
import { noticeSchema } from "../notices.ts";
import { isId } from "../store/ids.ts";
import { jobStatuses, type Job } from "../store/job.ts";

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
  error: noticeSchema.optional().describe("Why it failed."),
  createdAt: timestamp,
  startedAt: timestamp.optional(),
  finishedAt: timestamp.optional(),
});

export function showJob(job: Job): z.infer<typeof jobSchema> {
  const { id, status, progress, error, createdAt, startedAt, finishedAt } = job;
  return { id, status, progress, error, createdAt, startedAt, finishedAt };
}
