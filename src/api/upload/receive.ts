// Turns a request into files and read options. Nothing here looks inside a file.
import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { MIMEType } from "node:util";
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { checkLimit, limits } from "../../data/limits.ts";
import { InputError, quoteSome } from "../../notices.ts";
import { readOptionsFrom, type NamedOption } from "../../reading/named-options.ts";
import type { InputFile } from "../../reading/read-dataset.ts";
import { readOptionsSchema, type ReadOptions } from "../../reading/read-options.ts";
import { validate } from "../../validate.ts";
import { checkExperimentLog } from "../experiments.ts";
import { parseJson } from "../json-body.ts";
import { Problem, unsupportedType } from "../problems.ts";
import { CURL_DEFAULT, FORM, formatOfType } from "./media-types.ts";

export interface Upload {
  files: InputFile[];
  options: ReadOptions;
  /** Holds the bytes of every file. */
  buffer: ArrayBuffer;
  keepFiles?: boolean;
  simulated?: boolean;
  /** To add to a refusal. */
  hint?: string;
}

const flag = z.stringbool({ truthy: ["true"], falsy: ["false"] }).optional();

export const uploadFlagsSchema = z.object({
  keepFiles: flag.describe("Stores the files too, with any rows that were not read, so that they can be read again."),
  simulated: flag.describe("Has reports say that these data are simulated."),
});

const MOST_OPTION_BYTES = 2_000_000;
const MOST_OPTION_FIELDS = 100;
const LINGER_MS = 5000;
const ONE_LINE_HINT = "The body has no line breaks. With curl, send a file by --data-binary, as -d removes them.";

const invalid = (detail: string): Problem => new Problem(400, "invalid_request", detail);

/** One buffer for a whole request: chunks are copied once, as they come, and memory is used only where written. */
class Receiver {
  readonly bytes: Buffer<ArrayBuffer>;
  readonly #isFromExperiment: boolean;
  #used = 0;

  constructor({ headers, hasExperimentKey }: FastifyRequest) {
    this.#isFromExperiment = hasExperimentKey;
    this.#check(Number(headers["content-length"] ?? 0));
    this.bytes = Buffer.allocUnsafeSlow(Number(headers["content-length"] ?? limits.bytes));
  }

  #check(size: number): void {
    if (this.#isFromExperiment) checkExperimentLog(size);
    checkLimit("bytes", size, "The upload");
  }

