// Which jobs read which datasets and fits. That never changes, so each job's record is read for it only once.
import { Collection } from "./collection.ts";
import { FormatError } from "./format.ts";
import type { Job } from "./job.ts";
import type { Store } from "./store.ts";

/** The fields in which the kinds of job name what they read. */
type Reader = Job & {
  dataset?: string;
  request?: Partial<Record<"dataset" | "stated" | "revealed" | "fit", string> & { fits: string[] }>;
};

const RECORDS_AT_ONCE = 100;

/** By kind and owner, as last listed. No two stores share an ID for different jobs. */
const known = new Map<string, Map<string, string[]>>();

export function itemsReadBy({ dataset, request = {} }: Reader): string[] {
  const { dataset: own, stated, revealed, fit, fits = [] } = request;
  return [dataset, own, stated, revealed, fit, ...fits].filter((id) => id !== undefined);
}

/** For `catch`: one damaged record must not stand in the way of others. */
export function unlessDamaged(error: unknown): undefined {
  if (!(error instanceof FormatError)) throw error;
}

/** Leaves out those that are gone or damaged. */
export async function* readMany<Item extends { id: string }>(
  records: Collection<Item>,
  ids: string[],
): AsyncGenerator<Item> {
  for (let first = 0; first < ids.length; first += RECORDS_AT_ONCE) {
    const some = ids.slice(first, first + RECORDS_AT_ONCE).map((id) => records.get(id).catch(unlessDamaged));
    yield* (await Promise.all(some)).filter((item) => item !== undefined);
  }
}

/** The jobs of a kind that read any of `items`, oldest first. */
export async function readersOf(store: Store, kind: string, items: ReadonlySet<string>): Promise<string[]> {
  const records = new Collection<Reader>(store, kind);
  const [ids, view] = [await records.allIds(), `${kind} ${store.owner}`];
  const [before, reads] = [known.get(view), new Map<string, string[]>()];
  for (const id of ids) if (before?.has(id)) reads.set(id, before.get(id)!);
  const unread = ids.filter((id) => !reads.has(id));
  for await (const job of readMany(records, unread)) reads.set(job.id, itemsReadBy(job));
  known.set(view, reads);
  return ids.filter((id) => reads.get(id)?.some((item) => items.has(item)));
}
