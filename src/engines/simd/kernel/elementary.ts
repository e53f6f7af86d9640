// A vector exponential and logarithm. float64 is for exact answers, not speed, so it takes each lane through libm.
import { add, all, div, get, LANES, larger, mul, put, sub } from "./lanes";

// V8 rebuilds a constant vector at each use, but can read one straight from memory.
const CONSTANTS = memory.data(8 * 16, 16);
const LOWEST = 5;
const ROUNDER = 6;
const ONE = 7;

export function fillConstants(): void {
  // The minimax polynomial for 2^x from -1/2 to 1/2 that is 1 at 0. Its relative error is under 1e-7.
  put(CONSTANTS, 0, all(0.6931470036506653));
  put(CONSTANTS, 1, all(0.24022242426872253));
  put(CONSTANTS, 2, all(0.05550733581185341));
  put(CONSTANTS, 3, all(0.009671512991189957));
  put(CONSTANTS, 4, all(0.001326472731307149));
  // Far below anything that counts beside 1, and far above the subnormals, which are slow.
  put(CONSTANTS, LOWEST, all(-80));
  // Adding this rounds to a whole number, and leaves that number's biased exponent in the lowest bits.
  put(CONSTANTS, ROUNDER, all(12582912 + 127));
  put(CONSTANTS, ONE, all(1));
}

export function one(): v128 {
  return get(CONSTANTS, ONE);
}

/** 2^x, for x of at most 0. */
export function exp2(x: v128): v128 {
  if (LANES === 2) {
    return f64x2(Math.exp(Math.LN2 * f64x2.extract_lane(x, 0)), Math.exp(Math.LN2 * f64x2.extract_lane(x, 1)));
  }
  const bounded = larger(x, get(CONSTANTS, LOWEST));
  const rounded = add(bounded, get(CONSTANTS, ROUNDER));
  const rest = sub(bounded, sub(rounded, get(CONSTANTS, ROUNDER)));
  let sum = add(mul(get(CONSTANTS, 4), rest), get(CONSTANTS, 3));
  sum = add(mul(sum, rest), get(CONSTANTS, 2));
  sum = add(mul(sum, rest), get(CONSTANTS, 1));
  sum = add(mul(sum, rest), get(CONSTANTS, 0));
  return mul(add(mul(sum, rest), get(CONSTANTS, ONE)), i32x4.shl(rounded, 23));
}

/** The natural logarithm, for x of at least 1. */
export function log(x: v128): v128 {
  if (LANES === 2) return f64x2(Math.log(f64x2.extract_lane(x, 0)), Math.log(f64x2.extract_lane(x, 1)));
  // x = 2^exponent m, with m within a factor of sqrt(2) of 1; and log m = 2 atanh((m - 1) / (m + 1)).
  const exponent = i32x4.shr_s(i32x4.sub(x, all(Math.SQRT1_2)), 23);
  const mantissa = i32x4.sub(x, i32x4.shl(exponent, 23));
  const ratio = div(sub(mantissa, one()), add(mantissa, one()));
  const square = mul(ratio, ratio);
  const series = add(mul(add(mul(add(mul(all(2.0 / 7), square), all(0.4)), square), all(2.0 / 3)), square), all(2));
  // x - x hands on a NaN, which the steps above would lose.
  return add(add(mul(f32x4.convert_i32x4_s(exponent), all(Math.LN2)), mul(series, ratio)), sub(x, x));
}
