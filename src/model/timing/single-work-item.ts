import { sumOf } from '../../support/collections.js';
import { product } from '../../support/numbers.js';
import type { BlockDesign, LoopDesign } from '../design/types.js';
import type { Part } from './demand.js';
import {
  describeSlowLoop,
  hardwareCounts,
  type PipelineRun,
  type Stage,
  slowLoopCause,
  unrolledLoopOf,
} from './pipeline.js';
import type { TimedLaunch } from './types.js';
import { amount, figure, onLine } from './wording.js';

/** A kernel whose loops are pipelined across iterations. The driver starts it once for each work-item of the range. */
export function runSingleWorkItem(launch: TimedLaunch): PipelineRun {
  const { kernel, design } = launch;
  const starts = product(launch.range.global);
  const counts = hardwareCounts(launch);
  const stages = new Map<LoopDesign | undefined, Stage>();
  const stageOf = (loop: LoopDesign | undefined): Stage => {
    const key = outermostPipelined(loop?.remainder ? unrolledLoopOf(loop, kernel) : loop);
    const stage = stages.get(key) ?? { parts: [], units: new Set() };
    stages.set(key, stage);
    return stage;
  };
  for (const loop of [undefined, ...kernel.loops]) stageOf(loop).parts.push(...issueParts(launch, counts, loop));
  for (const unit of kernel.loadStoreUnits) stageOf(kernel.blocks[unit.block.index].loop).units.add(unit);

  return {
    fill: {
      id: 'pipeline-fill',
      ns: (starts * kernel.depthCycles * 1000) / design.clockMhz,
      describe: () => `a pipeline ${amount(kernel.depthCycles, 'cycle')} deep`,
    },
    stages: [...stages.values()],
    groups: 1,
    groupItems: starts,
    busyUnits: 1,
    busiestShare: 1,
    starts,
    turnsAt: () => ({ interleavedItems: 1, groupsTogether: 1 }),
    units: (startNs, endNs) =>
      Array.from({ length: kernel.computeUnits }, (_, unit) =>
        unit === 0
          ? { unit, groupCount: 1, busyNs: endNs - startNs, groups: [{ group: 0, startNs, endNs }] }
          : { unit, groupCount: 0, busyNs: 0, groups: [] },
      ),
  };
}

/** Loops inside one pipelined loop overlap. Others run one after another. */
function outermostPipelined(loop: LoopDesign | undefined): LoopDesign | undefined {
  let outermost = loop;
  for (let outer = loop?.parent; outer; outer = outer.parent) if (outer.schedule === 'pipelined') outermost = outer;
  return outermost;
}

/** The time of a loop's own blocks, or of those outside all loops: one cycle an iteration, and whatever is beyond. */
function issueParts({ kernel, design }: TimedLaunch, counts: Float64Array, loop: LoopDesign | undefined): Part[] {
  const cycleNs = 1000 / design.clockMhz;
  const countOf = ({ block }: BlockDesign): number => counts[block.index];
  const blocks = kernel.blocks.filter((block) => block.loop === loop);
  const cycles = sumOf(blocks, (block) => countOf(block) * block.paceCycles);
  const iterations = counts[loop?.header.index ?? 0];
  const issueCycles = loop?.limit ? Math.min(cycles, iterations) : cycles;
  const subject = loop
    ? `${amount(iterations, 'iteration')} of the loop${onLine(loop.location)}`
    : 'code outside loops';
  return [
    { id: 'issue', ns: issueCycles * cycleNs, describe: () => `${subject}, at ${figure(design.clockMhz)} MHz` },
    {
      id: slowLoopCause(loop),
      ns: (cycles - issueCycles) * cycleNs,
      describe: () => describeSlowLoop(loop, cycles / iterations),
    },
  ];
}
