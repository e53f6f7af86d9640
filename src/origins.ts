import { z } from "zod";

const REMEDY = "give each origin in full and with no *, such as https://experiments.example.org";

/** The origins whose pages may call the service, as a browser writes them. */
export const originsSchema = z.array(
  z
    .url({ protocol: /^https?$/, error: REMEDY })
    .refine((url) => !url.includes("*"), REMEDY)
    .transform((url) => new URL(url).origin),
);
