/**
 * Returns the log density at `position`, up to a constant, and writes its gradient.
 * Where it cannot be computed it returns -Infinity or NaN, and the gradient is ignored.
 */
export type LogDensity = (position: Float64Array, gradientOut: Float64Array) => number;
