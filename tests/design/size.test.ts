import { expect, test } from "vitest";
import { parseFormula } from "../../src/design/formula/parse.ts";
import { linearModel } from "../../src/design/population/linear-model.ts";

test("a design of gigabytes is refused before its predictors are read", () => {
  const rows = new Uint32Array(2_000_000).map((_, row) => row);
  const columns = [{ name: "x", levels: ["0.5", "1"], codes: rows.map((row) => row % 2) }];
  const formula = parseFormula(`~ ${Array.from({ length: 150 }, (_, at) => `I(x^${at + 1})`).join(" + ")}`);
  expect(() => linearModel(formula, { columns, rows, placeOf: String })).toThrow("times 150 terms, pass the limit");
});
