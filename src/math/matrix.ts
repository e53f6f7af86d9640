// Small dense matrices: square, row-major, and of a size that the caller gives.

/** Overwrites a symmetric matrix, of which only the lower half is read, with its lower Cholesky factor. NaN if there is none. */
export function choleskyInPlace(matrix: Float64Array, size: number): Float64Array {
  for (let row = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      let sum = matrix[row * size + column];
      for (let k = 0; k < column; k++) sum -= matrix[row * size + k] * matrix[column * size + k];
      matrix[column * size + row] = 0;
      matrix[row * size + column] = row === column ? Math.sqrt(sum) : sum / matrix[column * size + column];
    }
  }
  return matrix;
}

/** Writes the lower half of a lower triangular matrix's inverse. */
export function invertLower(lower: Float64Array, size: number, out: Float64Array): Float64Array {
  for (let row = 0; row < size; row++) {
    const pivot = (out[row * size + row] = 1 / lower[row * size + row]);
    for (let column = 0; column < row; column++) {
      let sum = 0;
      for (let k = column; k < row; k++) sum += lower[row * size + k] * out[k * size + column];
      out[row * size + column] = -sum * pivot;
    }
  }
  return out;
}

/** out = lower x vector */
export function multiplyLower(lower: Float64Array, size: number, vector: Float64Array, out: Float64Array): void {
  for (let row = size - 1; row >= 0; row--) {
    let sum = 0;
    for (let k = 0; k <= row; k++) sum += lower[row * size + k] * vector[k];
    out[row] = sum;
  }
}

/** out = transpose(lower) x vector. Here and in `multiplyLower`, `out` may be `vector`. */
export function multiplyUpper(lower: Float64Array, size: number, vector: Float64Array, out: Float64Array): void {
  for (let column = 0; column < size; column++) {
    let sum = 0;
    for (let k = column; k < size; k++) sum += lower[k * size + column] * vector[k];
    out[column] = sum;
  }
}

// The rest allocate, and are for set-up.

export function matrixOf(size: number, entryAt: (row: number, column: number) => number): Float64Array {
  return new Float64Array(size * size).map((_, index) => entryAt(Math.floor(index / size), index % size));
}

export function sumOver(count: number, termAt: (index: number) => number): number {
  let sum = 0;
  for (let index = 0; index < count; index++) sum += termAt(index);
  return sum;
}

/** The inverse of a positive definite matrix. */
export function invert(matrix: Float64Array, size: number): Float64Array {
  const root = invertLower(choleskyInPlace(matrix.slice(), size), size, new Float64Array(size * size));
  return matrixOf(size, (row, column) => sumOver(size, (k) => root[k * size + row] * root[k * size + column]));
}

export function multiply(matrix: Float64Array, vector: Float64Array): Float64Array {
  const size = vector.length;
  return vector.map((_, row) => sumOver(size, (k) => matrix[row * size + k] * vector[k]));
}

/** A symmetric matrix with each eigenvalue passed through a function, by Jacobi's rotations. */
export function mapEigenvalues(matrix: Float64Array, size: number, map: (value: number) => number): Float64Array {
  const rotated = matrix.slice();
  const vectors = matrixOf(size, (row, column) => Number(row === column));
  const rotate = (target: Float64Array, p: number, q: number, stride: number, angle: number): void => {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    for (let k = 0; k < size * stride; k += stride) {
      const first = target[p + k];
      target[p + k] = cos * first - sin * target[q + k];
      target[q + k] = sin * first + cos * target[q + k];
    }
  };
  for (let sweep = 0, moved = true; moved && sweep < 30; sweep++) {
    moved = false;
    for (let p = 0; p < size; p++) {
      for (let q = p + 1; q < size; q++) {
        const [first, off, second] = [rotated[p * size + p], rotated[p * size + q], rotated[q * size + q]];
        if (!(Math.abs(off) > 1e-12 * (Math.abs(first) + Math.abs(second)))) continue;
        const angle = 0.5 * Math.atan((2 * off) / (second - first));
        rotate(rotated, p, q, size, angle);
        rotate(rotated, p * size, q * size, 1, angle);
        rotate(vectors, p, q, size, angle);
        moved = true;
      }
    }
  }
  const values = Array.from({ length: size }, (_, k) => map(rotated[k * size + k]));
  return matrixOf(size, (row, column) =>
    sumOver(size, (k) => vectors[row * size + k] * values[k] * vectors[column * size + k]),
  );
}
