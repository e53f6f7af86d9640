import { z } from "zod";
import type { CheckedRequest } from "../families/family.ts";
import { sourceFitOf } from "../families/request.ts";
import type { checkRequestSchema } from "../families/simulation-request.ts";
import { InputError } from "../notices.ts";
import { studyOptionsSchema } from "../papers/bao/plan.ts";
import { delegationOptionsSchema } from "../papers/bo/statistics.ts";
import { Jobs } from "../queue/jobs.ts";
import type { Storage } from "../queue/storage.ts";
import { seeded } from "../seed.ts";
import type {
  AnalysisRecord,
  CheckRecord,
  DelegationRecord,
  FitsRecoveryRecord,
  PowerRecord,
  RecoveryRecord,
  StudyRecord,
  WholeAnalysisRecord,
} from "../store/analyses.ts";
import { Collection } from "../store/collection.ts";
import type { Job } from "../store/job.ts";
import { analysisOptionsSchema } from "../workflow/analysis/request.ts";
import type { powerRequestSchema } from "../workflow/power/request.ts";
import { fitsRecoverySchema } from "../workflow/recovery/of-fits.ts";
import { sizedRecoverySchema } from "../workflow/recovery/sized.ts";
import type { ApiContext } from "./context.ts";
import { loadDataset, loadDatasetOf } from "./stored.ts";
import { queueFit, usableFit } from "./submit-fit.ts";

export const studyRequestSchema = z.strictObject({ dataset: z.string(), ...studyOptionsSchema.shape });

export const recoveryRequestSchema = z.union([sizedRecoverySchema, fitsRecoverySchema]);

export async function submitRecovery(
  body: z.output<typeof recoveryRequestSchema>,
  { storage, runModel }: ApiContext,
  id: string,
): Promise<RecoveryRecord | FitsRecoveryRecord> {
  const jobs = new Jobs(storage);
  if ("models" in body)
    return jobs.submit<RecoveryRecord>(
      { kind: "recovery", waitsFor: [], ...(await runModel("planRecovery", seeded(body))) },
      { id },
    );
  const fits = await Promise.all(body.fits.map((each) => usableFit(storage.store, each)));
  if (fits.some(({ dataset }) => dataset !== fits[0].dataset))
    throw new InputError(
      "different_trials",
      "These fits are of different datasets. Fit every model to one, or recover each alone.",
    );
  const models = fits.map(({ id: name, request }) => ({ name, request }));
  await runModel("checkStoredReplicable", {
    dataset: await loadDatasetOf(storage.store, fits[0]),
    models,
    recovery: body,
  });
  return jobs.submit<FitsRecoveryRecord>({ kind: "recovery", waitsFor: body.fits, request: seeded(body) }, { id });
}

export async function submitPower(
  body: z.output<typeof powerRequestSchema>,
  { storage, runModel }: ApiContext,
  id: string,
): Promise<PowerRecord> {
  const design = body.dataset === undefined ? undefined : await loadDataset(storage.store, body.dataset, 422);
  const { request } = await runModel("planStoredPower", { request: seeded(body), design });
  return new Jobs(storage).submit<PowerRecord>({ kind: "power", waitsFor: [], request }, { id });
}

/** `queueParts` queues fits that are made for one job alone, and gives that job's fields. */
async function submitWithParts<Record extends AnalysisRecord>(
  storage: Storage,
  { kind, id, dataset }: { kind: Record["kind"]; id: string; dataset: string },
  queueParts: (queue: (checked: CheckedRequest) => Promise<string>) => Promise<Omit<Record, keyof Job>>,
): Promise<Record> {
  const parts = { fits: [] as string[], datasets: [] as string[] };
  const jobs = new Jobs(storage);
  try {
    const fields = await queueParts(async (checked) => {
      parts.fits.push((await queueFit(storage, { dataset, partOf: id }, checked)).id);
      return parts.fits.at(-1)!;
    });
    return await jobs.submit<Record>({ kind, waitsFor: parts.fits, ...fields, parts } as never, { id });
  } catch (error) {
    // In an outage this fails too, and the housekeeper removes them later.
    const stored = await new Collection<Record>(storage.store, kind).get(id);
    if (stored?.parts?.fits[0] !== parts.fits[0] || !stored) await jobs.removeParts(parts);
    throw error;
  }
}

export const analysisRequestSchema = z.strictObject({ dataset: z.string(), ...analysisOptionsSchema.shape });

export async function submitAnalysis(
  { dataset, ...options }: z.output<typeof analysisRequestSchema>,
  { storage, runModel }: ApiContext,
  id: string,
): Promise<WholeAnalysisRecord> {
  const stored = await loadDataset(storage.store, dataset, 422);
  const { request, fits } = await runModel("planStoredAnalysis", { dataset: stored, options: seeded(options) });
  return submitWithParts<WholeAnalysisRecord>(storage, { kind: "analysis", id, dataset }, async (queue) => {
    for (const fit of fits) await queue(fit);
    return { request: { dataset, ...request } };
  });
}

export async function submitCheck(
  body: z.output<typeof checkRequestSchema>,
  { storage, runModel }: ApiContext,
  id: string,
): Promise<CheckRecord> {
  const fit = await usableFit(storage.store, body.fit);
  const dataset = await loadDatasetOf(storage.store, fit);
  const request = await runModel("resolveStoredCheck", { dataset, fit: fit.request, request: seeded(body) });
  return new Jobs(storage).submit<CheckRecord>(
    { kind: "check", waitsFor: [fit.id], isShort: fit.isShort, request },
    { id },
  );
}

/** Each fit is a job of its own, so that all workers share them. The study itself finds beta_exo and makes the tables. */
export async function submitStudy(
  { dataset: datasetId, ...options }: z.output<typeof studyRequestSchema>,
  { storage, runModel }: ApiContext,
  id: string,
): Promise<StudyRecord> {
  const dataset = await loadDataset(storage.store, datasetId, 422);
  const { followers: _, ...plan } = await runModel("planStoredStudy", { dataset, options: seeded(options) });
  return submitWithParts<StudyRecord>(storage, { kind: "study", id, dataset: datasetId }, async (queue) => {
    const fits: StudyRecord["fits"] = [];
    for (const { treatment, role, ...checked } of plan.fits) {
      const source = checked.request.fixed.beta && sourceFitOf(checked.request.fixed.beta);
      if (source) checked.request.fixed = { beta: { fromFit: fits[Number(source)].id } };
      fits.push({ id: await queue(checked), treatment, role });
    }
    return { ...plan, request: { dataset: datasetId, ...plan.request }, fits };
  });
}

export const delegationRequestSchema = z.strictObject({
  stated: z.string().optional().describe("A dataset of the kind `trust`."),
  revealed: z.string().optional().describe("A dataset of the kind `delegation`."),
  ...delegationOptionsSchema.shape,
});

export async function submitDelegation(
  request: z.output<typeof delegationRequestSchema>,
  { storage, runnerFor }: ApiContext,
  id: string,
): Promise<DelegationRecord> {
  const [stated, revealed] = await Promise.all(
    [request.stated, request.revealed].map(async (each) =>
      each === undefined ? undefined : loadDataset(storage.store, each, 422),
    ),
  );
  const settings = await runnerFor((stated?.length ?? 0) + (revealed?.length ?? 0))("checkStoredDelegation", {
    stated,
    revealed,
    options: request,
  });
  return new Jobs(storage).submit<DelegationRecord>(
    { kind: "delegation", waitsFor: [], request: { ...request, ...settings } },
    { id },
  );
}
