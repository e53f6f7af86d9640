// Coefficients of algorithm AS 241 (Wichura 1988), highest power first.
const CENTRE_NUMERATOR = [
  2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987, 13731.69376550946, 1971.5909503065513,
  133.14166789178438, 3.3871328727963665,
];
const CENTRE_DENOMINATOR = [
  5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597, 5394.196021424751, 687.1870074920579,
  42.31333070160091, 1,
];
const TAIL_NUMERATOR = [
  7.745450142783414e-4, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684, 3.6478483247632045,
  5.769497221460691, 4.630337846156546, 1.4234371107496835,
];
const TAIL_DENOMINATOR = [
  1.0507500716444169e-9, 5.475938084995345e-4, 0.015198666563616457, 0.14810397642748008, 0.6897673349851,
  1.6763848301838038, 2.053191626637759, 1,
];
const FAR_TAIL_NUMERATOR = [
  2.0103343992922881e-7, 2.7115555687434876e-5, 0.0012426609473880784, 0.026532189526576124, 0.29656057182850487,
  1.7848265399172913, 5.463784911164114, 6.657904643501103,
];
const FAR_TAIL_DENOMINATOR = [
  2.0442631033899397e-15, 1.421511758316446e-7, 1.8463183175100548e-5, 7.868691311456133e-4, 0.014875361290850615,
  0.1369298809227358, 0.599832206555888, 1,
];

function polynomial(coefficients: readonly number[], x: number): number {
  let total = 0;
  for (let i = 0; i < coefficients.length; i++) total = total * x + coefficients[i];
  return total;
}

/** The inverse of the standard normal distribution function, for probabilities strictly between 0 and 1. */
export function normalQuantile(probability: number): number {
  const offset = probability - 0.5;
  if (Math.abs(offset) <= 0.425) {
    const x = 0.180625 - offset * offset;
    return (offset * polynomial(CENTRE_NUMERATOR, x)) / polynomial(CENTRE_DENOMINATOR, x);
  }
  const depth = Math.sqrt(-Math.log(Math.min(probability, 1 - probability)));
  const size =
    depth <= 5
      ? polynomial(TAIL_NUMERATOR, depth - 1.6) / polynomial(TAIL_DENOMINATOR, depth - 1.6)
      : polynomial(FAR_TAIL_NUMERATOR, depth - 5) / polynomial(FAR_TAIL_DENOMINATOR, depth - 5);
  return offset < 0 ? -size : size;
}
