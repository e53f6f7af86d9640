import type {
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Logger } from "pino";
import type { Registry } from "prom-client";
import type { PlaceFinder } from "../queue/fair-order.ts";
import type { Housekeeper } from "../queue/housekeeper.ts";
import type { Storage } from "../queue/storage.ts";
import type { Settings } from "../settings.ts";
import type { Runners, Threads } from "./threads.ts";

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyInstance["log"],
  ZodTypeProvider
>;

/** What all requests share. */
export interface ServiceContext {
  storage: Storage;
  threads: Threads;
  placeOf: PlaceFinder;
  housekeeper: Housekeeper;
  settings: Settings;
  metrics: Registry;
  /** Aborts when the service begins to shut down. */
  closing: AbortSignal;
  log: Logger;
}

/** One caller's. */
export type ApiContext = ServiceContext & Runners;

declare module "fastify" {
  interface FastifyRequest {
    /** Under /v1. Its store holds only what the caller may see. */
    context: ApiContext;
    /** The name of the key that came with it. Unset if there are keys and it has none of them. */
    caller?: string;
  }
}
