// A record whose blobs are on S3 is stored inside an envelope that names them, so one swap changes both. The envelope
// has a format of its own: an earlier release then asks to be upgraded, and neither misses the blobs nor orphans them.
import { z } from "zod";
import { ENVELOPE_FORMAT } from "./format.ts";

const objectSchema = z.object({ key: z.string(), size: z.int().nonnegative(), sha256: z.string() });
const envelopeSchema = z.object({ objects: z.record(z.string(), objectSchema), record: z.string() });

export type StoredObject = z.output<typeof objectSchema>;
/** `objects` are by the blob's name. */
export type Envelope = z.output<typeof envelopeSchema>;

const OPENING = `{"format":${ENVELOPE_FORMAT},"objects":`;

/** A record with no blob on S3 is stored as it is. */
export function wrap({ objects, record }: Envelope): string {
  return Object.keys(objects).length === 0 ? record : JSON.stringify({ format: ENVELOPE_FORMAT, objects, record });
}

export function unwrap(text: string): Envelope {
  try {
    if (text.startsWith(OPENING)) return envelopeSchema.parse(JSON.parse(text));
  } catch {} // Whoever decodes the record reports the damage.
  return { objects: {}, record: text };
}
