import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { Turns } from "../../workers/turns.ts";

const never = new AbortController().signal;

/** Each name starts with its owner. */
function ask(turns, names, signal = never) {
  const ends = new Map<string, () => void>();
  for (const name of names)
    turns.take(name[0], signal).then(
      (end) => ends.set(name, end),
      () => undefined,
    );
  return ends;
}

test("a free place goes to the owner who holds the fewest, and equals take turns", async () => {
  const ends = ask(new Turns(2), ["a1", "a2", "a3", "a4", "b1", "b2", "c1"]);
  for (const name of ["a1", "b1", "c1", "a2", "b2"]) {
    await settle();
    ends.get(name)!();
  }
  await settle();
  expect([...ends.keys()]).toEqual(["a1", "a2", "b1", "c1", "b2", "a3", "a4"]);
});

test("an owner at its most leaves a place free, and one who leaves the line takes none", async () => {
  const [turns, leaving] = [new Turns(2, 1), new AbortController()];
  const own = ask(turns, ["a1", "a2"], leaving.signal);
  const other = ask(turns, ["b1", "c1"]);
  await settle();
  expect([...own.keys(), ...other.keys()]).toEqual(["a1", "b1"]);
  leaving.abort();
  own.get("a1")!();
  await settle();
  expect([...own.keys(), ...other.keys()]).toEqual(["a1", "b1", "c1"]);
});
