import multipart from "@fastify/multipart";
import { z } from "zod";
import { isZip } from "../../formats/zip.ts";
import { InputError } from "../../notices.ts";
import { previewSchema } from "../../reading/preview.ts";
import { datasetsIn, saveDataset } from "../../store/datasets.ts";
import type { Api } from "../context.ts";
import { datasetSchema, showDataset } from "../datasets.ts";
import { checkExperimentCells } from "../experiments.ts";
import { createOnce, idempotencyHeaders } from "../idempotency.ts";
import { Problem } from "../problems.ts";
import { documented } from "../shapes.ts";
import { documentUpload } from "./document.ts";
import { FORM, mainTypes } from "./media-types.ts";
import { receiveUpload, type Upload } from "./receive.ts";

/** About how many times longer a zip or a workbook takes to read than CSV of the same size. */
export const PACKED_COST = 20;

const config = { swaggerTransform: documentUpload };
const takesFiles = { consumes: [FORM, ...mainTypes.keys()], querystring: z.unknown() };

function workOf({ files }: Upload): number {
  return files.reduce((sum, { bytes }) => sum + bytes.length * (isZip(bytes) ? PACKED_COST : 1), 0);
}

/** Needs a scope of its own, where a body stays a stream until the handler takes it. */
export async function addUploadRoutes(api: Api): Promise<void> {
  api.removeAllContentTypeParsers();
  api.addContentTypeParser("*", (_request, _stream, done) => done(null));
  // R's httr sends an empty type, which Fastify would refuse.
  api.addHook("onRequest", async ({ raw }) => {
    if (raw.headers["content-type"] === "") delete raw.headers["content-type"];
  });
  await api.register(multipart);

  api.post(
    "/datasets",
    {
      config,
      ...documented(["datasets", "createDataset", "Upload a choice log"], {
        description:
          "One row per trial, with a participant, a choice and a reward. Send one file as the body, or any number " +
          "as a form. The `charset` of a body's Content-Type acts as `encoding`. An unknown option is refused.",
        ...takesFiles,
        headers: idempotencyHeaders,
        response: { 201: datasetSchema },
      }),
    },
    async (request, reply) => {
      const { storage, runnerFor } = request.context;
      const upload = await receiveUpload(request);
      if (request.hasExperimentKey && upload.files.some(({ bytes }) => isZip(bytes))) {
        // A few megabytes can unpack to a thousand.
        const detail = "An experiment's key cannot post a zip or a workbook. Send the log as JSON or CSV.";
        throw new Problem(403, "experiment_key", detail);
      }
      const { files, options, buffer, hint, keepFiles: keepsFiles, simulated } = upload;
      const record = await createOnce(request, {
        records: datasetsIn(storage.store),
        content: {
          options: [options, files.map((file) => ({ ...file, bytes: undefined }))],
          files: files.map(({ bytes }) => bytes),
        },
        async create(id) {
          const reading = runnerFor(workOf(upload))(
            "readUpload",
            { files, options, keepsFiles },
            { transfer: [buffer] },
          );
          const dataset = await reading.catch((error: unknown) => {
            throw hint && error instanceof InputError ? new InputError(error.code, `${error.message} ${hint}`) : error;
          });
          if (request.hasExperimentKey) checkExperimentCells(dataset.description);
          return saveDataset(storage.store, dataset, {
            id,
            ...(keepsFiles && { readOptions: options }),
            ...(simulated && { isSimulated: true }),
          });
        },
      });
      return reply.code(201).header("location", `/v1/datasets/${record.id}`).send(showDataset(record));
    },
  );

  api.post(
    "/previews",
    {
      config,
      ...documented(["datasets", "previewDataset", "See the headers and first rows of files, to write a mapping"], {
        description: "It takes what an upload takes, and stores nothing.",
        ...takesFiles,
        response: { 200: previewSchema },
      }),
    },
    async (request) => {
      const upload = await receiveUpload(request);
      const { files, options, buffer } = upload;
      return request.context.runnerFor(workOf(upload))("previewUpload", { files, options }, { transfer: [buffer] });
    },
  );
}
