// Arithmetic on a vector of rows: four in float32, two in float64. A mask has all of a lane's bits set, or none.
import { Real, Whole } from "./precision";

export const WIDTH: i32 = sizeof<Real>();
export const LANES: i32 = 16 / WIDTH;

export function all(value: f64): v128 {
  return v128.splat<Real>(value as Real);
}
export function add(a: v128, b: v128): v128 {
  return v128.add<Real>(a, b);
}
export function sub(a: v128, b: v128): v128 {
  return v128.sub<Real>(a, b);
}
export function mul(a: v128, b: v128): v128 {
  return v128.mul<Real>(a, b);
}
export function div(a: v128, b: v128): v128 {
  return v128.div<Real>(a, b);
}
export function sqrt(a: v128): v128 {
  return v128.sqrt<Real>(a);
}
/** Keeps a NaN in `a`. */
export function larger(a: v128, b: v128): v128 {
  return v128.pmax<Real>(a, b);
}
export function same(a: v128, b: v128): v128 {
  return v128.eq<Whole>(a, b);
}
export function isNumber(a: v128): v128 {
  return v128.eq<Real>(a, a);
}
export function above(a: v128, b: v128): v128 {
  return v128.gt<Real>(a, b);
}
/** `value` where the mask is set, else 0. */
export function where(mask: v128, value: v128): v128 {
  return v128.and(mask, value);
}
export function either(mask: v128, ifSet: v128, otherwise: v128): v128 {
  return v128.bitselect(ifSet, otherwise, mask);
}

/** The vector in a numbered slot after an address. */
export function get(base: usize, slot: i32): v128 {
  return v128.load(base + slot * 16);
}
export function put(base: usize, slot: i32, value: v128): void {
  v128.store(base + slot * 16, value);
}

/** One value from each lane's own address. */
export function gather(first: usize, second: usize, third: usize, fourth: usize): v128 {
  const half = v128.load_lane<Real>(second, v128.load_splat<Real>(first), 1);
  return LANES === 2 ? half : v128.load_lane<f32>(fourth, v128.load_lane<f32>(third, half, 2), 3);
}

export function scatter(first: usize, second: usize, third: usize, fourth: usize, value: v128): void {
  v128.store_lane<Real>(first, value, 0);
  v128.store_lane<Real>(second, value, 1);
  if (LANES === 2) return;
  v128.store_lane<f32>(third, value, 2);
  v128.store_lane<f32>(fourth, value, 3);
}
