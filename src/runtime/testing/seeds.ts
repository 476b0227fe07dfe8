export interface SeedOptions {
  /** How many seeds to try, from 1 upwards. The default is 50. */
  runs?: number;
  /** Try this seed alone. The default is `FPGACL_SEED`, if that is set. */
  seed?: number;
}

const DEFAULT_RUNS = 50;

function seedsOf({ runs = DEFAULT_RUNS, seed }: SeedOptions): number[] {
  const only = seed ?? (process.env.FPGACL_SEED ? Number(process.env.FPGACL_SEED) : undefined);
  if (only !== undefined && !Number.isSafeInteger(only))
    throw new RangeError(`a seed is a whole number, not ${seed ?? process.env.FPGACL_SEED}`);
  if (!Number.isInteger(runs) || runs < 1) throw new RangeError(`runs must be a whole number from 1, not ${runs}`);
  return only === undefined ? Array.from({ length: runs }, (_, index) => index + 1) : [only];
}

function failureAt(seed: number, cause: unknown): Error {
  const reason = cause instanceof Error ? cause.message : String(cause);
  const error = new Error(`Failed with seed ${seed} (FPGACL_SEED=${seed} runs it alone): ${reason}`, { cause });
  return Object.assign(error, { seed });
}

async function goOn(running: Promise<unknown>, seeds: number[], test: (seed: number) => unknown): Promise<void> {
  for (const [index, seed] of seeds.entries()) {
    try {
      await (index === 0 ? running : test(seed));
    } catch (cause) {
      throw failureAt(seed, cause);
    }
  }
}

/**
 * Runs a test with one seed after another, and throws at the first failure with an error that names its `seed`. With
 * an asynchronous test it gives a promise.
 */
export function forEachSeed(test: (seed: number) => Promise<unknown>, options?: SeedOptions): Promise<void>;
export function forEachSeed(test: (seed: number) => void, options?: SeedOptions): void;
export function forEachSeed(test: (seed: number) => unknown, options: SeedOptions = {}): Promise<void> | undefined {
  const seeds = seedsOf(options);
  for (const [index, seed] of seeds.entries()) {
    try {
      const result = test(seed);
      if (result instanceof Promise) return goOn(result, seeds.slice(index), test);
    } catch (cause) {
      throw failureAt(seed, cause);
    }
  }
  return undefined;
}
