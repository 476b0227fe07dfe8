import { sumOf } from '../../support/collections.js';
import { product, ratio } from '../../support/numbers.js';
import type { SimulatedLaunch } from './simulation/launch.js';
import type { TimedLaunch } from './types.js';

/** Work-items up to this quantile of length are taken to be in the windows. */
const USUAL_QUANTILE = 0.9;

/**
 * When the longest work-item ends, in cycles, though no window may hold it. It takes its iterations one after another,
 * and ends later than a usual one in its place would by as much as it is longer.
 */
export function longestPathCycles({ profile, range }: TimedLaunch, simulated: SimulatedLaunch): number {
  const { loopWork, loopSpan, bucketItems } = profile;
  const loops = [...simulated.pipeline.levels.entries()].slice(1);
  const steps = sumOf(loopWork, (work) => work);
  const iterations = sumOf(loops, ([index]) => simulated.exactPasses[index]);
  const cyclesAStep = ratio(
    sumOf(loops, ([index, level]) => simulated.exactPasses[index] * level.minLatencyCycles),
    steps,
  );
  const usualSpan = loopSpan.toSorted()[Math.floor(USUAL_QUANTILE * (loopSpan.length - 1))];
  const passes = iterations + product(range.global);
  let [before, latest] = [0, 0];
  for (let bucket = 0; bucket < loopWork.length; bucket++) {
    const usualEnd = simulated.hasAllGroups ? 0 : Math.min(before / passes, 1) * simulated.cycles;
    latest = Math.max(latest, loopSpan[bucket] * cyclesAStep, usualEnd + (loopSpan[bucket] - usualSpan) * cyclesAStep);
    before += bucketItems + ratio(loopWork[bucket] * iterations, steps);
  }
  return latest;
}
