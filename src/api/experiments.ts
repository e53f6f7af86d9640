// What a running experiment may do from a participant's browser, where anyone can read its key.
import cors, { type FastifyCorsOptions } from "@fastify/cors";
import type { FastifyRequest } from "fastify";
import type { DatasetDescription } from "../data/describe.ts";
import type { Api } from "./context.ts";
import { Problem } from "./problems.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Its key is one of BETARHO_EXPERIMENT_KEYS. */
    hasExperimentKey: boolean;
  }
}

const ADVICE = "/v1/advice";
/** Neither route answers with anything that another request stored. */
const PATHS = [ADVICE, "/v1/datasets"];
export const EXPERIMENT_ROUTES = PATHS.map((path) => `POST ${path}`).join(" and ");

/** One session's log, with room for jsPsych's stimuli. */
const MOST_LOG_BYTES = 10_000_000;
/** As many as CSV of that size can hold. JSON need not spell out its empty or shared cells. */
const MOST_LOG_CELLS = 10_000_000;
/** Five times the longest history, written with indents. */
const MOST_ADVICE_BYTES = 1_000_000;
/** Chromium keeps a preflight for no longer. */
const PREFLIGHT_SECONDS = 7200;

export function isForExperiments({ method, url, headers }: FastifyRequest): boolean {
  const meant = method === "OPTIONS" ? headers["access-control-request-method"] : method;
  return meant === "POST" && PATHS.includes(url.split("?", 1)[0]);
}

export function checkExperimentLog(bytes: number): void {
  if (bytes <= MOST_LOG_BYTES) return;
  const limit = `The log is over the limit of ${MOST_LOG_BYTES / 1e6} MB for an experiment's key.`;
  throw new Problem(413, "too_large", `${limit} Leave out the columns that no fit needs, such as \`stimulus\`.`);
}

export function checkExperimentCells({ trials, columns }: DatasetDescription): void {
  if (trials * columns.length <= MOST_LOG_CELLS) return;
  const limit = `The log is over the limit of ${MOST_LOG_CELLS / 1e6} million cells for an experiment's key.`;
  throw new Problem(413, "too_large", `${limit} Leave out the rows and columns that no fit needs.`);
}

/** Any other origin or route gets no CORS headers, so a browser hides the answer from the page. */
export async function addExperimentRules(api: Api, origins: string[]): Promise<void> {
  api.addHook("onRoute", (route) => {
    if (route.url === ADVICE) route.bodyLimit = MOST_ADVICE_BYTES;
  });
  if (origins.length === 0) return;
  const allowed: FastifyCorsOptions = {
    origin: true,
    methods: ["POST"],
    allowedHeaders: ["authorization", "content-type", "idempotency-key"],
    exposedHeaders: ["location", "retry-after", "x-request-id"],
    maxAge: PREFLIGHT_SECONDS,
  };
  await api.register(cors, {
    delegator: async (request: FastifyRequest) =>
      origins.includes(request.headers.origin ?? "") && isForExperiments(request) ? allowed : { origin: false },
  });
}
