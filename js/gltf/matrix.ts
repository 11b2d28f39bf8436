// Column-major 4 × 4 matrices, in doubles: a model placed on a globe needs them. The renderer downloads this file too.

export const IDENTITY: readonly number[] = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** `a` times the matrix that starts at `offset` in `b`. */
export const multiply = (a: ArrayLike<number>, b: ArrayLike<number>, offset = 0): number[] =>
  IDENTITY.map((_, i) => {
    let sum = 0;
    for (let k = 0; k < 4; k++) sum += a[k * 4 + (i & 3)] * b[offset + (i & 12) + k];
    return sum;
  });
