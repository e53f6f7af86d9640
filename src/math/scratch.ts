/**
 * A reusable work array: allocating one costs about as much as a pass over it.
 * Each call returns a view of the same memory, with stale contents, so never hand it to a caller.
 */
export function scratch<Values extends { length: number; subarray(start: number, end: number): Values }>(
  allocate: (length: number) => Values,
): (length: number) => Values {
  let values = allocate(0);
  return (length) => {
    if (values.length < length) values = allocate(length);
    return values.subarray(0, length);
  };
}

export function floatScratch(): (length: number) => Float64Array {
  return scratch<Float64Array>((length) => new Float64Array(length));
}

export function indexScratch(): (length: number) => Int32Array {
  return scratch<Int32Array>((length) => new Int32Array(length));
}
