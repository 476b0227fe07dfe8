import { groupBy, sumOf } from '#src/support/collections.js';

export type Weights = Record<string, number>;

/** A measurement that should equal `fixed` plus each count times its weight, all times the weight named by `scale`. */
export interface Observation {
  group: string;
  family: string;
  counts: Partial<Weights>;
  fixed: number;
  scale?: string;
  measured: number;
}

/** An error of a few times this counts in proportion and not by its square, so that one odd design steers little. */
const USUAL_ERROR = 0.1;
/** Doubling or halving a guess costs as much as missing a whole group by 4%. */
const PULL_TO_GUESS = 0.004;
/** A group with fewer measurements than this weighs less. */
const FULL_GROUP = 4;
const STEPS = 1500;

export function predict(observation: Observation, weights: Weights): number {
  const { counts, fixed, scale } = observation;
  const sum = fixed + sumOf(Object.entries(counts), ([name, count = 0]) => count * (weights[name] ?? 0));
  return sum * (scale ? weights[scale] : 1);
}

/** Minimises a robust loss on logarithms, with each group weighted equally. The steps are Adam's, on log weights. */
export function solve(observations: Observation[], guesses: Weights): Weights {
  const names = Object.keys(guesses);
  const rows = [...groupBy(observations, ({ group }) => group).values()].flatMap((group) =>
    group.map(({ counts, fixed, scale = '', measured }) => ({
      counts: Float64Array.from(names, (name) => counts[name] ?? 0),
      scale: names.indexOf(scale),
      share: Math.sqrt(Math.min(1, group.length / FULL_GROUP)) / group.length,
      fixed,
      measured,
    })),
  );
  const first = Float64Array.from(Object.values(guesses));
  const [weights, mean, square] = [first.slice(), first.map(() => 0), first.map(() => 0)];
  for (let step = 0; step < STEPS; step++) {
    const slopes = weights.map((weight, at) => PULL_TO_GUESS * Math.log(weight / first[at]));
    for (const { counts, scale, share, fixed, measured } of rows) {
      let sum = fixed;
      for (let at = 0; at < counts.length; at++) sum += counts[at] * weights[at];
      const error = Math.log((sum * (scale < 0 ? 1 : weights[scale])) / measured);
      const slope = (share * USUAL_ERROR * error) / Math.hypot(error, USUAL_ERROR);
      for (let at = 0; at < counts.length; at++) slopes[at] += (slope * counts[at] * weights[at]) / sum;
      if (scale >= 0) slopes[scale] += slope;
    }
    for (const [at, slope] of slopes.entries()) {
      mean[at] += 0.1 * (slope - mean[at]);
      square[at] += 0.01 * (slope ** 2 - square[at]);
      weights[at] *= Math.exp((-0.03 * (1 - step / STEPS) * mean[at]) / (Math.sqrt(square[at]) + 1e-12));
    }
  }
  return Object.fromEntries(names.map((name, at) => [name, weights[at]]));
}

/** The part of a price that no weight stands for. */
export function unfitted(counts: Partial<Weights>, guesses: Weights, priceOf: (name: string) => number): number {
  return sumOf(Object.entries(counts), ([name, count = 0]) => (name in guesses ? 0 : count * priceOf(name)));
}
