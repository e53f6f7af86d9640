import { fourierTransform } from "../math/fourier.ts";
import { floatScratch } from "../math/scratch.ts";

const LAGS_PER_PASS = 4;
/** This many lags cost about as much as the Fourier transforms that give all of them. */
const MOST_DIRECT_LAGS = 96;

const sumScratch = floatScratch();
const realScratch = floatScratch();
const imaginaryScratch = floatScratch();
const powerScratch = floatScratch();

/**
 * The autocovariance (divisor n) of centred chains, indexed [chain][draw], averaged over the chains.
 * Lags are computed on demand, as well-mixed chains need only a few. The result is valid until the next call.
 */
export function lazyAutocovariance(centred: Float64Array, chains: number): (lag: number) => number {
  const length = centred.length / chains;
  const sums = sumScratch(length + LAGS_PER_PASS);
  let known = 0;
  return (lag) => {
    while (known <= lag) {
      if (known < MOST_DIRECT_LAGS) {
        sumFourLags(centred, length, known, sums);
        known += LAGS_PER_PASS;
      } else {
        sumAllLags(centred, length, sums);
        known = Infinity;
      }
    }
    return sums[lag] / centred.length;
  };
}

/** Four lags share each load from memory, and their sums do not wait for each other. */
function sumFourLags(centred: Float64Array, length: number, firstLag: number, sums: Float64Array): void {
  let sum0 = 0;
  let sum1 = 0;
  let sum2 = 0;
  let sum3 = 0;
  for (let start = 0; start < centred.length; start += length) {
    let back1 = 0;
    let back2 = 0;
    let back3 = 0;
    for (let i = start + firstLag, end = start + length; i < end; i++) {
      const value = centred[i];
      const back0 = centred[i - firstLag];
      sum0 += value * back0;
      sum1 += value * back1;
      sum2 += value * back2;
      sum3 += value * back3;
      back3 = back2;
      back2 = back1;
      back1 = back0;
    }
  }
  sums[firstLag] = sum0;
  sums[firstLag + 1] = sum1;
  sums[firstLag + 2] = sum2;
  sums[firstLag + 3] = sum3;
}

/** By the Wiener-Khinchin theorem. The real part of the autocovariance of a + ib is the sum of those of a and b. */
function sumAllLags(centred: Float64Array, length: number, sums: Float64Array): void {
  const size = 2 ** Math.ceil(Math.log2(2 * length));
  const real = realScratch(size);
  const imaginary = imaginaryScratch(size);
  const power = powerScratch(size).fill(0);
  for (let start = 0; start < centred.length; start += 2 * length) {
    real.fill(0).set(centred.subarray(start, start + length));
    imaginary.fill(0).set(centred.subarray(start + length, start + 2 * length));
    fourierTransform(real, imaginary);
    for (let i = 0; i < size; i++) power[i] += real[i] * real[i] + imaginary[i] * imaginary[i];
  }
  // For real input, the forward and inverse transforms have the same real part.
  fourierTransform(power, imaginary.fill(0));
  for (let lag = 0; lag < length; lag++) sums[lag] = power[lag] / size;
}
