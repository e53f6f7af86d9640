import { expect, test } from "vitest";
import { binomialTest, fisherExact, relativeRisk, signedRank } from "../../src/statistics/counts.ts";
import { expectFigures, fromR } from "./fixtures.ts";

const r = fromR("tests");

test.each(r.signedRank)("Wilcoxon's test matches R, with ties and zeros too: %#", ({ input, output }) => {
  const { v, p } = signedRank(input[0]);
  expectFigures([v, p], output);
});

test.each(r.binomial)("the binomial test matches R on $input", ({ input: [[count], [of], [chance]], output }) => {
  expectFigures(Object.values(binomialTest(count, of, chance)), output);
});

test.each(r.fisher)("Fisher's test matches R on $input", ({ input: [[a], [b], [c], [d]], output }) => {
  expectFigures([fisherExact({ count: a, of: a + b }, { count: c, of: c + d })], output);
});

test("Haldane's correction gives a ratio where a cell is 0", () => {
  expect(relativeRisk({ count: 10, of: 10 }, { count: 0, of: 20 })).toMatchObject({
    ratio: NaN,
    haldane: expect.closeTo(10.5 / 11 / (0.5 / 21), 10),
  });
});
