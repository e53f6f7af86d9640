import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { z } from "zod";
import { explainIssues } from "./explain-issues.ts";
import { InputError } from "./notices.ts";

const CHAINS_PER_FIT = 4;

const wholeNumber = (least: number, most: number): z.ZodType<number> => z.coerce.number().int().min(least).max(most);

const environmentSchema = z.object({
  HOST: z.string().default("127.0.0.1"),
  PORT: wholeNumber(0, 65_535).default(3000),
  REDIS_URL: z.url({ protocol: /^rediss?$/, error: "give a URL such as redis://127.0.0.1:6379" }).optional(),
  BETARHO_DATA_DIR: z.string().default("betarho-data"),
  BETARHO_WORKERS: wholeNumber(0, 1024).optional(),
  BETARHO_THREADS: wholeNumber(1, 1024).optional(),
  BETARHO_BACKEND: z.enum(["auto", "tfjs-node", "tfjs-wasm"]).default("auto"),
  LOG_LEVEL: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
});

export interface Settings {
  host: string;
  port: number;
  /** Without it, the queue is local and the store is `dataFolder`. */
  redisUrl?: string;
  dataFolder: string;
  /** How many jobs this process runs at once. They share its threads. */
  workers: number;
  threads: number;
  backend?: "tfjs-node" | "tfjs-wasm";
  logLevel: string;
}

/** Enough fits at once to keep every thread busy. */
export function defaultWorkers(threads: number): number {
  return Math.ceil(threads / CHAINS_PER_FIT);
}

/** An empty variable counts as unset. */
export function readSettings(environment: Record<string, string | undefined>): Settings {
  const given = Object.entries(environment).map(([name, value]) => [name, value?.trim() || undefined]);
  const { data, error } = environmentSchema.safeParse(Object.fromEntries(given));
  if (error) throw new InputError("invalid_settings", explainIssues(error));
  const threads = data.BETARHO_THREADS ?? availableParallelism();
  return {
    host: data.HOST,
    port: data.PORT,
    redisUrl: data.REDIS_URL,
    dataFolder: resolve(data.BETARHO_DATA_DIR),
    workers: data.BETARHO_WORKERS ?? defaultWorkers(threads),
    threads,
    backend: data.BETARHO_BACKEND === "auto" ? undefined : data.BETARHO_BACKEND,
    logLevel: data.LOG_LEVEL,
  };
}
