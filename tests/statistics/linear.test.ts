import { expect, test } from "vitest";
import { leastSquares, oneSampleT, oneWayAnova, pearson, tukey } from "../../src/statistics/linear.ts";
import { expectFigures, fromR } from "./fixtures.ts";

const r = fromR("tests");
const floats = (values) => Float64Array.from(values);

test("ANOVA and Tukey's test match R on unequal groups", () => {
  const { f, p } = oneWayAnova(r.groups.map(floats));
  expectFigures([f, p], r.anova);
  const pairs = tukey(r.groups.map(floats));
  expectFigures(
    pairs.flatMap((each) => [each.difference, each.low, each.high, each.p]),
    r.tukey.flat(),
    1e-4,
  );
});

test("least squares matches R, and leaves out the column that R does", () => {
  const { y, x, z, coefficients, rSquared } = r.regression;
  const fit = leastSquares(
    floats(y),
    [x.map(() => 1), x, z, x.map((each, at) => each + z[at]), z.map((each) => each ** 2)].map(floats),
  );
  expect(fit.coefficients.splice(3, 1)).toMatchObject([{ estimate: NaN, p: NaN }]);
  expectFigures([...fit.coefficients.flatMap(Object.values), fit.rSquared], [...coefficients.flat(), rSquared]);
});

test.each(r.t)("the t test matches R: %#", ({ input, output }) => {
  const { t, p, low, high } = oneSampleT(floats(input[0]));
  expectFigures([t, p, low, high], output);
});

test.each(r.pearson)("Pearson's test matches R: %#", ({ input, output }) => {
  const result = pearson(floats(input[0]), floats(input[1]));
  expectFigures([result.r, result.t, result.p], output);
});

test("a constant has no test", () => {
  expect(oneSampleT(floats([2, 2, 2]))).toMatchObject({ mean: 2, sd: 0, p: NaN });
  expect(pearson(floats([1, 1, 1]), floats([1, 2, 3]))).toMatchObject({ r: NaN, p: NaN });
});
