// What the service holds for this key, as the page last saw it.
import { computed, signal } from "@preact/signals";
import type { ShownDataset } from "../../catalogue/suitable.ts";
import type { ColumnFacts } from "../../design/describe-columns.ts";
import type { describeModels } from "../../families/catalogue.ts";
import type { ResolvedRequest } from "../../families/request.ts";
import { fitNames } from "../../fit-names.ts";
import type { Notice } from "../../notices.ts";
import type { ReadOptions } from "../../reading/read-options.ts";
import type { Page } from "../../store/collection.ts";
import type { Job as StoredJob } from "../../store/job.ts";
import { ask, send, ServiceError } from "./client.ts";

export type Catalogue = ReturnType<typeof describeModels>;
export type Dataset = ShownDataset & { id: string; createdAt: string; isSimulated: boolean; readOptions?: ReadOptions };

export interface Job extends Pick<StoredJob, "id" | "status" | "progress" | "error" | "createdAt" | "partOf"> {
  queuePosition?: number;
  request: Partial<Record<"dataset" | "stated" | "revealed" | "fit", string> & { fits: string[] }>;
}

export interface Fit extends Job {
  name?: string;
  request: ResolvedRequest & { dataset: string };
  warnings: Notice[];
}

/** By the prefix of an ID. */
export const KINDS: Record<string, { path: string; title: string }> = {
  fit: { path: "fits", title: "Fit" },
  check: { path: "checks", title: "Predictive check" },
  recovery: { path: "recoveries", title: "Recovery" },
  power: { path: "power", title: "Power" },
  analysis: { path: "analyses", title: "Whole analysis" },
  study: { path: "studies", title: "Study of advice taking" },
  delegation: { path: "delegations", title: "Trust and delegation" },
};

const kindOf = (id: string): (typeof KINDS)[string] => KINDS[id.split("_")[0]];
export const pathOf = (id: string): string => `${id.startsWith("ds_") ? "datasets" : kindOf(id).path}/${id}`;
export const isFit = (job: Job): job is Fit => job.id.startsWith("fit_");
export const isActive = ({ status }: Job): boolean => status === "queued" || status === "running";

export const catalogue = signal<Catalogue | undefined>(undefined);
/** Newest first. */
export const datasets = signal<Dataset[]>([]);
export const jobs = signal<Job[]>([]);

const jobsById = computed(() => new Map(jobs.value.map((job) => [job.id, job])));
export const jobOf = (id: string): Job | undefined => jobsById.value.get(id);
export const datasetOf = (id: string | undefined): Dataset | undefined => datasets.value.find((each) => each.id === id);

/** That of a check or a recovery is its fit's. */
export function datasetIdOf({ request: { dataset, revealed, stated, fit, fits } }: Job): string | undefined {
  return dataset ?? revealed ?? stated ?? jobOf(fit ?? fits?.[0] ?? "")?.request.dataset;
}

const names = computed(() => {
  const byDataset = new Map<string, Fit[]>();
  for (const fit of jobs.value.filter(isFit).reverse())
    if (!byDataset.get(fit.request.dataset)?.push(fit)) byDataset.set(fit.request.dataset, [fit]);
  return new Map(
    [...byDataset.values()].flatMap((fits) => fitNames(fits).map((name, at) => [fits[at].id, name] as const)),
  );
});

export function datasetName({ files }: Dataset): string {
  const first = files[0].name;
  if (files.length === 1) return first;
  const folder = first.includes("/") && first.split("/")[0];
  return folder && files.every(({ name }) => name.startsWith(`${folder}/`))
    ? `${folder} (${files.length} files)`
    : `${first} and ${files.length - 1} more`;
}

export function nameOf(id: string): string {
  const [dataset, job] = [id.startsWith("ds_") && datasetOf(id), jobOf(id)];
  if (dataset) return datasetName(dataset);
  if (!job) return "one that was removed";
  const of = [job.request.fit ?? [], job.request.fits ?? []].flat().map(nameOf);
  return names.value.get(id) ?? kindOf(id).title + (of.length > 0 ? ` of ${of.join(" and ")}` : "");
}

async function all<Item>(path: string): Promise<Item[]> {
  const items: Item[] = [];
  for (let cursor: string | null = ""; cursor !== null;) {
    const page: Page<Item> = await ask(`${path}?limit=1000${cursor && `&cursor=${cursor}`}`);
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return items;
}

/** Counts this tab's own changes. A list that was asked for before one of them is out of date. */
let changes = 0;

/** Another tab, or a script, may have changed anything. */
export async function refresh(): Promise<void> {
  catalogue.value ??= await ask<Catalogue>("models");
  for (;;) {
    const before = changes;
    const [own, ...kinds] = await Promise.all([
      all<Dataset>("datasets"),
      ...Object.values(KINDS).map(({ path }) => all<Job>(path)),
    ]);
    if (changes !== before) continue;
    datasets.value = own as Dataset[];
    jobs.value = (kinds.flat() as Job[]).sort(
      (a, b) => b.createdAt.localeCompare(a.createdAt) || b.id.localeCompare(a.id),
    );
    return;
  }
}

export function keepDataset(dataset: Dataset): void {
  changes++;
  datasets.value = [dataset, ...datasets.value];
}

export function keepJob(job: Job): void {
  changes++;
  jobs.value = jobOf(job.id) ? jobs.value.map((each) => (each.id === job.id ? job : each)) : [job, ...jobs.value];
}

export function forget(id: string): void {
  changes++;
  datasets.value = datasets.value.filter((each) => each.id !== id);
  jobs.value = jobs.value.filter((each) => each.id !== id && each.partOf !== id);
}

export const isGone = (error: unknown): boolean => error instanceof ServiceError && error.code.endsWith("_not_found");

/** What is gone already counts as removed. */
export async function remove(id: string, query = ""): Promise<void> {
  await send(pathOf(id) + query, "DELETE").catch((error: unknown) => {
    if (!isGone(error)) throw error;
  });
  forget(id);
}

export const columnsOf = async (id: string): Promise<ColumnFacts[]> =>
  (await ask<{ columns: ColumnFacts[] }>(`datasets/${id}/columns`)).columns;

/** Queues a job, and opens its page. */
export async function start(kind: string, request: object): Promise<void> {
  const job = await ask<Job>(KINDS[kind].path, "POST", request);
  keepJob(job);
  location.hash = `#/${pathOf(job.id)}`;
}
