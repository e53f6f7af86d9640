import { expect, test } from "vitest";
import { z } from "zod";
import { selectRows, whereSchema, type Where } from "../../src/data/where.ts";

function column(name: string, cells: string[]) {
  const levels = [...new Set(cells)];
  return { name, levels, codes: Uint32Array.from(cells, (cell) => levels.indexOf(cell)) };
}

const columns = [
  column("id", ["007", "7", "7.0", "x", ""]),
  column("trial", ["1", "2", "10", "NA", "-3"]),
  column("flag", ["TRUE", "false", "1", "0", ""]),
];
const select = (where: Where) => [...selectRows(columns, 5, whereSchema.parse(where))].join("");

test.each<[Where, string]>([
  [{}, "11111"],
  [{ id: "007" }, "10000"],
  [{ id: 7 }, "11100"],
  [{ id: "" }, "00001"],
  [{ id: ["x", "7"] }, "01010"],
  [{ id: { not: "x" } }, "11101"],
  [{ id: { not: [7, "x"] } }, "00001"],
  [{ trial: { min: 2, max: 10 } }, "01100"],
  [{ trial: { max: 1 } }, "10001"],
  [{ flag: true }, "10100"],
  [{ flag: false }, "01010"],
  [{ id: 7, trial: { min: 2 } }, "01100"],
])("%j selects %s", (where, expected) => {
  expect(select(where)).toBe(expected);
});

test.each<[Where, string]>([
  [{ id: "X" }, 'No row has "X" in the column "id". Its values are "007"'],
  [{ id: 0 }, "No row has 0"],
  [{ id: ["x", "y"] }, 'No row has "y"'],
  [{ id: { not: ["y"] } }, 'No row has "y"'],
  [{ trial: { min: 11 } }, 'No row has {"min":11}'],
  [{ constructor: 1 }, 'There is no column "constructor". The columns are "id", "trial", "flag"'],
])("%j is refused", (where, message) => {
  expect(() => select(where)).toThrow(message);
});

test.each([
  '{"id": []}',
  '{"id": null}',
  '{"id": {"minimum": 1}}',
  '{"id": {"not": 1, "min": 1}}',
  '{"__proto__": null}',
  "null",
])("the schema refuses %s", (text) => {
  expect(whereSchema.safeParse(JSON.parse(text)).success).toBe(false);
});

test("the schema is documented as an object", () => {
  expect(z.toJSONSchema(whereSchema, { io: "input" })).toMatchObject({ type: "object" });
});
