// The stored format. A record is JSON with a `format` field. A blob is the line "betarho FORMAT ENCODING",
// then JSON, or standard CBOR with RFC 8746 typed arrays. A blob is checked against its schema when it is read.
import { Encoder } from "cbor-x";
import type { z } from "zod";

/** In format 2, a fit may have a written model, and keeps its model's text. Format 1 is read as it stands. */
const FORMAT = 2;
const READABLE = [1, FORMAT];
/** Format 3 only wraps a record whose blobs are on S3: see envelope.ts. The next change of format is 4. */
export const ENVELOPE_FORMAT = 3;
const LONGEST_HEADER = 32;

type Encoding = "json" | "cbor";

// cbor-x documents `useBuffer`, but leaves it out of its types.
const cbor = new Encoder({ useRecords: false, mapsAsObjects: true, tagUint8Array: true }) as Encoder & {
  useBuffer(buffer: Buffer): void;
};

export class FormatError extends Error {
  override readonly name = "FormatError";
}

function formatError(found?: unknown): FormatError {
  return new FormatError(
    typeof found === "number" && found > ENVELOPE_FORMAT
      ? `This was stored in format ${found}, and this release of betarho reads up to format ${ENVELOPE_FORMAT}. Upgrade betarho.`
      : "This stored item is damaged, or was not written by betarho. Restore it from a backup.",
  );
}

export function encodeRecord(record: object): string {
  return JSON.stringify({ format: FORMAT, ...record });
}

export function decodeRecord(text: string): unknown {
  let parsed: { format?: unknown };
  try {
    parsed = JSON.parse(text) as typeof parsed;
  } catch {
    throw formatError();
  }
  const { format, ...record } = parsed;
  if (!READABLE.includes(format as number)) throw formatError(format);
  return record;
}

function header(encoding: Encoding, format = FORMAT): Buffer {
  return Buffer.from(`betarho ${format} ${encoding}\n`);
}

export function encodeBlob(encoding: Encoding, value: unknown): Uint8Array {
  if (encoding === "json") return Buffer.concat([header(encoding), Buffer.from(JSON.stringify(value))]);
  const blob = Buffer.concat([header(encoding), cbor.encode(value)]);
  // cbor-x would otherwise keep its largest scratch buffer for the life of the thread.
  cbor.useBuffer(Buffer.alloc(8192));
  return blob;
}

/** A blob less its header, without a copy. */
export function payloadOf(encoding: Encoding, blob: Uint8Array): Buffer {
  const bytes = Buffer.from(blob.buffer, blob.byteOffset, blob.byteLength);
  for (const expected of READABLE.map((format) => header(encoding, format)))
    if (bytes.subarray(0, expected.length).equals(expected)) return bytes.subarray(expected.length);
  throw formatError(Number(/^betarho (\d+) /.exec(bytes.toString("latin1", 0, LONGEST_HEADER))?.[1]));
}

/** The schema only checks, so that fields keep their order, and those that it does not name. */
export function decodeBlob<Value>(encoding: Encoding, blob: Uint8Array, schema: z.ZodType<Value>): Value {
  const payload = payloadOf(encoding, blob);
  try {
    const value: unknown = encoding === "json" ? JSON.parse(payload.toString()) : cbor.decode(payload);
    const issues = schema.safeParse(value, { reportInput: true }).error?.issues ?? [];
    // JSON writes null for a number that is not finite, which is no damage.
    if (issues.every((each) => each.code === "invalid_type" && each.expected === "number" && each.input === null))
      return value as Value;
  } catch {}
  throw formatError();
}
