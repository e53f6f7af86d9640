import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { z } from "zod";
import { explainIssues } from "./explain-issues.ts";
import { InputError } from "./notices.ts";
import { originsSchema } from "./origins.ts";
import { redisUrlSchema } from "./queue/redis-url.ts";
import { blobUrlSchema } from "./store/blob-url.ts";
import { ownerNamed } from "./store/ids.ts";

const CHAINS_PER_FIT = 4;

const wholeNumber = (least: number, most: number): z.ZodType<number> => z.coerce.number().int().min(least).max(most);

export interface ApiKey {
  name: string;
  key: string;
}

const list = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));

const distinct = (values: string[]): number => new Set(values).size;

// No message may quote a key.
const keysSchema = list
  .refine((entries) => entries.length > 0 && entries.every((entry) => /^[\w.@-]+:[\w.~+/=-]{16,}$/.test(entry)), {
    error:
      "give NAME:KEY pairs, separated by commas. A key has 16 or more letters, digits or characters of ._~+/=- " +
      "(`openssl rand -hex 24` makes one)",
    abort: true,
  })
  .transform((entries) => entries.map((entry): ApiKey => ({ name: entry.split(":")[0], key: entry.split(":")[1] })))
  .refine((keys) => distinct(keys.map(({ key }) => key)) === keys.length, "give each key once")
  .refine(
    (keys) => distinct(keys.map(({ name }) => name)) === distinct(keys.map(({ name }) => ownerNamed(name))),
    "two names happen to have the same hash, so change the newer one",
  );

const environmentSchema = z.object({
  HOST: z.string().default("127.0.0.1"),
  PORT: wholeNumber(0, 65_535).default(3000),
  REDIS_URL: redisUrlSchema.optional(),
  BETARHO_BLOB_URL: blobUrlSchema.optional(),
  BETARHO_DATA_DIR: z.string().default("betarho-data"),
  BETARHO_WORKERS: wholeNumber(0, 1024).optional(),
  BETARHO_THREADS: wholeNumber(1, 1024).optional(),
  BETARHO_BACKEND: z.enum(["auto", "tfjs-node", "tfjs-wasm"]).default("auto"),
  BETARHO_API_KEYS: keysSchema.default([]),
  BETARHO_EXPERIMENT_KEYS: keysSchema.default([]),
  BETARHO_CORS_ORIGINS: list.pipe(originsSchema).default([]),
  BETARHO_ALLOW_NO_KEYS: z.stringbool().default(false),
  BETARHO_ALLOWED_HOSTS: list.default([]),
  BETARHO_RATE_LIMIT: wholeNumber(1, 1_000_000).default(1000),
  BETARHO_QUEUE_LIMIT: wholeNumber(1, 1_000_000).default(1000),
  // A timer takes at most 2^31 ms.
  BETARHO_JOB_SECONDS: wholeNumber(1, 2_000_000).default(21_600),
  BETARHO_REQUEST_SECONDS: wholeNumber(1, 2_000_000).default(300),
  BETARHO_RETENTION_DAYS: z.coerce.number().positive().optional(),
  BETARHO_METRICS_PORT: wholeNumber(0, 65_535).optional(),
  LOG_LEVEL: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
});

const settingsSchema = environmentSchema.transform(
  ({ BETARHO_THREADS: threads = availableParallelism(), ...data }) => ({
    host: data.HOST,
    port: data.PORT,
    /** Without it, the queue is local and the store is `dataFolder`. */
    redisUrl: data.REDIS_URL,
    blobUrl: data.BETARHO_BLOB_URL,
    dataFolder: resolve(data.BETARHO_DATA_DIR),
    /** How many jobs of each lane this process runs at once. They share that lane's threads. */
    workers: data.BETARHO_WORKERS ?? defaultWorkers(threads),
    threads,
    backend: data.BETARHO_BACKEND === "auto" ? undefined : data.BETARHO_BACKEND,
    keys: data.BETARHO_API_KEYS,
    /** For participants' browsers: they may only ask for advice and post logs. */
    experimentKeys: data.BETARHO_EXPERIMENT_KEYS,
    corsOrigins: data.BETARHO_CORS_ORIGINS,
    allowNoKeys: data.BETARHO_ALLOW_NO_KEYS,
    allowedHosts: data.BETARHO_ALLOWED_HOSTS.map((host) => host.toLowerCase()),
    requestsPerSecond: data.BETARHO_RATE_LIMIT,
    queueLimit: data.BETARHO_QUEUE_LIMIT,
    jobSeconds: data.BETARHO_JOB_SECONDS,
    requestSeconds: data.BETARHO_REQUEST_SECONDS,
    retentionDays: data.BETARHO_RETENTION_DAYS,
    metricsPort: data.BETARHO_METRICS_PORT,
    logLevel: data.LOG_LEVEL,
  }),
);

export type Settings = z.output<typeof settingsSchema>;

/** Enough fits at once to keep every thread busy. */
export function defaultWorkers(threads: number): number {
  return Math.ceil(threads / CHAINS_PER_FIT);
}

/** An empty variable counts as unset. */
export function readSettings(environment: Record<string, string | undefined>): Settings {
  const given = Object.entries(environment).map(([name, value]) => [name, value?.trim() || undefined]);
  // A misspelt BETARHO_API_KEYS would leave the service open.
  if (environment.BETARHO_API_KEY && !environment.BETARHO_API_KEYS) {
    throw new InputError("invalid_settings", "BETARHO_API_KEY is no setting. Set BETARHO_API_KEYS to NAME:KEY pairs.");
  }
  const { data, error } = settingsSchema.safeParse(Object.fromEntries(given));
  if (error) throw new InputError("invalid_settings", explainIssues(error));
  return data;
}
