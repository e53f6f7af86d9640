// The Idempotency-Key header: a POST that is sent again gets what the first one made.
import { createHash } from "node:crypto";
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { InputError } from "../notices.ts";
import { CLAIM_PREFIX, claimsIn } from "../store/claims.ts";
import { TakenIdError, type Collection } from "../store/collection.ts";
import { idFromText } from "../store/ids.ts";
import { Problem } from "./problems.ts";

/** For a route's `headers`. */
export const idempotencyHeaders = z.looseObject({
  "idempotency-key": z.string().min(1).max(255).optional().describe("For 24 hours, a repeat makes nothing new."),
});

export interface Creation<Item extends { id: string }> {
  records: Collection<Item>;
  /** What tells this request from another. */
  content: { options: unknown; files?: Uint8Array[] };
  create: (id: string) => Promise<Item>;
}

/** An upload may be hundreds of megabytes, so its files are hashed off this thread. */
async function fingerprintOf(route: string, { options, files = [] }: Creation<never>["content"]): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify([route, options]));
  for (const file of files)
    hash.update(Buffer.from(await crypto.subtle.digest("SHA-256", file as Uint8Array<ArrayBuffer>)));
  return hash.digest("hex");
}

/** Of two requests that race to make one item, the loser reads the winner's. */
async function orExisting<Item extends { id: string }>(
  making: Promise<Item>,
  records: Collection<Item>,
  id: string,
): Promise<Item> {
  return making.catch(async (error: unknown) => {
    const existing = error instanceof TakenIdError && (await records.get(id));
    if (!existing) throw error;
    return existing;
  });
}

export async function createOnce<Item extends { id: string }>(
  { headers, context, routeOptions }: FastifyRequest,
  { records, content, create }: Creation<Item>,
): Promise<Item> {
  const key = headers["idempotency-key"];
  if (key === undefined) return create(records.newId());

  const { store } = context.storage;
  const claims = claimsIn(store);
  const id = idFromText(CLAIM_PREFIX, String(key), store.owner);
  const fingerprint = await fingerprintOf(routeOptions.url!, content);
  const fields = { createdAt: new Date().toISOString(), fingerprint, target: records.newId(), made: false };
  const claim = await orExisting(claims.create(fields, undefined, id), claims, id);
  if (claim.fingerprint !== fingerprint) {
    throw new Problem(422, "idempotency_key_reused", "This Idempotency-Key came with another request. Use a new key.");
  }
  const { target } = claim;
  let item = await records.get(target);
  if (!item && claim.made) {
    throw new Problem(410, "deleted", `This Idempotency-Key made ${target}, which was deleted. Use a new key.`);
  }
  item ??= await orExisting(create(target), records, target).catch(async (error: unknown) => {
    // A refusal leaves the key free for the mended request, unless a twin of this request got through.
    const isRefusal = error instanceof InputError || error instanceof Problem;
    if (isRefusal && !(await records.get(target))) await claims.remove(id);
    throw error;
  });
  await claims.update(id, () => ({ made: true }));
  return item;
}
