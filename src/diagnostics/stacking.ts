// Stacking of predictive distributions (Yao, Vehtari, Simpson and Gelman 2018).

/** Of the mean log score's slope between two models' weights. */
const TOLERANCE = 1e-10;
const MOST_EXCHANGES = 2000;

/**
 * The weights whose mixture has the highest sum of log held-out densities. Each step moves weight from the worst
 * model that has some to the best one (Böhning's vertex exchange), so weights of 0 are reached exactly.
 */
export function stackingWeights(pointwise: readonly Float64Array[]): number[] {
  const best = pointwise[0].map((_, i) => pointwise.reduce((most, each) => Math.max(most, each[i]), -Infinity));
  const densities = pointwise.map((each) => each.map((value, i) => Math.exp(Math.max(value - best[i], -300))));
  const weights = pointwise.map(() => 1 / pointwise.length);
  for (let exchange = 0; exchange < MOST_EXCHANGES; exchange++) {
    const mixture = new Float64Array(best.length);
    densities.forEach((each, model) => {
      for (let i = 0; i < each.length; i++) mixture[i] += weights[model] * each[i];
    });
    const slopes = densities.map((each) => {
      let sum = 0;
      for (let i = 0; i < each.length; i++) sum += each[i] / mixture[i];
      return sum / each.length;
    });
    const order = [...slopes.keys()].sort((a, b) => slopes[b] - slopes[a]);
    const [to, from] = [order[0], order.findLast((model) => weights[model] > 0) ?? order[0]];
    if (!(slopes[to] - slopes[from] > TOLERANCE)) break;
    const amount = bestAmount(mixture, densities[to], densities[from], weights[from]);
    weights[to] += amount;
    weights[from] -= amount;
  }
  return weights;
}

/** Newton's method, kept within a bracket, for a concave function on 0 to `most`. */
function bestAmount(mixture: Float64Array, to: Float64Array, from: Float64Array, most: number): number {
  let [low, high, amount] = [0, most, most];
  for (let step = 0; step < 60; step++) {
    let [slope, curvature] = [0, 0];
    for (let i = 0; i < mixture.length; i++) {
      const gain = to[i] - from[i];
      const term = gain / Math.max(mixture[i] + amount * gain, 1e-140);
      slope += term;
      curvature += term * term;
    }
    if (slope >= 0 && amount === most) return most;
    if (Math.abs(slope) < 0.1 * TOLERANCE * mixture.length) break;
    if (slope > 0) low = amount;
    else high = amount;
    const newton = amount + slope / curvature;
    // Beside a pole, where one term is all of the slope, Newton's steps only creep.
    amount = newton > low && newton < high && slope * slope < 0.5 * curvature ? newton : (low + high) / 2;
  }
  return amount;
}
