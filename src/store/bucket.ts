// The objects under one prefix of an S3 bucket. It uses only GET, PUT and DELETE, which every compatible store has.
import { createHash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import {
  DeleteObjectCommand,
  GetObjectCommand,
  PutObjectCommand,
  S3Client,
  type S3ClientConfig,
} from "@aws-sdk/client-s3";
import { InputError } from "../notices.ts";
import { parseBlobUrl } from "./blob-url.ts";
import type { StoredObject } from "./envelope.ts";
import { OutageError } from "./store.ts";

export interface Bucket {
  put(key: string, bytes: Uint8Array): Promise<StoredObject>;
  get(object: StoredObject): Promise<Uint8Array | "missing" | "damaged">;
  has(key: string): Promise<boolean>;
  /** Succeeds also if there is no such object. */
  delete(key: string): Promise<void>;
  check(): Promise<void>;
  /** Whether the latest request failed. */
  isAway(): boolean;
  close(): void;
}

/** How long a connection may be silent. The SDK tries three times, unless AWS_MAX_ATTEMPTS says otherwise. */
const SILENCE_MS = 5000;
/** A store may take a while to commit a large object, after its last byte. */
const LARGE_SILENCE_MS = 30_000;
/** Takes a few milliseconds to hash. */
const PIECE_BYTES = 2 ** 20;
const CHECK_KEY = "write-check";
const CREDENTIALS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";

type Failure = Error & { code?: string; $metadata?: { httpStatusCode?: number } };

/** The server's own message is left out, as it may quote the access key. */
function outageOf({ name, code, $metadata }: Failure): OutageError {
  const status = $metadata?.httpStatusCode ?? 0;
  const refused = (why: string): OutageError => new OutageError({ code: "blob_store_refused", message: why });
  if (name === "CredentialsProviderError")
    return refused(`The service has no credentials for its blob store. Set ${CREDENTIALS}.`);
  if (name === "NoSuchBucket")
    return refused("The blob store has no such bucket. Create it, or correct BETARHO_BLOB_URL and AWS_ENDPOINT_URL.");
  if (status >= 300 && status < 500 && status !== 408 && status !== 429 && name !== "RequestTimeout") {
    return refused(
      `The blob store refuses the service (${status} ${name}). Check ${CREDENTIALS}, AWS_REGION and ` +
        "AWS_ENDPOINT_URL, and allow s3:GetObject, s3:PutObject, s3:DeleteObject and s3:ListBucket.",
    );
  }
  const message = `The service cannot reach its blob store (${code ?? name}). Try again when it is back.`;
  return new OutageError({ code: "blob_store_unreachable", message });
}

async function sha256Of(bytes: Uint8Array): Promise<string> {
  const hash = createHash("sha256");
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    if (start > 0) await nextTurn();
    hash.update(bytes.subarray(start, start + PIECE_BYTES));
  }
  return hash.digest("hex");
}

/** What the SDK's usual settings leave out. */
async function compatibleSettings(): Promise<S3ClientConfig> {
  const { config } = new S3Client();
  return {
    // The SDK insists on a region, which most other stores ignore. AWS redirects to the bucket's own.
    region: await config.region().catch(() => "us-east-1"),
    followRegionRedirects: true,
    // No variable sets this, and a server of one's own seldom has a host name for each bucket.
    forcePathStyle: (await config.serviceConfiguredEndpoint?.()) !== undefined,
    // Several stores refuse the CRC headers that the SDK sends by default. SHA-256 does their job here.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    // With it, each large object gets a new connection.
    expectContinueHeader: false,
  };
}

function clientOf(settings: S3ClientConfig, socketTimeout: number): S3Client {
  // The SDK counts a wait for a free socket toward `connectionTimeout`, so a burst would pass for an outage.
  const agent = { maxSockets: Infinity };
  const requestHandler = { connectionTimeout: SILENCE_MS, socketTimeout, httpAgent: agent, httpsAgent: agent };
  return new S3Client({ ...settings, requestHandler });
}

async function connect(url: string): Promise<Bucket> {
  const { bucket, prefix } = parseBlobUrl(url);
  const settings = await compatibleSettings();
  const [client, patientClient] = [clientOf(settings, SILENCE_MS), clientOf(settings, LARGE_SILENCE_MS)];
  const placeOf = (key: string): { Bucket: string; Key: string } => ({ Bucket: bucket, Key: prefix + key });

  let isAway = false;
  async function watch<Value>(request: Promise<Value>): Promise<Value> {
    try {
      const value = await request;
      isAway = false;
      return value;
    } catch (error) {
      isAway = true;
      throw outageOf(error as Failure);
    }
  }

  /** Gives false if there is no such object. A HEAD would not tell that from a missing bucket. */
  async function download(key: string, take?: (piece: Uint8Array) => void): Promise<boolean> {
    try {
      const { Body } = await client.send(new GetObjectCommand(placeOf(key)));
      for await (const piece of Body as AsyncIterable<Uint8Array>) take?.(piece);
      return true;
    } catch (error) {
      if ((error as Failure).name === "NoSuchKey") return false;
      throw error;
    }
  }

  return {
    async put(key, bytes) {
      const sha256 = await sha256Of(bytes);
      const command = new PutObjectCommand({ ...placeOf(key), Body: bytes });
      // The server checks the body against this header. Without it, the signer hashes the whole body in one go.
      command.middlewareStack.add(
        (next) => (call) => {
          (call.request as { headers: Record<string, string> }).headers["x-amz-content-sha256"] = sha256;
          return next(call);
        },
        { step: "build" },
      );
      await watch((bytes.length > PIECE_BYTES ? patientClient : client).send(command));
      return { key, size: bytes.length, sha256 };
    },

    async get({ key, size, sha256 }) {
      const [bytes, hash] = [Buffer.alloc(size), createHash("sha256")];
      let filled = 0;
      const take = (piece: Uint8Array): void => {
        if (filled + piece.length <= size) bytes.set(piece, filled);
        filled += piece.length;
        hash.update(piece);
      };
      if (!(await watch(download(key, take)))) return "missing";
      return filled === size && hash.digest("hex") === sha256 ? bytes : "damaged";
    },

    has: (key) => watch(download(key)),
    async check() {
      await watch(download(CHECK_KEY));
    },
    async delete(key) {
      // Google's store answers so where AWS succeeds.
      const unlessGone = (error: Failure): void => {
        if (error.name !== "NoSuchKey") throw error;
      };
      await watch(client.send(new DeleteObjectCommand(placeOf(key))).catch(unlessGone));
    },
    isAway: () => isAway,
    close: () => [client, patientClient].forEach((each) => each.destroy()),
  };
}

/** Tries each kind of request first. */
export async function openBucket(url: string): Promise<Bucket> {
  const bucket = await connect(url);
  try {
    // Before any write, since some stores make a bucket that a PUT names, which would hide a misspelling.
    await bucket.check();
    await bucket.put(CHECK_KEY, new Uint8Array());
    await bucket.delete(CHECK_KEY);
    return bucket;
  } catch (error) {
    bucket.close();
    if (!(error instanceof OutageError)) throw error;
    const message = error.message.replace(/Try again.*/, "Start it, or correct AWS_ENDPOINT_URL.");
    throw new InputError(error.code, `Cannot use ${url}. ${message}`);
  }
}
