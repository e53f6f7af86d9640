// What a job loads of other items, any of which may have been deleted since it was queued.
import { InputError } from "../../src/notices.ts";
import { earlierJobError } from "../../src/queue/jobs.ts";
import { DATASET_BLOB, datasetsIn } from "../../src/store/datasets.ts";
import { fitsIn, namesOfFits, loadEarlierFit, type FitRecord, type StoredEarlierFits } from "../../src/store/fits.ts";
import { fitResultNames } from "../../src/store/results.ts";
import type { Store } from "../../src/store/store.ts";
import type { StoredNamedFit } from "../workflow-tasks.ts";

export async function requireDataset(store: Store, id: string): Promise<Uint8Array> {
  const dataset = await datasetsIn(store).getBlob(id, DATASET_BLOB);
  if (dataset) return dataset;
  throw new InputError("dataset_deleted", `The dataset ${id} was deleted before this ran. Upload it again.`);
}

export async function requireEarlierFit(store: Store, id: string): Promise<StoredEarlierFits[string]> {
  const record = await fitsIn(store).get(id);
  const stored = record && (await loadEarlierFit(fitsIn(store), record));
  if (!stored) throw earlierJobError(id, undefined);
  return stored;
}

export async function requireResults<Name extends string>(
  store: Store,
  id: string,
  names: readonly Name[],
): Promise<{ fit: FitRecord; blobs: Record<Name, Uint8Array> }> {
  const fits = fitsIn(store);
  const [fit, blobs] = [await fits.get(id), await fits.getBlobs(id, names)];
  if (!fit || !blobs) throw earlierJobError(id, undefined);
  return { fit, blobs };
}

/** Fits of one dataset, each under its name: by default, the one that it is listed by. */
export async function requireFits(
  store: Store,
  ids: string[],
  given?: string[],
): Promise<{ dataset: Uint8Array; fits: StoredNamedFit[] }> {
  const found = await Promise.all(ids.map((id) => requireResults(store, id, fitResultNames)));
  const names =
    given ??
    (await namesOfFits(
      store,
      found.map(({ fit }) => fit),
    ));
  return {
    dataset: await requireDataset(store, found[0].fit.dataset),
    fits: found.map(({ fit, blobs }, at) => ({ name: names[at], request: fit.request, blobs })),
  };
}
