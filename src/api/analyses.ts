// Queued jobs that end with tables: recoveries, checks, power, and whole analyses.
import { z } from "zod";
import { tablesSchema } from "../data/tables.ts";
import { checkRequestSchema, resolvedCheckSchema } from "../families/simulation-request.ts";
import { quoteSome } from "../notices.ts";
import type { AnalysisKind } from "../report/index.ts";
import type { AnalysisRecord } from "../store/analyses.ts";
import { fitsIn } from "../store/fits.ts";
import { powerRequestSchema } from "../workflow/power/request.ts";
import type { Api, ApiContext } from "./context.ts";
import { CSV, fileResponse, HTML, sendCsv, sendReport, sendResult } from "./downloads.ts";
import { loadWholeAnalysis } from "./exports.ts";
import { addJobRoutes, titled, type JobKind } from "./job-routes.ts";
import { pathOf, Problem } from "./problems.ts";
import { aboutItem, documented, idParams, jobSchema, showJob, type ShownJob } from "./shapes.ts";
import { loadOrigin, loadResults } from "./stored.ts";
import {
  analysisRequestSchema,
  delegationRequestSchema,
  recoveryRequestSchema,
  studyRequestSchema,
  submitAnalysis,
  submitPower,
  submitCheck,
  submitDelegation,
  submitRecovery,
  submitStudy,
} from "./submit-analyses.ts";

/** While a job waits for the fits that were made for it, their progress is its own. */
async function showAnalysis(job: AnalysisRecord, { storage: { store } }: ApiContext): Promise<ShownJob> {
  const shown = { ...showJob(job), request: job.request, fits: job.parts?.fits };
  if (!job.parts || (job.status !== "queued" && job.status !== "running")) return shown;
  const fits = await Promise.all(job.parts.fits.map((id) => fitsIn(store).get(id)));
  if (fits.every((fit) => fit?.status === "queued")) return shown;
  const fraction = fits.reduce((sum, fit) => sum + (fit?.progress.fraction ?? 0), 0) / (fits.length + 0.5);
  return { ...shown, status: "running", progress: { stage: "fitting", fraction } };
}

function addAnalysis<Request>(
  api: Api,
  definition: Omit<JobKind<AnalysisRecord, Request>, "show" | "responseSchema"> & { kind: AnalysisKind | "analysis" },
  resolvedSchema: z.ZodType = definition.requestSchema,
): void {
  const { kind } = definition;
  const responseSchema = jobSchema.extend({
    request: resolvedSchema.describe("With its defaults and seed filled in."),
    fits: z.array(z.string()).optional().describe("The fits that were made for it."),
  });
  addJobRoutes(api, { ...definition, responseSchema, show: showAnalysis });

  const load = ({ storage }: ApiContext, id: string): Promise<{ job: AnalysisRecord; blobs: { result: Uint8Array } }> =>
    loadResults(storage.store, id, ["result"], { kind });
  const tag = pathOf(kind);
  api.get(
    `/${pathOf(kind)}/:id/result`,
    aboutItem([tag, `get${titled(kind)}Result`, "All its tables"], { 200: tablesSchema }),
    async ({ params: { id }, context }, reply) => sendResult(reply, "result", (await load(context, id)).blobs.result),
  );
  api.get(
    `/${pathOf(kind)}/:id/report`,
    aboutItem(
      [tag, `get${titled(kind)}Report`, "Its plots and main tables"],
      fileResponse(HTML, "One self-contained page."),
    ),
    async ({ params: { id }, context }, reply) => {
      if (kind === "analysis") {
        const [stored, bytes] = await loadWholeAnalysis(context.storage.store, id);
        return sendReport(reply, await context.runnerFor(bytes)("wholeAnalysisReport", stored));
      }
      const { job, blobs } = await load(context, id);
      const { store } = context.storage;
      const { dataset, revealed, fit } = job.request as Partial<Record<string, string>>;
      const origin = await loadOrigin(store, dataset ?? revealed ?? (await fitsIn(store).get(fit ?? ""))?.dataset);
      const input = { kind, ...blobs, ...origin, name: id, request: job.request, version: job.version };
      await sendReport(reply, await context.runnerFor(blobs.result.length)("analysisReport", input));
    },
  );
  api.get(
    `/${pathOf(kind)}/:id/tables/:name.csv`,
    documented([tag, `get${titled(kind)}Table`, "One of its tables"], {
      params: idParams.extend({ name: z.string() }),
      response: fileResponse(CSV, "The table."),
    }),
    async ({ params: { id, name }, context }, reply) => {
      const { result } = (await load(context, id)).blobs;
      const { frame, names } = await context.runnerFor(result.length)("storedTable", { result, name });
      if (!frame)
        throw new Problem(
          404,
          "table_not_found",
          `There is no table ${quoteSome([name])}. There are ${quoteSome(names, 20)}.`,
        );
      await sendCsv(reply, `${id}-${name}.csv`, frame);
    },
  );
}

export function addAnalysisRoutes(api: Api): void {
  addAnalysis(api, {
    kind: "recovery",
    summary: "Queue a parameter or model recovery",
    requestSchema: recoveryRequestSchema,
    submit: submitRecovery,
  });
  addAnalysis(
    api,
    {
      kind: "check",
      summary: "Queue a predictive check of a fit",
      requestSchema: checkRequestSchema,
      submit: submitCheck,
    },
    resolvedCheckSchema,
  );
  addAnalysis(api, {
    kind: "power",
    summary: "Queue a power analysis",
    requestSchema: powerRequestSchema,
    submit: submitPower,
  });
  addAnalysis(api, {
    kind: "analysis",
    summary: "Queue fits of several models, with their comparison, checks and recovery",
    requestSchema: analysisRequestSchema,
    submit: submitAnalysis,
  });
  addAnalysis(api, {
    kind: "study",
    summary: "Queue the analysis of Bao et al. (2022)",
    requestSchema: studyRequestSchema,
    submit: submitStudy,
  });
  addAnalysis(api, {
    kind: "delegation",
    summary: "Queue the analysis of Bo et al. (2026)",
    requestSchema: delegationRequestSchema,
    submit: submitDelegation,
  });
}
