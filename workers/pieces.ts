// Node joins a large message in one step, which holds the event loop for about 3 ms a megabyte. So a sandbox sends pieces.
import { deserialize, serialize } from "node:v8";

export interface Piece {
  bytes: Uint8Array;
  /** The length of the whole message. */
  total: number;
}

const PIECE_BYTES = 256 * 1024;

export function* piecesOf(message: unknown): Generator<Piece> {
  const whole = serialize(message);
  for (let at = 0; at < whole.length; at += PIECE_BYTES)
    yield { bytes: whole.subarray(at, at + PIECE_BYTES), total: whole.length };
}

/** Gives the function that takes the pieces, in order. */
export function joinPieces<Message>(receive: (message: Message) => void): (piece: Piece) => void {
  let whole: Uint8Array | undefined;
  let filled = 0;
  return ({ bytes, total }) => {
    const message = (whole ??= Buffer.allocUnsafeSlow(total));
    message.set(bytes, filled);
    filled += bytes.length;
    if (filled < total) return;
    [whole, filled] = [undefined, 0];
    receive(deserialize(message) as Message);
  };
}
