import { expect, test } from "vitest";
import { joinPieces, piecesOf } from "../../workers/pieces.ts";

test("messages of any size arrive whole, in order, and none in a large piece", () => {
  const draws = Float64Array.from({ length: 100_001 }, (_, at) => Math.sin(at));
  const messages = [{ id: 1 }, { id: 2, output: { name: "é", draws } }, { id: 3, output: new Uint8Array(0) }];
  const pieces = messages.flatMap((message) => [...piecesOf(message)]);
  expect(pieces).toHaveLength(6);
  const received: unknown[] = [];
  pieces.forEach(joinPieces((message) => received.push(message)));
  expect(received).toEqual(messages);
});
