import type { FpgaBoard } from '../../boards/board.js';
import type { ChannelOutcome } from '../../exec/channels/activity.js';
import { maxBy, sumOf } from '../../support/collections.js';
import { product } from '../../support/numbers.js';
import type { Estimate, Part } from './demand.js';
import { busyNs } from './dram.js';
import { memoryStalls } from './memory-stalls.js';
import { runNdRange } from './ndrange.js';
import { operationsOf } from './operations.js';
import { atomicPorts, portActivity, portsOf } from './ports.js';
import { runSingleWorkItem } from './single-work-item.js';
import type { TimedLaunch } from './types.js';
import { amount, figure } from './wording.js';

export function launchPart(launchNs: number, starts = 1): Part {
  const again = starts > 1 ? `, for each of ${amount(starts, 'work-item')} that this single work-item kernel got` : '';
  return {
    id: 'launch',
    ns: launchNs * starts,
    describe: () => `the start signal and the completion interrupt${again}`,
  };
}

export function estimateFpgaKernel(launch: TimedLaunch, board: FpgaBoard): Estimate {
  const { kernel, design } = launch;
  const { memory, driver } = board;
  const run = kernel.style === 'ndrange' ? runNdRange(launch, board) : runSingleWorkItem(launch);
  const ports = portsOf(launch, memory, (unit) => ({
    lanes: unit.lanes,
    laneCount: unit.lanes === 'single' ? 1 : kernel.simd,
    groupItems: run.groupItems,
    ...run.turnsAt(unit),
    cacheBytes: unit.cacheBytes,
    groups: run.groups,
    busyUnits: run.busyUnits,
  }));

  const stages = run.stages.map((stage) => {
    const pipelineNs = sumOf(stage.parts, nsOf);
    const phase = {
      pipelineNs,
      ports: ports.filter((port) => stage.units.has(port.unit)),
      busiestShare: run.busiestShare,
    };
    const stalls = memoryStalls(phase, board, design.clockMhz);
    const parts = [...stage.parts, ...stalls.parts];
    return { ...stalls, parts, ns: sumOf(parts, nsOf), bottleneck: stalls.bottleneck ?? maxBy(stage.parts, nsOf) };
  });
  const longest = maxBy(stages, nsOf);
  const fixed = [launchPart(driver.launchNs, run.starts), run.fill];
  const totalNs = sumOf(stages, nsOf) + sumOf(fixed, nsOf);
  const banks = [...longest.banks.keys()];

  return {
    leadNs: driver.submitNs,
    parts: [...fixed, ...stages.flatMap((stage) => stage.parts)],
    bottleneck: sumOf(stages, nsOf) > sumOf(fixed, nsOf) ? longest.bottleneck : maxBy(fixed, nsOf),
    bankNs: banks.map((bank) => sumOf(stages, (stage) => busyNs(stage.banks[bank]))),
    traffic: {
      streams: longest.streams,
      rowExposure: banks.map((bank) => sumOf(stages, (stage) => stage.banks[bank].exposedNs) / totalNs),
      interconnectWords: (sumOf(stages, (stage) => stage.interconnectWords) * 1000) / design.clockMhz / totalNs,
    },
    operations: () =>
      operationsOf(
        launch,
        ports.flatMap((port) => (port.unit.kind === 'atomic' ? atomicPorts(port) : port)),
        memory,
      ),
    activity: (stretch) => ({
      clockMhz: design.clockMhz,
      workItems: product(launch.range.global),
      groups: run.groups,
      // Half of the launch cost is the start signal, and half the interrupt.
      units: run.units(
        Math.floor((driver.launchNs / 2) * stretch),
        Math.floor((totalNs - driver.launchNs / 2) * stretch),
      ),
      ports: ports.map((port) => portActivity(port, launch, memory)),
    }),
  };
}

/** The channel network has timed this launch already. The estimate supplies what it did, and words for the time. */
export function estimateChannelKernel(launch: TimedLaunch, outcome: ChannelOutcome, board: FpgaBoard): Estimate {
  const alone = estimateFpgaKernel(launch, board);
  const fixed = alone.parts.filter((part) => part.id === 'launch' || part.id === 'pipeline-fill');
  const working = alone.parts.filter((part) => !fixed.includes(part));
  const workingNs = sumOf(working, nsOf);
  const busy: Part[] =
    workingNs > 0
      ? working.map((part) => ({ ...part, ns: (part.ns * outcome.busyNs) / workingNs }))
      : [{ id: 'issue', ns: outcome.busyNs, describe: () => `its own work, at ${figure(launch.design.clockMhz)} MHz` }];
  const parts: Part[] = [
    launchPart(board.driver.launchNs),
    { ...fixed[1], ns: outcome.drainNs },
    ...busy,
    {
      id: 'channels',
      ns: outcome.stalledNs,
      describe: () => `waiting on channels, where ${outcome.paceSetter} sets the pace`,
    },
  ];
  const stretched = sumOf(parts, nsOf) / sumOf(alone.parts, nsOf);
  const { activity } = alone;
  return { ...alone, parts, bottleneck: undefined, activity: activity && ((stretch) => activity(stretch * stretched)) };
}

function nsOf({ ns }: { ns: number }): number {
  return ns;
}
