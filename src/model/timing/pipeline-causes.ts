import { maxBy } from '../../support/collections.js';
import { counted, formatNumber } from '../../support/format.js';
import { product } from '../../support/numbers.js';
import type { LoopDesign } from '../design/types.js';
import type { Part } from './demand.js';
import type { SimulatedLaunch } from './simulation/launch.js';
import type { CauseId, TimedLaunch } from './types.js';
import { onLine } from './wording.js';

/** The cycles that were not lost to memory, by level and cause. */
export function pipelineParts(launch: TimedLaunch, simulated: SimulatedLaunch, queueDepth: number): Part[] {
  const { kernel, design } = launch;
  const cycleNs = 1000 / design.clockMhz;
  return simulated.levels.flatMap((counts, index): Part[] => {
    const { loop, hardware } = simulated.pipeline.levels[index];
    const cyclesAPass = (counts.issue + counts.interval + counts.latency) / counts.issue;
    const describeIssue = (): string => {
      const passes = simulated.exactPasses[index] / kernel.simd;
      const what = loop
        ? `${counted(passes, 'iteration')} of the loop${onLine(loop.location)}`
        : counted(passes, kernel.simd > 1 ? 'bundle' : 'work-item');
      const lanes = kernel.simd > 1 ? ` with ${kernel.simd} lanes` : '';
      const units = kernel.computeUnits > 1 ? ` in each of ${kernel.computeUnits} compute units` : '';
      return `${what}${lanes}, at one a cycle${units} and ${formatNumber(design.clockMhz)} MHz`;
    };
    const parts: Part[] = [
      { id: 'issue', ns: counts.issue, describe: describeIssue },
      { id: slowLoopCause(loop), ns: counts.interval, describe: () => describeSlowLoop(loop, hardware.ii) },
      {
        id: 'loop-dependence',
        ns: counts.latency,
        describe: () =>
          kernel.style === 'ndrange' ? describeUnfilledLoop(simulated) : describeWaitingLoop(loop, cyclesAPass),
      },
      { id: 'barriers', ns: counts.barrier, describe: () => describeBarriers(launch) },
      { id: 'idle-units', ns: counts.idle, describe: () => describeIdleUnits(launch, simulated, queueDepth) },
    ];
    return parts.filter(({ ns }) => ns > 0).map((part) => ({ ...part, ns: part.ns * cycleNs }));
  });
}

function slowLoopCause(loop: LoopDesign | undefined): CauseId {
  return !loop?.limit || loop.limit.kind === 'ports' ? 'local-memory' : 'loop-dependence';
}

function describeSlowLoop(loop: LoopDesign | undefined, cycles: number): string {
  if (!loop) return `waiting for ports of on-chip memory, each work-item takes ${counted(cycles, 'cycle')}`;
  const reason = loop.limit?.description ?? 'it waits for ports of on-chip memory';
  return `the loop${onLine(loop.location)} starts an iteration every ${counted(cycles, 'cycle')}: ${reason}`;
}

/** An iteration also waits when a loop around it lets only so many of its own in. */
function describeWaitingLoop(loop: LoopDesign | undefined, cycles: number): string {
  if (loop?.memoryRecurrence) return describeSlowLoop(loop, cycles);
  for (let outer = loop; outer; outer = outer.parent) {
    const limit = outer.serialRegions[0]?.limit ?? (outer.maxConcurrency < Infinity ? outer.limit : undefined);
    if (limit) return `iterations of the loop${onLine(outer.location)} wait for each other: ${limit.description}`;
  }
  return loop
    ? `the pipeline drains before the loop${onLine(loop.location)} starts`
    : 'the pipeline drains after each work-item';
}

function describeUnfilledLoop({ pipeline: { levels }, exactPasses }: SimulatedLaunch): string {
  const slowest =
    levels[maxBy([...levels.keys()], (index) => index && exactPasses[index] * levels[index].latencyCycles)];
  if (!slowest.loop) return 'too few work-items to fill the pipeline';
  const latency = counted(slowest.latencyCycles, 'cycle');
  return `too few work-items to fill the loop${onLine(slowest.loop.location)}, in which each takes its iterations in turn and needs about ${latency} for one`;
}

function describeBarriers({ kernel, range }: TimedLaunch): string {
  const groups = `${counted(kernel.groupsInFlight, 'work-group')} of ${formatNumber(product(range.local))}`;
  const waits = kernel.hasBarrier ? ', and at a barrier each waits for its slowest work-item' : '';
  return `a compute unit holds only ${groups} at a time${waits}`;
}

function describeIdleUnits(
  { kernel, range }: TimedLaunch,
  { computeUnits, busyUnits: busy }: SimulatedLaunch,
  queueDepth: number,
): string {
  const groups = counted(product(range.global) / product(range.local), 'work-group');
  if (busy === computeUnits.length) return `the work of ${groups} fell unevenly on ${counted(busy, 'compute unit')}`;
  const reason = kernel.groupInvariant
    ? 'the kernel cannot see its grouping, so it runs as one work-group'
    : `each takes up to ${queueDepth} work-groups before the next gets one, and the launch has ${groups}`;
  return `only ${busy} of ${computeUnits.length} compute units had work: ${reason}`;
}
