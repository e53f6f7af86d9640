import { z } from "zod";

export const blobUrlSchema = z.url({ protocol: /^s3$/, error: "give a URL such as s3://bucket/prefix" });
