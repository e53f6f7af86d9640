import { z } from "zod";
import { noticeSchema } from "../notices.ts";
import type { FitRecord } from "../store/fits.ts";
import type { Api } from "./context.ts";
import { addJobRoutes } from "./job-routes.ts";
import { jobSchema, showJob } from "./shapes.ts";
import { fitRequestSchema, submitFit } from "./submit-fit.ts";

export const fitSchema = jobSchema.extend({
  request: fitRequestSchema.describe("With every default and the seed filled in. Sent again, it repeats the fit."),
  warnings: z.array(noticeSchema).describe("From checking the request."),
});

export function addFitRoutes(api: Api): void {
  addJobRoutes(api, {
    kind: "fit",
    summary: "Check a fit and queue it",
    requestSchema: fitRequestSchema.meta({ examples: [{ dataset: "ds_…", model: "beta", where: { phase: 1 } }] }),
    responseSchema: fitSchema,
    submit: submitFit,
    show: (fit: FitRecord) => ({
      ...showJob(fit),
      request: { dataset: fit.dataset, ...fit.request },
      warnings: fit.warnings,
    }),
  });
}
