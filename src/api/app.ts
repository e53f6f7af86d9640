import { fastify, LogController, type FastifyBaseLogger, type FastifyReply, type FastifyRequest } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import { z } from "zod";
import { catalogueSchema, describeModels } from "../analysis/catalogue.ts";
import { addAnalysisRoutes } from "./analyses.ts";
import { addComparisonRoutes } from "./comparisons.ts";
import type { Api, ApiContext } from "./context.ts";
import { addDatasetRoutes } from "./datasets.ts";
import { addExportRoutes } from "./exports.ts";
import { addFitRoutes } from "./fits.ts";
import { parseJsonBody } from "./json-body.ts";
import { addDocumentation } from "./openapi.ts";
import { Problem, problemOf, problemResponses, redisDown, sendProblem } from "./problems.ts";
import { addResultRoutes } from "./results.ts";
import { addSimulationRoutes } from "./simulations.ts";
import { addUploadRoutes } from "./upload/route.ts";
import { addWebPage } from "./web-page.ts";

/** Room for a fixed value for each of the most participants a dataset may have. */
const LARGEST_REQUEST = 10_000_000;

function createServer({ storage, log }: ApiContext): Api {
  function handleError(error: Error, request: FastifyRequest, reply: FastifyReply): void {
    const problem = problemOf(error, request) ?? (storage.isAvailable() ? undefined : redisDown());
    if (problem) return sendProblem(reply, problem);
    request.log.error({ err: error }, "Unexpected error in a request");
    const detail = `The service could not answer. Its log has the cause, under the request ID ${request.id}.`;
    sendProblem(reply, new Problem(500, "internal_error", detail));
  }

  const api = fastify({
    loggerInstance: log as FastifyBaseLogger,
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: LARGEST_REQUEST,
    frameworkErrors: handleError,
    // Fastify's own 503 is no problem document, and all that a request needs closes after the server does.
    return503OnClosing: false,
  }).withTypeProvider<ZodTypeProvider>();

  api.setErrorHandler(handleError);
  api.setNotFoundHandler(({ method, url }, reply) => {
    const detail = `There is no route ${method} ${url.slice(0, 200)}. The page /docs lists those there are.`;
    sendProblem(reply, new Problem(404, "route_not_found", detail));
  });

  api.removeAllContentTypeParsers();
  api.addContentTypeParser("application/json", { parseAs: "buffer" }, async (_: FastifyRequest, bytes: Buffer) =>
    parseJsonBody(bytes),
  );
  // The whole ZodError is kept, as explaining a union needs its branches.
  api.setValidatorCompiler<z.ZodType>(({ schema }) => (input) => {
    const { data, error } = schema.safeParse(input);
    return error ? { error } : { value: data };
  });
  // Responses are not checked at run time: what an earlier release stored must still be served.
  api.setSerializerCompiler(() => (response) => JSON.stringify(response));

  // Polling would drown the log, so a GET that succeeds is logged only at the debug level.
  api.addHook("onResponse", async ({ log, method, url }, { statusCode, elapsedTime }) => {
    const level = method === "GET" && statusCode < 400 ? "debug" : "info";
    log[level]({ method, url, statusCode, milliseconds: Math.round(elapsedTime) }, "Request answered");
  });
  return api;
}

async function addVersionOne(api: Api, context: ApiContext): Promise<void> {
  // An option that a route does not have is refused, not ignored.
  api.addHook("onRoute", ({ schema }) => {
    if (schema) schema.querystring ??= z.strictObject({});
  });
  api.decorateRequest("context");
  api.addHook("onRequest", async (request) => {
    request.context = context;
  });
  void api.register(addUploadRoutes);
  addDatasetRoutes(api);
  api.get(
    "/models",
    {
      schema: {
        tags: ["models"],
        operationId: "listModels",
        summary: "Learners, parameters, links, priors and presets",
        response: { 200: catalogueSchema, ...problemResponses },
      },
    },
    async () => describeModels(),
  );
  addFitRoutes(api);
  addResultRoutes(api);
  addExportRoutes(api);
  addComparisonRoutes(api);
  addSimulationRoutes(api);
  addAnalysisRoutes(api);
}

export async function createApi(context: ApiContext): Promise<Api> {
  const api = createServer(context);
  await addDocumentation(api);
  await addWebPage(api);
  await api.register((scope) => addVersionOne(scope, context), { prefix: "/v1" });
  api.get(
    "/healthz",
    {
      schema: {
        tags: ["service"],
        operationId: "getHealth",
        summary: "Answers 200 while the service can take requests",
        response: { 200: z.object({ status: z.literal("ok") }), ...problemResponses },
      },
    },
    async () => {
      if (!context.storage.isAvailable()) throw redisDown();
      return { status: "ok" as const };
    },
  );
  return api;
}
