import type { FpgaBoard } from '../../boards/board.js';
import type { ChannelTimes, KernelPace } from '../../exec/channels/activity.js';
import { sumOf } from '../../support/collections.js';
import { formatNumber } from '../../support/format.js';
import type { KernelDesign } from '../design/types.js';
import { type Estimate, launchPart, type Part } from './demand.js';
import type { KernelEstimate } from './fpga-kernel.js';
import { STALLS } from './simulation/result.js';
import type { Load, TimedLaunch } from './types.js';

/** The pace before anything has been simulated. It errs on the fast side, since time that is owed can still be added. */
export function nominalPace(kernel: KernelDesign): KernelPace {
  // The loops of an NDRange kernel all work at once.
  const together =
    kernel.style === 'ndrange' ? Math.max(kernel.loops.filter(({ children }) => children.length === 0).length, 1) : 1;
  return {
    blockCycles: Float64Array.from(kernel.blocks, ({ paceCycles }) => paceCycles / kernel.simd / together),
    latencyCycles: kernel.depthCycles,
    isExact: kernel.style !== 'ndrange' && kernel.loadStoreUnits.length === 0 && kernel.loops.length <= 1,
  };
}

/** The simulated time, as the cycles of each entry to the loops that it was counted at. */
export function simulatedPace({ kernel, design }: TimedLaunch, { simulated, parts }: KernelEstimate): Float64Array {
  const cycleNs = 1000 / design.clockMhz;
  const { blockCycles } = nominalPace(kernel);
  const stalls = STALLS.filter((stall) => stall !== 'fill');
  const cyclesOf = simulated.levels.map((level) => sumOf(stalls, (stall) => level[stall]));
  const stretch = sumOf(parts.filter(isWork), ({ ns }) => ns) / cycleNs / sumOf(cyclesOf, (cycles) => cycles);
  for (const [index, { head }] of simulated.pipeline.levels.entries()) {
    const passes = simulated.exactPasses[index];
    if (passes > 0) blockCycles[head.index] = (cyclesOf[index] * stretch) / passes;
  }
  return blockCycles;
}

/** Its load while it works, which leaves out the fixed cost of the launch. */
export function steadyLoad({ parts, bankNs, traffic }: Estimate): Load {
  const workingNs = sumOf(parts.filter(isWork), ({ ns }) => ns);
  const totalNs = sumOf(parts, ({ ns }) => ns);
  return scaledLoad({ bankLoad: bankNs.map((ns) => ns / totalNs), computeLoad: 0, traffic }, totalNs / workingNs);
}

export function scaledLoad({ bankLoad, computeLoad, traffic }: Load, factor: number): Load {
  const scale = (share: number): number => Math.min(share * factor, 1);
  return {
    bankLoad: bankLoad.map(scale),
    computeLoad,
    traffic: traffic && {
      streams: traffic.streams,
      rowExposure: traffic.rowExposure.map(scale),
      pathLoad: [scale(traffic.pathLoad[0]), scale(traffic.pathLoad[1])],
    },
  };
}

/** The channel network has timed this launch at the pace of its simulation, and adds what it waited for others. */
export function estimateChannelKernel(
  launch: TimedLaunch,
  alone: Estimate,
  outcome: ChannelTimes,
  board: FpgaBoard,
): Estimate {
  const working = alone.parts.filter(isWork);
  const workingNs = sumOf(working, ({ ns }) => ns);
  const ownNs = outcome.busyNs - outcome.contentionNs;
  const busy: Part[] =
    workingNs > 0
      ? working.map((part) => ({ ...part, ns: (part.ns * ownNs) / workingNs }))
      : [{ id: 'issue', ns: ownNs, describe: () => `its own work, at ${formatNumber(launch.design.clockMhz)} MHz` }];
  const channels: Part = {
    id: 'channels',
    ns: outcome.stalledNs,
    describe: () => `waiting on channels, where ${outcome.paceSetter} sets the pace`,
  };
  const fill = alone.parts.find(({ id }) => id === 'pipeline-fill') as Part;
  return {
    ...alone,
    parts: [launchPart(board.driver.launchNs), { ...fill, ns: outcome.drainNs }, ...busy, channels],
    bottleneck: channels.ns > outcome.busyNs / 4 ? undefined : alone.bottleneck,
  };
}

function isWork({ id }: Part): boolean {
  return id !== 'launch' && id !== 'pipeline-fill';
}