  async take(stream: Readable): Promise<Buffer> {
    const start = this.#used;
    // Destroying the stream would cut the connection before the refusal is sent.
    for await (const chunk of stream.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      this.#check(this.#used + chunk.length);
      this.#used += chunk.copy(this.bytes, this.#used);
    }
    return this.bytes.subarray(start, this.#used);
  }
}

function optionsOf(fields: readonly NamedOption[]): ReadOptions {
  const json = fields.filter(([name]) => name === "options");
  if (json.length > 1) throw invalid("`options` is given twice. Put all of them in one JSON object.");
  const named = fields.filter(([name]) => name !== "options");
  return readOptionsFrom(json.length > 0 ? parseJson(json[0][1], "`options`") : {}, named);
}

async function receiveForm(request: FastifyRequest, query: readonly NamedOption[]): Promise<Upload> {
  const receiver = new Receiver(request);
  const files: InputFile[] = [];
  const fields = [...query];
  // Every part is taken as a file, so that none is cut short or parsed on the way.
  const parts = request.files({
    isPartAFile: () => true,
    preservePath: true,
    limits: { parts: Infinity, fileSize: Infinity },
  });
  let [count, optionBytes] = [0, 0];
  for await (const { fieldname = "", filename, file } of parts) {
    checkLimit("files", ++count - MOST_OPTION_FIELDS, "The upload");
    const bytes = await receiver.take(file);
    if (!filename && bytes.length === 0) continue; // A form's input that was left blank.
    if (filename && fieldname !== "options") {
      // Browsers and curl write a quote as %22 (HTML, "multipart/form-data encoding algorithm").
      const name = filename.replaceAll("%22", '"');
      files.push({ name, bytes, role: fieldname === "participants" ? "participants" : "trials" });
      checkLimit("files", files.length, "The upload");
    } else if (fieldname !== "options" && !Object.hasOwn(readOptionsSchema.shape, fieldname.split(".")[0])) {
      const remedy = "Check its spelling, or give it a file name (with curl, put @ before the path).";
      throw invalid(`The form's field ${quoteSome([fieldname])} is neither an option nor a file. ${remedy}`);
    } else if ((optionBytes += bytes.length) > MOST_OPTION_BYTES || fields.length >= MOST_OPTION_FIELDS) {
      const limit = `${MOST_OPTION_FIELDS} fields, or ${MOST_OPTION_BYTES / 1e6} MB in all`;
      throw new Problem(413, "too_large", `The options are over the limit of ${limit}. Send fewer.`);
    } else {
      fields.push([fieldname, new TextDecoder().decode(bytes)]);
    }
  }
  if (files.length === 0) throw invalid("The form has no file. Add the log, as with curl -F file=@log.csv.");
  return { files, options: optionsOf(fields), buffer: receiver.bytes.buffer };
}

async function receiveBody(request: FastifyRequest, query: readonly NamedOption[], type?: MIMEType): Promise<Upload> {
  if (type && !formatOfType.has(type.essence)) throw unsupportedType(request);
  const format = type && formatOfType.get(type.essence);
  const filename = query.find(([name]) => name === "filename")?.[1];
  const options = optionsOf(query.filter(([name]) => name !== "filename"));
  if (!filename && typeof options.columns?.participant === "object") {
    throw invalid("The participant is to come from the file's name, but a body has none. Add ?filename=NAME.");
  }
  const charset = type?.params.get("charset");
  // `file --mime` says "binary" of anything that is not text.
  if (charset && charset !== "binary") options.encoding ??= charset;

  const receiver = new Receiver(request);
  const bytes = await receiver.take(request.raw);
  if (!type && bytes.length === 0) throw invalid("There is no body. Send the log as the body, or as a form's files.");
  return {
    files: [{ name: filename || "upload", bytes, format }],
    options,
    buffer: receiver.bytes.buffer,
    hint: type?.essence === CURL_DEFAULT && !bytes.subarray(0, 1e6).includes("\n") ? ONE_LINE_HINT : undefined,
  };
}

/** Many clients look for no answer until they have sent everything, so the rest is read and dropped for a while. */
function dropRest(request: IncomingMessage): void {
  request.unpipe().resume();
  if (!request.complete) setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
}

export async function receiveUpload(request: FastifyRequest): Promise<Upload> {
  const { "content-type": header, "content-encoding": compression = "identity" } = request.headers;
  const { keepFiles, simulated, ...named } = request.query as Record<string, string | string[]>;
  const query = Object.entries(named).flatMap(([name, texts]) =>
    [texts].flat().map((text): NamedOption => [name, text]),
  );
  try {
    if (compression !== "identity") {
      throw new Problem(415, "unsupported_media_type", "Content-Encoding is not supported. Send a zip file instead.");
    }
    const type = header === undefined ? undefined : new MIMEType(header);
    const flags = validate(uploadFlagsSchema, { keepFiles, simulated });
    return {
      ...flags,
      ...(await (type?.essence === FORM ? receiveForm(request, query) : receiveBody(request, query, type))),
    };
  } catch (error) {
    dropRest(request.raw);
    if (error instanceof Problem || error instanceof InputError) throw error;
    const remedy = "Send it again, and let the client write a form's Content-Type and boundaries.";
    throw invalid(`The upload is malformed or was cut short (${(error as Error).message}). ${remedy}`);
  }
}
