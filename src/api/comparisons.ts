import { z } from "zod";
import { comparisonSchema } from "../analysis/compare.ts";
import { looUnits } from "../analysis/fit-result.ts";
import { looBlob } from "../store/fits.ts";
import type { Api, ApiContext } from "./context.ts";
import { problemResponses } from "./problems.ts";
import { loadResults } from "./stored.ts";

/** Stacking takes about this many times longer per byte than reading a log. */
const STACKING_COST = 10;

const requestSchema = z.strictObject({
  fits: z
    .array(z.string())
    .min(2)
    .max(30)
    .refine((ids) => new Set(ids).size === ids.length, "name each fit once"),
  unit: z.enum(looUnits).default("trial").describe("What is left out."),
});

export function addComparisonRoutes(api: Api, { storage, runnerFor }: ApiContext): void {
  api.post(
    "/comparisons",
    {
      schema: {
        tags: ["results"],
        operationId: "compareFits",
        summary: "Compare fits of the same trials by LOO",
        body: requestSchema,
        response: { 200: comparisonSchema, ...problemResponses },
      },
    },
    async ({ body: { fits: ids, unit } }) => {
      const fits = [];
      for (const name of ids) {
        const { blobs } = await loadResults(storage.store, name, ["pointwise", looBlob(unit)], 422);
        fits.push({ name, pointwise: blobs.pointwise, loo: blobs[looBlob(unit)] });
      }
      const bytes = fits.reduce((sum, fit) => sum + fit.pointwise.length, 0);
      return runnerFor(STACKING_COST * bytes)("compareStoredFits", { fits, unit });
    },
  );
}
