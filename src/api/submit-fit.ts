import { z } from "zod";
import { buffersOf } from "../../workers/transfer.ts";
import type { DatasetDescription } from "../data/describe.ts";
import type { CheckedRequest } from "../families/family.ts";
import { earlierFitIds, isWritten, requestShape, withNamesChecked } from "../families/request.ts";
import { refuseLongSource } from "../families/written/check.ts";
import { asNuts } from "../posterior/method.ts";
import { earlierJobError, Jobs } from "../queue/jobs.ts";
import type { Storage } from "../queue/storage.ts";
import { seeded } from "../seed.ts";
import { datasetsIn } from "../store/datasets.ts";
import { encodeParticipants, fitsIn, loadEarlierFit, type FitRecord, type StoredEarlierFits } from "../store/fits.ts";
import type { Store } from "../store/store.ts";
import type { ApiContext } from "./context.ts";
import { notFound } from "./problems.ts";
import { loadDataset } from "./stored.ts";

export const fitRequestSchema = withNamesChecked(
  z.strictObject({
    dataset: z.string().describe("The ID of an uploaded dataset."),
    ...requestShape,
  }),
);

/** Trials times iterations: about 30,000 trials at the default method. */
const MOST_SHORT_WORK = 2e8;

/** A guess, which only picks the lane. */
function isShort({ request, participants }: CheckedRequest, all: DatasetDescription): boolean {
  const { chains, warmup, draws } = asNuts(request.method);
  return ((all.trials * participants.length) / all.participants) * chains * (warmup + draws) <= MOST_SHORT_WORK;
}

/** A fit that a new job may wait for: one that has succeeded, or still may. */
export async function usableFit(store: Store, id: string): Promise<FitRecord> {
  const record = await fitsIn(store).get(id);
  if (!record) throw notFound("fit", id, 422);
  if (record.status !== "failed" && record.status !== "cancelled") return record;
  throw earlierJobError(id, record);
}

export function queueFit(
  storage: Storage,
  { id, ...place }: { id?: string } & Pick<FitRecord, "dataset" | "partOf" | "isShort">,
  { request, warnings, participants }: CheckedRequest,
): Promise<FitRecord> {
  const fields = { kind: "fit", waitsFor: earlierFitIds(request), ...place, request, warnings } as const;
  return new Jobs(storage).submit<FitRecord>(fields, { id, blobs: encodeParticipants(participants) });
}

export async function submitFit(
  { dataset: datasetId, ...options }: z.output<typeof fitRequestSchema>,
  { storage, runnerFor }: ApiContext,
  id: string,
): Promise<FitRecord> {
  if (isWritten(options.model)) refuseLongSource(options.model.source);
  const { store } = storage;
  const dataset = await loadDataset(store, datasetId, 422);
  const earlier: StoredEarlierFits = {};
  for (const earlierId of earlierFitIds(options)) {
    const stored = await loadEarlierFit(fitsIn(store), await usableFit(store, earlierId));
    if (!stored) throw notFound("fit", earlierId, 422);
    earlier[earlierId] = stored;
  }
  const input = { dataset, request: seeded(options), earlier };
  const checked = await runnerFor(dataset.length)("checkStoredFit", input, { transfer: buffersOf([dataset]) });
  const record = await datasetsIn(store).get(datasetId);
  if (!record) throw notFound("dataset", datasetId, 422);
  return queueFit(
    storage,
    { id, dataset: datasetId, isShort: isShort(checked, record.description) || undefined },
    checked,
  );
}
