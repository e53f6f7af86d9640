import { describe, expect, test } from "vitest";
import { approximate } from "../../src/analysis/hierarchy/approximation.ts";
import { placeUnit } from "../../src/analysis/hierarchy/design.ts";
import { GeneralHierarchy } from "../../src/analysis/hierarchy/general-hierarchy.ts";
import { ScalarHierarchy } from "../../src/analysis/hierarchy/scalar-hierarchy.ts";
import { prior } from "../../models/parameter.ts";
import { Random } from "../../src/math/random.ts";

/** Poisson counts (strong, weak, and flat on one side), of which neighbours pull on each other within a unit. */
function poisson(parameters) {
  const counts = [200, 3, 0, 40, 7];
  return {
    total(linked, gradient) {
      let total = 0;
      linked.forEach((x, i) => {
        gradient[i] = counts[i % 5] - Math.exp(x);
        total += counts[i % 5] * x - Math.exp(x);
        if (i % parameters === 0) return;
        const gap = x - linked[i - 1];
        total -= gap * gap;
        gradient[i] -= 2 * gap;
        gradient[i - 1] += 2 * gap;
      });
      return total;
    },
  };
}

function plainDesign(participants, own) {
  const ones = new Float64Array(participants * own.length).fill(1);
  return {
    parameters: own.length,
    unitStart: Uint32Array.from({ length: participants + 1 }, (_, participant) => participant),
    coefficients: own.map(({ mean }, parameter) => ({ parameter, ...mean })),
    coefficientWeights: ones,
    effects: own.map(({ sd }, parameter) => ({ parameter, sdScale: sd.scale })),
    effectWeights: ones,
    correlated: [],
  };
}

const priors = [prior(0.5, 1.5, 0.8), prior(0, 2, 2)];
/** Two people, of whom one has two units; a predictor on the first parameter; three correlated effects. */
const general = {
  parameters: 2,
  unitStart: Uint32Array.of(0, 2, 3),
  coefficients: [0, 0, 1].map((parameter) => ({ parameter, location: 0.3, scale: 1.2 })),
  coefficientWeights: Float64Array.of(1, 0, 1, 1, 1, 1, 1, 0.4, 1),
  effects: [0, 0, 1].map((parameter) => ({ parameter, sdScale: 0.9 })),
  effectWeights: Float64Array.of(1, 0, 1, 0, 1, 1, 1, 0, 1),
  correlated: [[0, 1, 2]],
};

function derivative(read, position, coordinate) {
  const at = (shift) => read(position.with(coordinate, position[coordinate] + shift));
  return (at(1e-5) - at(-1e-5)) / 2e-5;
}

function logDeterminant(matrix) {
  let total = 0;
  for (let column = 0; matrix.length > 0; column++) {
    const pivot = matrix.sort((a, b) => Math.abs(a[column]) - Math.abs(b[column])).pop();
    total += Math.log(Math.abs(pivot[column]));
    matrix = matrix.map((row) => row.map((each, j) => each - (pivot[j] * row[column]) / pivot[column]));
  }
  return total;
}

describe.each([
  ["scalar", ScalarHierarchy, plainDesign(3, priors.slice(0, 1))],
  ["general, with two parameters", GeneralHierarchy, plainDesign(3, priors)],
  ["general, with predictors and correlations", GeneralHierarchy, general],
])("%s", (_, Kind, design) => {
  const likelihood = poisson(design.parameters);
  const hierarchy = new Kind(likelihood, design, approximate(likelihood, design));
  const { dimension } = hierarchy;
  const size = design.effects.length;
  const random = new Random(1);
  const positions = Array.from({ length: 6 }, () => new Float64Array(dimension).map(() => 1.5 * random.normal()));
  const density = (position) => hierarchy.logDensity(position, new Float64Array(dimension));

  test("the gradient matches finite differences", () => {
    for (const position of positions) {
      const gradient = new Float64Array(dimension);
      hierarchy.logDensity(position, gradient);
      gradient.forEach((slope, coordinate) => expect(slope).toBeCloseTo(derivative(density, position, coordinate), 4));
    }
  });

  function centred(position) {
    hierarchy.locate(position);
    const rows = design.effects.map((_effect, i) => Array.from(hierarchy.factor.subarray(i * size, (i + 1) * size)));
    const sds = rows.map((row) => Math.hypot(...row));
    const correlation = (i, j) => rows[i].reduce((sum, each, k) => sum + each * rows[j][k], 0) / (sds[i] * sds[j]);
    const correlations = design.correlated.length > 0 ? [correlation(1, 0), correlation(2, 0), correlation(2, 1)] : [];
    return { rows, sds, all: [...sds, ...correlations, ...hierarchy.coefficients, ...hierarchy.effects] };
  }

  function centredDensity(position) {
    const { rows, sds } = centred(position);
    const linked = new Float64Array(hierarchy.linked.length);
    let total = 0;
    design.coefficients.forEach(
      ({ location, scale }, j) => (total -= ((hierarchy.coefficients[j] - location) / scale) ** 2 / 2),
    );
    // LKJ(2) is proportional to the determinant of the correlations.
    sds.forEach((sd, i) => (total += 2 * Math.log(rows[i][i] / sd) - (sd / design.effects[i].sdScale) ** 2 / 2));
    for (let participant = 0; participant < design.unitStart.length - 1; participant++) {
      const effects = hierarchy.effects.subarray(participant * size, (participant + 1) * size);
      const scores = [];
      rows.forEach((row, i) => {
        scores.push((effects[i] - scores.reduce((sum, each, k) => sum + each * row[k], 0)) / row[i]);
        total -= scores[i] ** 2 / 2 + Math.log(row[i]);
      });
      for (let unit = design.unitStart[participant]; unit < design.unitStart[participant + 1]; unit++) {
        placeUnit(design, unit, hierarchy.coefficients, effects, linked, unit * design.parameters);
      }
    }
    return total + likelihood.total(linked, []);
  }

  test("the density is the centred model's times the Jacobian, so the change of variables is exact", () => {
    const differences = positions.map((position) => {
      const jacobian = Array.from(position, (_i, i) =>
        Array.from(position, (_j, j) => derivative((moved) => centred(moved).all[i], position, j)),
      );
      return density(position) - centredDensity(position) - logDeterminant(jacobian);
    });
    for (const difference of differences) expect(difference).toBeCloseTo(differences[0], 4);
  });
});

test("a normal likelihood is approximated exactly", () => {
  const normal = { total: (linked, gradient) => ((gradient[0] = -400 * (linked[0] - 6)), 0) };
  const { information, linear } = approximate(normal, plainDesign(1, priors.slice(0, 1)));
  expect(information[0]).toBeCloseTo(400, 5);
  expect(linear[0]).toBeCloseTo(2400, 4);
});
