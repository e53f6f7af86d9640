import { expect, it } from "vitest";
import { lazyAutocovariance } from "../../src/diagnostics/autocovariance.ts";

it.each([
  [1, 3],
  [3, 301],
  [2, 128],
])("matches the definition at every lag, for %i chains of %i", (chains, length) => {
  const values = Float64Array.from({ length: chains * length }, (_, i) => Math.sin(i * i));
  const autocovariance = lazyAutocovariance(values, chains);
  for (let lag = 0; lag < length; lag++) {
    const total = values.reduce((sum, value, i) => (i % length >= lag ? sum + value * values[i - lag] : sum), 0);
    expect(autocovariance(lag)).toBeCloseTo(total / values.length, 12);
  }
});
