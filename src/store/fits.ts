import { z } from "zod";
import type { EarlierFit } from "../families/family.ts";
import type { ResolvedRequest } from "../families/request.ts";
import { distinctNames, fitNames } from "../fit-names.ts";
import type { Notice } from "../notices.ts";
import { Collection } from "./collection.ts";
import { decodeBlob, encodeBlob } from "./format.ts";
import type { Job } from "./job.ts";
import { readersOf, readMany } from "./readers.ts";
import { decodeResult } from "./results.ts";
import type { Blobs, Store } from "./store.ts";

export interface FitRecord extends Job {
  kind: "fit";
  /** The user's own. */
  name?: string;
  dataset: string;
  request: ResolvedRequest;
  /** From checking the request. The summary has those of the fit itself. */
  warnings: Notice[];
}

/** Earlier fits by ID, with their blobs still encoded, so that a thread does the decoding. */
export type StoredEarlierFits = Record<
  string,
  { request: ResolvedRequest; participants: Uint8Array; summary?: Uint8Array }
>;

const PARTICIPANTS_BLOB = "participants";
const MODEL_BLOB = "model";

export function fitsIn(store: Store): Collection<FitRecord> {
  return new Collection(store, "fit");
}

/** As the web page lists them: a name depends on the dataset's other fits. */
export async function namesOfFits(store: Store, wanted: FitRecord[]): Promise<string[]> {
  const records = fitsIn(store);
  const neighbours = new Map(wanted.map(({ dataset }) => [dataset, [] as FitRecord[]]));
  const ids = await readersOf(store, "fit", new Set(neighbours.keys()));
  for await (const fit of readMany(records, ids)) neighbours.get(fit.dataset)!.push(fit);
  const names = new Map(
    [...neighbours.values()].flatMap((fits) => fitNames(fits).map((name, at) => [fits[at].id, name])),
  );
  return distinctNames(wanted.map(({ id }) => names.get(id) ?? id));
}

/** Stored when a fit is accepted, so that one that builds on it can be checked before either has run. */
export function encodeParticipants(participants: string[]): Blobs {
  return { [PARTICIPANTS_BLOB]: encodeBlob("json", participants) };
}

/** Stored with the results, as the text that made them. */
export function encodeModelText(text: string | undefined): Blobs {
  return text === undefined ? {} : { [MODEL_BLOB]: encodeBlob("json", text) };
}

/** A fit has none stored until it succeeds, nor if it succeeded in format 1. */
export async function loadModelText(fits: Collection<FitRecord>, id: string): Promise<string | undefined> {
  const blob = await fits.getBlob(id, MODEL_BLOB);
  return blob && decodeBlob("json", blob, z.string());
}

/** Gives `undefined` if the fit has been deleted since its record was read. */
export async function loadEarlierFit(
  fits: Collection<FitRecord>,
  { id, status, request }: FitRecord,
): Promise<StoredEarlierFits[string] | undefined> {
  const summary = status === "succeeded" ? await fits.getBlob(id, "summary") : undefined;
  const participants = await fits.getBlob(id, PARTICIPANTS_BLOB);
  if (!participants || (status === "succeeded" && !summary)) return undefined;
  return { request, participants, summary };
}

export function decodeEarlierFits(stored: StoredEarlierFits): Record<string, EarlierFit> {
  return Object.fromEntries(
    Object.entries(stored).map(([id, { request, participants, summary }]) => [
      id,
      {
        request,
        participants: decodeBlob("json", participants, z.array(z.string())),
        summary: summary && decodeResult("summary", summary),
      },
    ]),
  );
}
