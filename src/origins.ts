import { z } from "zod";

/** The origins whose pages may call the service. */
export const originsSchema = z.array(z.url({ protocol: /^https?$/ }).transform((url) => new URL(url).origin));
