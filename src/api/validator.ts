import type { z } from "zod";

/** Room for a fixed value for each of the most participants a dataset may have. */
export const LARGEST_REQUEST = 10_000_000;

/** The whole ZodError is kept, as explaining a union needs its branches. */
export function validatorOf(schema: z.ZodType): (input: unknown) => { error: Error } | { value: unknown } {
  return (input) => {
    const { data, error } = schema.safeParse(input);
    return error ? { error } : { value: data };
  };
}
