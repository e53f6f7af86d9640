import { Collection } from "./collection.ts";
import type { Store } from "./store.ts";

/** What an Idempotency-Key stands for. Its ID is a hash of the key. */
export interface Claim {
  id: string;
  createdAt: string;
  /** A hash of the request. */
  fingerprint: string;
  /** The ID of what the request makes, chosen beforehand, so that two tries cannot both make it. */
  target: string;
  made: boolean;
}

export const CLAIM_PREFIX = "claim";

export function claimsIn(store: Store): Collection<Claim> {
  return new Collection(store, CLAIM_PREFIX);
}
