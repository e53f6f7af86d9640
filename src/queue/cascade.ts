import { Collection } from "../store/collection.ts";
import { jobKinds, type Job } from "../store/job.ts";
import { Jobs } from "./jobs.ts";
import type { Storage } from "./storage.ts";

/** The fields in which the kinds of job name what they read. */
type Reader = Job & { dataset?: string; request: Partial<Record<"dataset" | "stated" | "revealed" | "fit", string>> };

/** Removes the jobs that read a dataset, and the checks of its fits. If it is cut short, it can be run again. */
export async function removeJobsOn(dataset: string, storage: Storage): Promise<void> {
  const doomed = new Set([dataset]);
  for (const kind of jobKinds) {
    const records = new Collection<Reader>(storage.store, kind);
    for (const id of await records.allIds()) {
      const job = await records.get(id);
      const read = job
        ? [job.dataset, job.request.dataset, job.request.stated, job.request.revealed, job.request.fit]
        : [];
      if (read.some((each) => each !== undefined && doomed.has(each))) doomed.add(id);
    }
  }
  const jobs = new Jobs(storage);
  for (const id of [...doomed].slice(1).reverse()) await jobs.remove(id);
}
