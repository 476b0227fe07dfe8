export function product(factors: readonly number[]): number {
  return factors.reduce((total, factor) => total * factor, 1);
}

/** The quotient, or 0 where there is nothing to divide by. */
export function ratio(dividend: number, divisor: number): number {
  return divisor > 0 ? dividend / divisor : 0;
}

/**
 * The chance that something with the given chance happens every one of `times` times, linear between whole numbers.
 * `Math.pow` is not exactly specified, and timestamps must not depend on the engine.
 */
export function chanceOfAll(chance: number, times: number): number {
  let result = 1 - (times % 1) * (1 - chance);
  let square = chance;
  for (let left = Math.floor(times); left > 0; left = Math.floor(left / 2)) {
    if (left % 2 === 1) result *= square;
    square *= square;
  }
  return result;
}

export function isPowerOfTwo(value: number): boolean {
  return value >= 1 && Number.isInteger(Math.log2(value));
}

export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(value, max));
}
