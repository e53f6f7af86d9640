// Every error leaves the API as an RFC 9457 problem document.
import { STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { SandboxEnded } from "../../workers/sandbox.ts";
import { explainIssues } from "../explain-issues.ts";
import { InputError } from "../notices.ts";
import { BlobError } from "../store/blob-store.ts";
import { FormatError } from "../store/format.ts";
import { isStoreFull, OutageError, STORE_FULL } from "../store/store.ts";

const MEDIA_TYPE = "application/problem+json";

const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string().describe("The cause and the remedy."),
  code: z.string().describe("Stable: safe to match on."),
  line: z.int().optional().describe("For a mistake in a model's text: its line, from 1."),
  column: z.int().optional().describe("Its column, from 1."),
});

/** For a route's `response`. */
export const problemResponses = {
  default: { description: "An RFC 9457 problem.", content: { [MEDIA_TYPE]: { schema: problemSchema } } },
};

export class Problem extends Error {
  readonly status: number;
  readonly code: string;
  readonly place: Pick<InputError, "line" | "column">;

  constructor(status: number, code: string, detail: string, { line, column }: Problem["place"] = {}) {
    super(detail);
    this.status = status;
    this.code = code;
    this.place = { line, column };
  }
}

/** The plural, under which a kind of item is served. */
export function pathOf(noun: string): string {
  return noun === "power" ? noun : `${noun.replace(/y$/, "ie").replace(/is$/, "e")}s`;
}

export function notFound(noun: string, id: string, status = 404): Problem {
  const detail = `There is no ${noun} ${JSON.stringify(id.slice(0, 60))}. GET /v1/${pathOf(noun)} lists those there are.`;
  return new Problem(status, `${noun}_not_found`, detail);
}

export function unsupportedType({ routeOptions, headers }: FastifyRequest): Problem {
  const accepted = (routeOptions.schema?.consumes ?? ["application/json"]).join(" or ");
  const given = headers["content-type"]?.slice(0, 80);
  const cause = given ? `This route does not take ${JSON.stringify(given)}` : "The body has no Content-Type";
  return new Problem(415, "unsupported_media_type", `${cause}. Set the Content-Type header to ${accepted}.`);
}

function fastifyProblem(error: FastifyError, request: FastifyRequest): Problem | undefined {
  const { bodyLimit } = request.routeOptions;
  if (error.code === "FST_ERR_CTP_INVALID_MEDIA_TYPE") return unsupportedType(request);
  if (error.code === "FST_ERR_CTP_BODY_TOO_LARGE") {
    const detail = `The body is over this route's limit of ${bodyLimit / 1e6} MB. Send less in one request.`;
    return new Problem(413, "too_large", detail);
  }
  const { statusCode = 500 } = error;
  return statusCode < 500 ? new Problem(statusCode, "invalid_request", `${error.message}.`) : undefined;
}

const inputStatuses: Record<string, number> = { invalid_request: 400, too_large: 413 };

/** Gives `undefined` for an error that nobody foresaw. */
export function problemOf(error: Error, request: FastifyRequest): Problem | undefined {
  if (error instanceof Problem) return error;
  if (error instanceof z.ZodError) return new Problem(400, "invalid_request", explainIssues(error));
  if (error instanceof InputError)
    return new Problem(inputStatuses[error.code] ?? 422, error.code, error.message, error);
  if (error instanceof BlobError) return new Problem(500, error.code, error.message);
  if (error instanceof FormatError) return new Problem(500, "unknown_format", error.message);
  if (error instanceof OutageError) return new Problem(503, error.code, error.message);
  if (error instanceof SandboxEnded)
    return new Problem(
      500,
      "worker_crashed",
      `This was tried again in a process of its own. ${error.message}. See the service's log.`,
    );
  if (isStoreFull(error)) return new Problem(507, STORE_FULL.code, STORE_FULL.message);
  return fastifyProblem(error as FastifyError, request);
}

export function problemDocument({ status, code, message, place }: Problem): string {
  return JSON.stringify({ type: "about:blank", title: STATUS_CODES[status], status, detail: message, code, ...place });
}

export function sendProblem(reply: FastifyReply, problem: Problem): void {
  const { status } = problem;
  if (status === 401) void reply.header("www-authenticate", "Bearer");
  if (status === 429 || status === 503) void reply.header("retry-after", 1);
  void reply.code(status).type(MEDIA_TYPE).send(problemDocument(problem));
}

/** For what fails in Node's HTTP server, where there is no reply to send with. */
export function refuseConnection({ code }: { code: string }, socket: Socket, requestSeconds: number): void {
  const slow = `The request did not arrive within the limit of ${requestSeconds} s. Send less at once, or compress it.`;
  const known: Record<string, Problem> = {
    ERR_HTTP_REQUEST_TIMEOUT: new Problem(408, "request_timeout", slow),
    HPE_HEADER_OVERFLOW: new Problem(
      431,
      "too_large",
      "The URL and headers are too long. Send long options in a form.",
    ),
  };
  const problem = known[code] ?? new Problem(400, "invalid_request", "This is not a valid HTTP request.");
  const body = problemDocument(problem);
  const head = [
    `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}`,
    `Content-Type: ${MEDIA_TYPE}`,
    `Content-Length: ${Buffer.byteLength(body)}`,
  ];
  if (socket.writable) socket.write(`${head.join("\r\n")}\r\n\r\n${body}`);
  socket.destroy();
}
