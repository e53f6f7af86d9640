/** The buffers that can move to another thread in place of a copy. Small arrays share Node's pool, and must stay. */
export function buffersOf(arrays: readonly Uint8Array[]): ArrayBuffer[] {
  return arrays.flatMap(({ buffer, byteLength }) =>
    buffer instanceof ArrayBuffer && byteLength === buffer.byteLength && byteLength > Buffer.poolSize ? [buffer] : [],
  );
}
