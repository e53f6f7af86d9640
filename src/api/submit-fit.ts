import { randomInt } from "node:crypto";
import { z } from "zod";
import { buffersOf } from "../../workers/transfer.ts";
import { earlierFitIds, fitOptionsSchema } from "../analysis/fit-options.ts";
import { InputError } from "../notices.ts";
import { earlierJobError, Jobs } from "../queue/jobs.ts";
import { DATASET_BLOB, datasetsIn } from "../store/datasets.ts";
import { encodeParticipants, fitsIn, loadEarlierFit, type FitRecord, type StoredEarlierFits } from "../store/fits.ts";
import type { ApiContext } from "./context.ts";
import { notFound } from "./problems.ts";

export const fitRequestSchema = z.strictObject({
  dataset: z.string().describe("The ID of an uploaded dataset."),
  ...fitOptionsSchema.shape,
});

/** Random seeds fit R's integers. */
const SEEDS = 2 ** 31;

/** Checks all that can be checked, and only then queues the fit. */
export async function submitFit(
  { dataset: datasetId, seed = randomInt(SEEDS), ...options }: z.output<typeof fitRequestSchema>,
  { storage: { store, queue }, runnerFor }: ApiContext,
): Promise<FitRecord> {
  const datasets = datasetsIn(store);
  const dataset = (await datasets.get(datasetId)) && (await datasets.getBlob(datasetId, DATASET_BLOB));
  if (!dataset) throw notFound("dataset", datasetId, 422);

  const fits = fitsIn(store);
  const waitsFor = earlierFitIds(options);
  const earlier: StoredEarlierFits = {};
  for (const id of waitsFor) {
    const record = await fits.get(id);
    const stored = record && (await loadEarlierFit(fits, record));
    if (!stored) throw notFound("fit", id, 422);
    if (record.status === "failed" || record.status === "cancelled") {
      const { code, message } = earlierJobError(id, record);
      throw new InputError(code, message);
    }
    earlier[id] = stored;
  }

  const input = { dataset, options: { ...options, seed }, earlier };
  const checked = await runnerFor(dataset.length)("checkStoredFit", input, { transfer: buffersOf([dataset]) });
  return new Jobs(store, queue).submit<FitRecord>(
    { kind: "fit", waitsFor, dataset: datasetId, request: checked.request, warnings: checked.warnings },
    encodeParticipants(checked.participants),
  );
}
