/** A zeroed typed array that other threads receive without a copy. */
export function sharedArray<Values>(
  kind: { new (buffer: SharedArrayBuffer): Values; BYTES_PER_ELEMENT: number },
  length: number,
): Values {
  return new kind(new SharedArrayBuffer(length * kind.BYTES_PER_ELEMENT));
}
