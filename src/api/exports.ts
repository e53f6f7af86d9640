// A fit's report, and its results as files.
import type { FastifyReply, FastifyRequest } from "fastify";
import type { StoredFit } from "../../workers/report-tasks.ts";
import { buffersOf } from "../../workers/transfer.ts";
import { zipStream } from "../report/exports/zip.ts";
import { RESULT_BLOB } from "../store/analyses.ts";
import { Collection } from "../store/collection.ts";
import { DATASET_BLOB, datasetsIn } from "../store/datasets.ts";
import type { Store } from "../store/store.ts";
import type { Api } from "./context.ts";
import { CSV, fileResponse, HTML, sendCsv, sendFile, sendReport } from "./downloads.ts";
import { Problem } from "./problems.ts";
import { idParams } from "./shapes.ts";
import { datasetDeleted, loadResults } from "./stored.ts";

const NETCDF = "application/x-netcdf";
const ZIP = "application/zip";
const MOST_CHECKS = 8;
/** Hashing a dataset takes about this many times longer per stored byte than reading a log. */
const HASHING_COST = 3;

async function loadWholeFit(
  store: Store,
  id: string,
): Promise<{ stored: StoredFit; datasetId: string; bytes: number }> {
  const { fit, blobs } = await loadResults(store, id, [
    "summary",
    "draws",
    "pointwise",
    "fixed",
    "loo-trial",
    "loo-participant",
  ]);
  const checks = new Collection(store, "check");
  const results = await Promise.all(fit.waiters.map((waiter) => checks.getBlob(waiter, RESULT_BLOB)));
  const datasets = datasetsIn(store);
  const [record, dataset] = [await datasets.get(fit.dataset), await datasets.getBlob(fit.dataset, DATASET_BLOB)];
  const stored = {
    name: id,
    request: fit.request,
    version: fit.version,
    isSimulated: record?.simulation !== undefined,
    blobs,
    dataset,
    checks: results.filter((result) => result !== undefined).slice(-MOST_CHECKS),
  };
  return { stored, datasetId: fit.dataset, bytes: blobs.draws.length + HASHING_COST * (dataset?.length ?? 0) };
}

async function loadDraws(store: Store, id: string): Promise<Uint8Array> {
  const { fit, blobs } = await loadResults(store, id, ["draws"]);
  const { model } = fit.request;
  if (typeof model === "string" || "formula" in model || model.free.length > 0) return blobs.draws;
  throw new Problem(409, "no_draws", "Every parameter of this fit is fixed, so it has no draws. See its summary.");
}

export function addExportRoutes(api: Api): void {
  function add(
    [name, type]: [string, string],
    [operationId, summary]: [string, string],
    send: (id: string, context: FastifyRequest["context"], reply: FastifyReply) => Promise<void>,
  ): void {
    const schema = { tags: ["results"], operationId, summary, params: idParams, response: fileResponse(type, summary) };
    api.get(`/fits/:id/${name}`, { schema }, ({ params, context }, reply) => send(params.id, context, reply));
  }

  add(
    ["report", HTML],
    ["getFitReport", "One self-contained page, with plots and methods"],
    async (id, context, reply) => {
      const { stored, bytes } = await loadWholeFit(context.storage.store, id);
      await sendReport(
        reply,
        await context.runnerFor(bytes)("fitReport", stored, { transfer: buffersOf([stored.blobs.draws]) }),
      );
    },
  );

  add(["summary.csv", CSV], ["getSummaryCsv", "A row per estimate"], async (id, { storage, runnerFor }, reply) => {
    const { summary } = (await loadResults(storage.store, id, ["summary"])).blobs;
    await sendCsv(reply, `${id}-summary.csv`, await runnerFor(summary.length)("summaryFrame", summary));
  });

  add(
    ["draws.csv", CSV],
    ["getDrawsCsv", "The draws, for R's posterior"],
    async (id, { storage, runnerFor }, reply) => {
      const draws = await loadDraws(storage.store, id);
      await sendCsv(
        reply,
        `${id}-draws.csv`,
        await runnerFor(draws.length)("drawsFrame", draws, { transfer: buffersOf([draws]) }),
      );
    },
  );

  add(
    ["draws.nc", NETCDF],
    ["getDrawsNetcdf", "The draws and sample statistics, for ArviZ"],
    async (id, { storage, runnerFor }, reply) => {
      const draws = await loadDraws(storage.store, id);
      await sendFile(
        reply,
        `${id}-draws.nc`,
        NETCDF,
        await runnerFor(draws.length)("drawsNetcdf", draws, { transfer: buffersOf([draws]) }),
      );
    },
  );

  add(
    ["archive.zip", ZIP],
    ["getArchive", "Data, request and results, from which the fit can be run again"],
    async (id, context, reply) => {
      const { stored, datasetId, bytes } = await loadWholeFit(context.storage.store, id);
      const { dataset } = stored;
      if (!dataset) throw datasetDeleted(datasetId);
      const files = await context.runnerFor(bytes)(
        "fitArchive",
        { ...stored, dataset },
        { transfer: buffersOf([stored.blobs.draws]) },
      );
      await sendFile(reply, `${id}.zip`, ZIP, zipStream(files));
    },
  );
}
