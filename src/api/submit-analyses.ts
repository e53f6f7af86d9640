import { z } from "zod";
import type { checkRequestSchema } from "../analysis/checks/plan.ts";
import { delegationOptionsSchema } from "../analysis/delegation/statistics.ts";
import { sourceFitOf } from "../analysis/fit-options.ts";
import type { recoveryRequestSchema } from "../analysis/recovery.ts";
import { banditOptions } from "../analysis/request.ts";
import { studyOptionsSchema } from "../analysis/study/plan.ts";
import { Jobs } from "../queue/jobs.ts";
import { seeded } from "../seed.ts";
import type { CheckRecord, DelegationRecord, RecoveryRecord, StudyRecord } from "../store/analyses.ts";
import { saveDataset } from "../store/datasets.ts";
import type { ApiContext } from "./context.ts";
import { loadDataset, loadDatasetOf } from "./stored.ts";
import { queueFit, usableFit } from "./submit-fit.ts";

export const studyRequestSchema = z.strictObject({ dataset: z.string(), ...studyOptionsSchema.shape });

export async function submitRecovery(
  body: z.output<typeof recoveryRequestSchema>,
  { storage: { store, queue }, runModel }: ApiContext,
): Promise<RecoveryRecord> {
  const plan = await runModel("planRecovery", seeded(body));
  return new Jobs(store, queue).submit<RecoveryRecord>({ kind: "recovery", waitsFor: [], ...plan });
}

export async function submitCheck(
  body: z.output<typeof checkRequestSchema>,
  { storage: { store, queue }, runModel }: ApiContext,
): Promise<CheckRecord> {
  const fit = await usableFit(store, body.fit);
  const dataset = await loadDatasetOf(store, fit);
  const request = await runModel("resolveStoredCheck", {
    dataset,
    fit: banditOptions(fit.request),
    request: seeded(body),
  });
  return new Jobs(store, queue).submit<CheckRecord>({ kind: "check", waitsFor: [fit.id], request });
}

/** Each fit is a job of its own, so that all workers share them. The study itself only makes the tables. */
export async function submitStudy(
  { dataset: datasetId, ...options }: z.output<typeof studyRequestSchema>,
  { storage, runModel }: ApiContext,
): Promise<StudyRecord> {
  const dataset = await loadDataset(storage.store, datasetId, 422);
  const plan = await runModel("planStoredStudy", { dataset, options: seeded(options) });
  const parts = { fits: [] as string[], datasets: [] as string[] };
  const fits: StudyRecord["fits"] = [];
  for (const { simulated, treatment, role, ...checked } of plan.fits) {
    const own = simulated && (await saveDataset(storage.store, simulated)).id;
    if (own) parts.datasets.push(own);
    const source = checked.request.fixed.beta && sourceFitOf(checked.request.fixed.beta);
    if (source) checked.request.fixed = { beta: { fromFit: parts.fits[Number(source)] } };
    const { id } = await queueFit(storage, own ?? datasetId, checked);
    parts.fits.push(id);
    fits.push({ id, treatment, role });
  }
  const request = { dataset: datasetId, ...plan.request };
  return new Jobs(storage.store, storage.queue).submit<StudyRecord>({
    kind: "study",
    waitsFor: parts.fits,
    ...plan,
    request,
    parts,
    fits,
  });
}

export const delegationRequestSchema = z.strictObject({
  stated: z.string().optional().describe("A dataset of the kind `trust`."),
  revealed: z.string().optional().describe("A dataset of the kind `delegation`."),
  ...delegationOptionsSchema.shape,
});

export async function submitDelegation(
  request: z.output<typeof delegationRequestSchema>,
  { storage: { store, queue }, runnerFor }: ApiContext,
): Promise<DelegationRecord> {
  const [stated, revealed] = await Promise.all(
    [request.stated, request.revealed].map(async (id) => (id === undefined ? undefined : loadDataset(store, id, 422))),
  );
  await runnerFor((stated?.length ?? 0) + (revealed?.length ?? 0))("checkStoredDelegation", {
    stated,
    revealed,
    options: request,
  });
  return new Jobs(store, queue).submit<DelegationRecord>({ kind: "delegation", waitsFor: [], request });
}
