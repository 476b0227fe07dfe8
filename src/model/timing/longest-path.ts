import { sumOf } from '../../support/collections.js';
import { product, ratio } from '../../support/numbers.js';
import type { SimulatedLaunch } from './simulation/launch.js';
import type { TimedLaunch } from './types.js';

/**
 * When the longest work-item ends, in cycles, though no window may hold it. It starts once the work before it is done,
 * and takes its iterations one after another, each for as long as a pass through its loop takes.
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
  const passes = iterations + product(range.global);
  let [before, latest] = [0, 0];
  for (let bucket = 0; bucket < loopWork.length; bucket++) {
    const start = Math.min(before / passes, 1) * simulated.cycles;
    if (loopSpan[bucket] > 0) latest = Math.max(latest, start + loopSpan[bucket] * cyclesAStep);
    before += bucketItems + ratio(loopWork[bucket] * iterations, steps);
  }
  return latest;
}
