import type { Dataset } from "../data/dataset.ts";
import type { DatasetDescription } from "../data/describe.ts";
import { Collection } from "./collection.ts";
import { decodeBlob, encodeBlob } from "./format.ts";
import type { Blobs, Store } from "./store.ts";

export interface DatasetRecord {
  id: string;
  createdAt: string;
  description: DatasetDescription;
}

export interface EncodedDataset {
  description: DatasetDescription;
  blobs: Blobs;
}

export const DATASET_BLOB = "dataset";

export function datasetsIn(store: Store): Collection<DatasetRecord> {
  return new Collection(store, "ds");
}

export function encodeDataset(dataset: Dataset): Blobs {
  return { [DATASET_BLOB]: encodeBlob("cbor", dataset) };
}

export function decodeDataset(blob: Uint8Array): Dataset {
  return decodeBlob("cbor", blob) as Dataset;
}
