// Opens the two sides of `betarho migrate`, and says what was done. No message quotes a Redis URL, which may hold a
// password.
import { randomUUID } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { pino, type Logger } from "pino";
import type { z } from "zod";
import { InputError } from "../notices.ts";
import { openRedis } from "../queue/redis-connection.ts";
import { redisUrlSchema } from "../queue/redis-url.ts";
import { readSettings } from "../settings.ts";
import { blobUrlSchema } from "../store/blob-url.ts";
import { lockFolder, unusableFolder } from "../store/folder-lock.ts";
import { idFromText } from "../store/ids.ts";
import { folderInventory, openLocalStore } from "../store/local-store.ts";
import { migrate, type Migration, type Side } from "../store/migration.ts";
import { isStoreFull, OutageError } from "../store/store.ts";
import { count, printable } from "./terminal.ts";

interface Flags {
  from?: string;
  fromBlobs?: string;
  to?: string;
  toBlobs?: string;
  replace?: boolean;
}

type Records = Omit<Side, "bucket">;
type OnClose = (close: () => unknown) => void;

const MOST_LISTED = 20;
const PROGRESS_MS = 10_000;
const REDIS_REPLY_MS = 30_000;

/** Anything like a URL, so that a mistyped one is not taken for a folder and printed. */
const isUrl = (place: string): boolean => /^[a-z][a-z\d+]+:|:.*@|^[\w.-]+:\d{4,5}\b/i.test(place);

function refuse(message: string): never {
  throw new InputError("invalid_migration", message);
}

function checked(flag: string, schema: z.ZodType, url: string): string {
  const issue = schema.safeParse(url).error?.issues[0];
  return issue ? refuse(`${flag}: ${issue.message}.`) : url;
}

const placeOf = (flag: string, place: string): string =>
  isUrl(place) ? checked(flag, redisUrlSchema, place) : existsSync(place) ? realpathSync(place) : resolve(place);

const blobUrlOf = (flag: string, url = "none"): string | undefined =>
  url === "none" ? undefined : checked(flag, blobUrlSchema, url).replace(/\/$/, "");

async function openRecords(place: string, log: Logger, onClose: OnClose): Promise<Records> {
  if (!isUrl(place)) {
    onClose(await lockFolder(place));
    return { records: await openLocalStore(place).catch(unusableFolder), inventory: folderInventory(place) };
  }
  const { store, inventory, close } = await openRedis(place, log, REDIS_REPLY_MS);
  onClose(close);
  return { records: store, inventory };
}

async function openBlobs(url: string | undefined, onClose: OnClose): Promise<Side["bucket"]> {
  if (url === undefined) return undefined;
  const bucket = await (await import("../store/bucket.ts")).openBucket(url);
  onClose(() => bucket.close());
  return bucket;
}

/** Two URLs can name one Redis. */
async function areOne({ records: source }: Records, { records: destination }: Records): Promise<boolean> {
  const [id, record] = [idFromText("probe", "migration"), randomUUID()];
  await destination.swap(id, { expected: await destination.read(id), record, mayUseReserve: true });
  const seen = await source.read(id);
  await destination.remove(id);
  return seen === record;
}

function reportProgress(): (done: number, all: number) => void {
  let last = Date.now();
  return (done, all) => {
    if (Date.now() - last < PROGRESS_MS) return;
    last = Date.now();
    process.stderr.write(`${done.toLocaleString("en")} of ${count(all, "item")}\n`);
  };
}

function listed(lines: string[]): string[] {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `  ${line}`);
}

