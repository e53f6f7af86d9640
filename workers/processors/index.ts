import { runFit } from "../../src/fitting/fit.ts";
import { fitFollowers } from "../../src/papers/bao/beta-exo.ts";
import { finishDelegation } from "../../src/papers/bo/delegation.ts";
import type {
  CheckRecord,
  DelegationRecord,
  FitsRecoveryRecord,
  PowerRecord,
  RecoveryRecord,
  StudyRecord,
  WholeAnalysisRecord,
} from "../../src/store/analyses.ts";
import { encodeModelText, type FitRecord, type StoredEarlierFits } from "../../src/store/fits.ts";
import type { Job } from "../../src/store/job.ts";
import { looResultNames } from "../../src/store/results.ts";
import type { Blobs, Store } from "../../src/store/store.ts";
import type { JobContext } from "../../src/work/stage.ts";
import { runFollowUps } from "../../src/workflow/analysis/follow-ups.ts";
import { runPower } from "../../src/workflow/power/power.ts";
import { runCheck } from "../../src/workflow/predictive-check.ts";
import { runFitsRecovery } from "../../src/workflow/recovery/of-fits.ts";
import { runRecovery } from "../../src/workflow/recovery/sized.ts";
import type { PoolRunner } from "../pool.ts";
import type { ThreadTasks } from "../thread-tasks.ts";
import { buffersOf } from "../transfer.ts";
import { requireDataset, requireEarlierFit, requireFits, requireResults } from "./stored.ts";

type Context = Required<Omit<JobContext<ThreadTasks>, "run">> & { store: Store; run: PoolRunner };

/** Does one kind of job, and gives the results to store. It may run twice, so it writes nothing itself. */
export type Processor = (job: Job, context: Context) => Promise<Blobs>;

/** By the kind of job. */
export const processors: Partial<Record<string, Processor>> = {
  async fit(job, context) {
    const { store, run, signal } = context;
    const { dataset: datasetId, request, waitsFor } = job as FitRecord;
    const dataset = await requireDataset(store, datasetId);
    const earlier: StoredEarlierFits = {};
    for (const id of waitsFor) earlier[id] = await requireEarlierFit(store, id);
    const transfer = buffersOf([dataset]);
    const { model, text } = await run("planStoredFit", { dataset, request, earlier }, { signal, transfer });
    const results = await run("encodeFitResult", await runFit(model, request, context), { signal });
    return { ...results, ...encodeModelText(text) };
  },

  async recovery(job, context) {
    const { store, run, signal } = context;
    const record = job as RecoveryRecord | FitsRecoveryRecord;
    if ("fits" in record)
      return run("encodeTables", await runRecovery({ request: record.request, fits: record.fits }, context));
    const { request } = record;
    const parts = await run("planStoredRecovery", { request, ...(await requireFits(store, request.fits)) }, { signal });
    return run("encodeTables", await runFitsRecovery(parts, context));
  },

  async power(job, context) {
    const { store, run, signal } = context;
    const { request } = job as PowerRecord;
    const design = request.dataset === undefined ? undefined : await requireDataset(store, request.dataset);
    return run("encodeTables", await runPower(await run("planStoredPower", { request, design }, { signal }), context));
  },

  /** Its fits are jobs of their own, which have all succeeded. */
  async analysis(job, context) {
    const { store, run, signal } = context;
    const { request, parts } = job as WholeAnalysisRecord;
    const { dataset, fits } = await requireFits(
      store,
      parts!.fits,
      request.models.map(({ name }) => name),
    );
    const plan = await run("planStoredFollowUps", { dataset, request, fits }, { signal });
    return run("encodeTables", await runFollowUps(plan, context));
  },

  async check(job, context) {
    const { store, run, signal } = context;
    const { request } = job as CheckRecord;
    const { fit, blobs } = await requireResults(store, request.fit, ["draws", "fixed"]);
    const dataset = await requireDataset(store, fit.dataset);
    const plan = await run("planStoredCheck", { dataset, fit: fit.request, request, blobs }, { signal });
    return run("encodeTables", await runCheck(plan, context));
  },

  /** Its fits are jobs of their own, which have all succeeded. */
  async study(job, context) {
    const { store, run, signal } = context;
    const { request, advice, warnings, fits: planned } = job as StudyRecord;
    const fits = [];
    for (const each of planned) {
      const { blobs } = await requireResults(store, each.id, ["summary", ...looResultNames]);
      fits.push({ ...each, blobs });
    }
    const dataset = await requireDataset(store, request.dataset);
    // The followers hold whole blocks of trials, too much for the job's record, so they are planned again.
    const { followers } = await run("planStoredStudy", { dataset, options: request }, { signal });
    const betaExo = await fitFollowers(followers, context, 0);
    return run("assembleStoredStudy", { dataset, request, advice, warnings, fits, betaExo }, { signal });
  },

  async delegation(job, context) {
    const { store, run, signal } = context;
    const { request } = job as DelegationRecord;
    const [stated, revealed] = await Promise.all(
      [request.stated, request.revealed].map(async (id) => (id === undefined ? undefined : requireDataset(store, id))),
    );
    const plan = await run("planStoredDelegation", { stated, revealed, options: request }, { signal });
    return run("encodeTables", await finishDelegation(plan, context), { signal });
  },
};
