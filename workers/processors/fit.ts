import { runFit } from "../../src/analysis/fit.ts";
import { InputError } from "../../src/notices.ts";
import { earlierJobError } from "../../src/queue/jobs.ts";
import { DATASET_BLOB, datasetsIn } from "../../src/store/datasets.ts";
import { fitsIn, loadEarlierFit, type FitRecord, type StoredEarlierFits } from "../../src/store/fits.ts";
import { buffersOf } from "../transfer.ts";
import type { Processor } from "./processor.ts";

export const processFit: Processor = async (job, { store, run, signal, onProgress }) => {
  const { dataset: datasetId, request, waitsFor } = job as FitRecord;
  const dataset = await datasetsIn(store).getBlob(datasetId, DATASET_BLOB);
  if (!dataset) {
    throw new InputError(
      "dataset_deleted",
      `The dataset ${datasetId} was deleted before this fit ran. Upload it again.`,
    );
  }

  const fits = fitsIn(store);
  const earlier: StoredEarlierFits = {};
  for (const id of waitsFor) {
    const record = await fits.get(id);
    const stored = record && (await loadEarlierFit(fits, record));
    if (!stored) {
      const { code, message } = earlierJobError(id, undefined);
      throw new InputError(code, message);
    }
    earlier[id] = stored;
  }

  const plan = await run("planStoredFit", { dataset, request, earlier }, { signal, transfer: buffersOf([dataset]) });
  const result = await runFit(plan, { run, signal, onProgress });
  return run("encodeFitResult", result, { signal });
};