function report({ written, bytes, skipped, left, extra }: Migration, settings: string, isInPlace: boolean): void {
  const total = Object.values(written).reduce((sum, each) => sum + each, 0);
  const kinds = Object.entries(written).map(([prefix, number]) => `${prefix} ${number}`);
  const lines = [
    `Wrote and read back ${count(total, "item")}, ${(bytes / 1e6).toFixed(1)} MB${total > 0 ? ` (${kinds.join(", ")})` : ""}.`,
    `Found ${count(skipped, "item")} there already.`,
  ];
  if (extra.length > 0) {
    const which = "that the source does not. Any that were deleted since an earlier copy must be deleted again";
    lines.push(`The destination also holds ${count(extra.length, "item")} ${which}:`, ...listed(extra));
  }
  const reasons = Object.entries(left).map(([id, reason]) => `${id}: ${reason}`);
  if (reasons.length > 0) {
    lines.push(`Left ${count(reasons.length, "item")}:`, ...listed(reasons));
    process.exitCode = 1;
  } else {
    lines.push(`${isInPlace ? "" : "The source still holds everything. "}Start every process with ${settings}.`);
  }
  process.stdout.write(`${lines.map(printable).join("\n")}\n`);
}

async function run(flags: Flags, onClose: OnClose): Promise<void> {
  if (!flags.to && !flags.toBlobs) refuse("Say where the data should go, with --to, --to-blobs or both.");
  // As from a variable that was never set. Without --to, the source itself would be changed.
  if (flags.from === "") refuse("--from is empty. Give a folder or a Redis URL.");
  if (flags.to === "") refuse("--to is empty, or BETARHO_MIGRATE_TO is. Give a folder or a Redis URL.");
  const { redisUrl, dataFolder, blobUrl } = readSettings(process.env);
  const from = placeOf("--from", flags.from ?? redisUrl ?? dataFolder);
  const to = flags.to ? placeOf("--to", flags.to) : from;
  const [fromBlobs, toBlobs] = [
    blobUrlOf("--from-blobs", flags.fromBlobs ?? blobUrl),
    blobUrlOf("--to-blobs", flags.toBlobs),
  ];
  if (!isUrl(from) && !existsSync(from)) refuse(`There is no data folder ${from}. Check --from.`);

  const warn = (line: string): unknown =>
    process.stderr.write(`warning: ${(JSON.parse(line) as { msg: string }).msg}\n`);
  const log = pino({ level: "warn" }, { write: warn });
  const source = await openRecords(from, log, onClose);
  const other = to === from ? source : await openRecords(to, log, onClose);
  const isInPlace = other === source || (await areOne(source, other));
  if (isInPlace && !fromBlobs && !toBlobs)
    refuse("The source and the destination are the same. If its blobs are on S3, say where with --from-blobs.");
  if (isInPlace && !flags.toBlobs)
    refuse("The source is also the destination. To take its blobs off S3, give --to-blobs none.");
  if (isInPlace && fromBlobs && toBlobs && fromBlobs !== toBlobs) {
    refuse(
      "Records do not name their bucket. To change it, copy the objects, as `aws s3 sync` does, and then change " +
        "BETARHO_BLOB_URL.",
    );
  }

  const bucket = await openBlobs(toBlobs, onClose);
  // In place, an earlier run may have moved some blobs already.
  const isOneBucket = fromBlobs === toBlobs || (isInPlace && !fromBlobs);
  const outcome = await migrate(
    { ...source, bucket: isOneBucket ? bucket : await openBlobs(fromBlobs, onClose) },
    { ...(isInPlace ? source : other), bucket },
    { replace: flags.replace ?? false, log, onProgress: reportProgress() },
  );
  const records = isUrl(to) ? "the destination as REDIS_URL" : `BETARHO_DATA_DIR=${to}, no REDIS_URL`;
  report(outcome, `${records}, and ${toBlobs ? `BETARHO_BLOB_URL=${toBlobs}` : "no BETARHO_BLOB_URL"}`, isInPlace);
}

export async function runMigration(flags: Flags): Promise<void> {
  const closers: (() => unknown)[] = [];
  try {
    await run(flags, (close) => closers.unshift(close));
  } catch (error) {
    const resume = "Nothing is lost: the same command goes on from here.";
    if (error instanceof OutageError) throw new InputError(error.code, `${error.message} ${resume}`);
    if (isStoreFull(error)) refuse(`The destination is full. Give it more room. ${resume}`);
    throw error;
  } finally {
    for (const close of closers) await close();
  }
}
