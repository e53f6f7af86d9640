let cosines = new Float64Array(0);
let sines = new Float64Array(0);

/** The discrete Fourier transform, in place (radix-2 Cooley-Tukey). The length must be a power of two. */
export function fourierTransform(real: Float64Array, imaginary: Float64Array): void {
  const size = real.length;
  if (2 * cosines.length < size) {
    cosines = new Float64Array(size / 2).map((_, i) => Math.cos((2 * Math.PI * i) / size));
    sines = new Float64Array(size / 2).map((_, i) => -Math.sin((2 * Math.PI * i) / size));
  }
  reverseIndexBits(real, imaginary);
  for (let half = 1; half < size; half *= 2) combine(real, imaginary, half);
}

function reverseIndexBits(real: Float64Array, imaginary: Float64Array): void {
  for (let i = 1, reversed = 0; i < real.length; i++) {
    let bit = real.length >> 1;
    for (; reversed & bit; bit >>= 1) reversed ^= bit;
    reversed |= bit;
    if (i >= reversed) continue;
    const heldReal = real[i];
    const heldImaginary = imaginary[i];
    real[i] = real[reversed];
    imaginary[i] = imaginary[reversed];
    real[reversed] = heldReal;
    imaginary[reversed] = heldImaginary;
  }
}

/** Joins neighbouring transforms of length `half` into ones of twice that length. */
function combine(real: Float64Array, imaginary: Float64Array, half: number): void {
  const stride = (cosines.length / half) | 0;
  for (let start = 0; start < real.length; start += 2 * half) {
    for (let even = start, angle = 0; even < start + half; even++, angle += stride) {
      const odd = even + half;
      const turnedReal = real[odd] * cosines[angle] - imaginary[odd] * sines[angle];
      const turnedImaginary = real[odd] * sines[angle] + imaginary[odd] * cosines[angle];
      real[odd] = real[even] - turnedReal;
      imaginary[odd] = imaginary[even] - turnedImaginary;
      real[even] += turnedReal;
      imaginary[even] += turnedImaginary;
    }
  }
}
