import type { FastifyReply } from "fastify";
import { z } from "zod";
import { looSchema, looUnits, summarySchema } from "../analysis/fit-result.ts";
import { fitsIn, looBlob, SUMMARY_BLOB, type FitRecord } from "../store/fits.ts";
import { payloadOf } from "../store/format.ts";
import type { Api, ApiContext } from "./context.ts";
import { notFound, Problem, problemResponses } from "./problems.ts";
import { idParams } from "./shapes.ts";

const tags = ["results"];

function noResults({ id, status, error }: FitRecord): Problem {
  if (status === "failed") return new Problem(409, "fit_failed", `The fit failed: ${error?.message}`);
  if (status === "cancelled")
    return new Problem(409, "fit_cancelled", "The fit was cancelled. POST its request again.");
  return new Problem(409, "fit_unfinished", `The fit is still ${status}. Poll GET /v1/fits/${id} until it succeeds.`);
}

export function addResultRoutes(api: Api, { storage }: ApiContext): void {
  const fits = fitsIn(storage.store);

  /** Sends the stored bytes as they are, so that a large summary costs this thread no parsing. */
  async function sendJsonBlob(reply: FastifyReply, id: string, name: string): Promise<void> {
    const fit = await fits.get(id);
    if (fit && fit.status !== "succeeded") throw noResults(fit);
    const blob = await fits.getBlob(id, name);
    if (!blob) throw notFound("fit", id);
    const payload = payloadOf("json", blob);
    await reply.type("application/json; charset=utf-8").send(payload);
  }

  api.get(
    "/fits/:id/summary",
    {
      schema: {
        tags,
        operationId: "getSummary",
        summary: "Posterior summaries and diagnostics",
        params: idParams,
        response: { 200: summarySchema, ...problemResponses },
      },
    },
    ({ params }, reply) => sendJsonBlob(reply, params.id, SUMMARY_BLOB),
  );

  api.get(
    "/fits/:id/loo",
    {
      schema: {
        tags,
        operationId: "getLoo",
        summary: "Leave-one-out predictive accuracy",
        params: idParams,
        querystring: z.strictObject({ unit: z.enum(looUnits).default("trial").describe("What is left out.") }),
        response: { 200: looSchema, ...problemResponses },
      },
    },
    ({ params, query }, reply) => sendJsonBlob(reply, params.id, looBlob(query.unit)),
  );
}
