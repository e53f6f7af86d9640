import { z } from "zod";
import { noticeSchema } from "../notices.ts";
import { Jobs } from "../queue/jobs.ts";
import { fitsIn, type FitRecord } from "../store/fits.ts";
import type { Api, ApiContext } from "./context.ts";
import { notFound, Problem, problemResponses } from "./problems.ts";
import { idParams, jobSchema, noContent, pageOf, pageQuery, showJob } from "./shapes.ts";
import { fitRequestSchema, submitFit } from "./submit-fit.ts";

export const fitSchema = jobSchema.extend({
  request: fitRequestSchema.describe("With every default and the seed filled in. Sent again, it repeats the fit."),
  warnings: z.array(noticeSchema).describe("From checking the request."),
});

const tags = ["fits"];

function showFit(fit: FitRecord): z.infer<typeof fitSchema> {
  return { ...showJob(fit), request: { dataset: fit.dataset, ...fit.request }, warnings: fit.warnings };
}

export function addFitRoutes(api: Api, context: ApiContext): void {
  const { store, queue } = context.storage;
  const fits = fitsIn(store);
  const jobs = new Jobs(store, queue);

  api.post(
    "/fits",
    {
      schema: {
        tags,
        operationId: "createFit",
        summary: "Check a fit and queue it",
        body: fitRequestSchema.meta({ examples: [{ dataset: "ds_…", model: "beta", where: { phase: 1 } }] }),
        response: { 202: fitSchema, ...problemResponses },
      },
    },
    async ({ body }, reply) => {
      const fit = await submitFit(body, context);
      return reply.code(202).header("location", `/v1/fits/${fit.id}`).send(showFit(fit));
    },
  );

  api.get(
    "/fits",
    {
      schema: {
        tags,
        operationId: "listFits",
        summary: "List fits",
        querystring: pageQuery,
        response: { 200: pageOf(fitSchema), ...problemResponses },
      },
    },
    async ({ query }) => {
      const { items, nextCursor } = await fits.page(query);
      return { items: items.map(showFit), nextCursor };
    },
  );

  api.get(
    "/fits/:id",
    {
      schema: {
        tags,
        operationId: "getFit",
        summary: "Poll a fit",
        params: idParams,
        response: { 200: fitSchema, ...problemResponses },
      },
    },
    async ({ params: { id } }) => {
      const fit = await fits.get(id);
      if (!fit) throw notFound("fit", id);
      return showFit(fit);
    },
  );

  api.post(
    "/fits/:id/cancel",
    {
      schema: {
        tags,
        operationId: "cancelFit",
        summary: "Stop a queued or running fit",
        params: idParams,
        response: { 200: fitSchema, ...problemResponses },
      },
    },
    async ({ params: { id } }) => {
      const fit = fits.holds(id) ? await jobs.cancel(id) : undefined;
      if (!fit) throw notFound("fit", id);
      if (fit.status === "cancelled") return showFit(fit as FitRecord);
      throw new Problem(409, "fit_finished", `The fit has already ${fit.status}. DELETE /v1/fits/${id} removes it.`);
    },
  );

  api.delete(
    "/fits/:id",
    {
      schema: {
        tags,
        operationId: "deleteFit",
        summary: "Remove a fit and its results, stopping it if need be",
        params: idParams,
        response: { 204: noContent, ...problemResponses },
      },
    },
    async ({ params: { id } }, reply) => {
      if (!fits.holds(id) || !(await jobs.remove(id))) throw notFound("fit", id);
      return reply.code(204).send();
    },
  );
}
