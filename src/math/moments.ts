/** Sums offsets from the first value, so that a constant's mean is exact. NaN if empty or not all finite. */
export function mean(values: Float64Array): number {
  const origin = values[0];
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i] - origin;
  return Number.isFinite(total) ? origin + total / values.length : NaN;
}

/** The sample variance, with divisor n - 1. NaN for fewer than two values. */
export function variance(values: Float64Array, centre: number = mean(values)): number {
  if (values.length < 2) return NaN;
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    const deviation = values[i] - centre;
    total += deviation * deviation;
  }
  return total / (values.length - 1);
}

/** JSON has no NaN or Infinity, so a figure that cannot be computed is reported as null. */
export function finiteOrNull(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function concatenate(parts: Float64Array[]): Float64Array {
  const whole = new Float64Array(sum(parts.map(({ length }) => length)));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

export function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

export function subtract(values: Float64Array, amount: number): void {
  for (let i = 0; i < values.length; i++) values[i] -= amount;
}
