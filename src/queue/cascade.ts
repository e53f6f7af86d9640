// A dataset goes first, and then its jobs until none is left. A new job is stored first, and then looks for what it
// reads (`firstMissing`). So when the two race, at least one sees the other.
import { datasetsIn } from "../store/datasets.ts";
import { jobKinds, type Job } from "../store/job.ts";
import { itemsReadBy, readersOf } from "../store/readers.ts";
import type { Store } from "../store/store.ts";
import { Jobs } from "./jobs.ts";
import type { Storage } from "./storage.ts";

/** The jobs that read any of `items`, and those that read these in turn. Fits come first. All are added to `items`. */
export async function jobsOn(items: Set<string>, store: Store): Promise<string[]> {
  const found: string[] = [];
  for (const kind of jobKinds) {
    for (const id of await readersOf(store, kind, items)) {
      found.push(id);
      items.add(id);
    }
  }
  return found;
}

/** Gives whether there was anything to remove. If it is cut short, it can be run again. */
export async function removeWithJobs(dataset: string, storage: Storage): Promise<boolean> {
  const [jobs, gone] = [new Jobs(storage), new Set([dataset])];
  const wasThere = (await datasetsIn(storage.store).remove(dataset)) !== undefined;
  for (let left; (left = await jobsOn(gone, storage.store)).length > 0;) {
    for (const id of left.reverse()) await jobs.remove(id);
  }
  return wasThere || gone.size > 1;
}

/** The first item that a job reads and that is no longer there. */
export async function firstMissing(job: Job, store: Store): Promise<string | undefined> {
  for (const id of itemsReadBy(job)) if ((await store.read(id)) === undefined) return id;
  return undefined;
}
