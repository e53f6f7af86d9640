import { z } from "zod";

/** A user name, a port or a query would be ignored in silence, and the first may be a secret. */
const BLOB_URL = /^s3:\/\/([\w.-]+)((?:\/(?!\.+(?:\/|$))[\w.=@+-]+)*)\/?$/;

export const blobUrlSchema = z.string().regex(BLOB_URL, {
  error:
    "give a URL such as s3://bucket/prefix, of letters, digits and ._-=@+ alone. " +
    "The server goes in AWS_ENDPOINT_URL, and credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
});

/** The prefix is empty, or ends with a slash. */
export function parseBlobUrl(url: string): { bucket: string; prefix: string } {
  const [, bucket, path] = BLOB_URL.exec(blobUrlSchema.parse(url))!;
  return { bucket, prefix: `${path}/`.slice(1) };
}
