import type { FpgaBoard } from '../../boards/board.js';
import type { WorkProfile } from '../../exec/launch.js';
import { maxBy, maxOf, sumOf } from '../../support/collections.js';
import { product, ratio } from '../../support/numbers.js';
import type { LoadStoreUnit, LoopDesign } from '../design/types.js';
import { addon, type UnitTotals, type Workload } from './addon.js';
import type { Part } from './demand.js';
import { GroupCosts } from './group-cost.js';
import { describeSlowLoop, hardwareCounts, type PipelineRun, slowLoopCause, type Turns } from './pipeline.js';
import { MAX_LISTED_GROUPS, type TimedLaunch, type UnitActivity } from './types.js';
import { amount, figure, onLine } from './wording.js';

/** A launch with more groups is scaled up from this many, spread over its range. The scaling is good to about 1%. */
const SIMULATED_GROUPS = 2 ** 17;
/** A limit on groups in flight that is higher than this never binds. */
const MAX_PIPELINE_DEPTH = 2 ** 16;

/** A kernel that takes a work-item, or a SIMD bundle of them, each cycle, and whose loops interleave work-items. */
export function runNdRange(launch: TimedLaunch, board: FpgaBoard): PipelineRun {
  const { kernel, design, range, profile } = launch;
  const workItems = product(range.global);
  const groupItems = kernel.groupInvariant ? workItems : product(range.local);
  const bundles = Math.ceil(groupItems / kernel.simd);
  const costs = new GroupCosts(kernel, hardwareCounts(launch), workItems, bundles, imbalanceIn(profile));
  const depth = Math.max(1, kernel.depthCycles);
  const limited = kernel.groupsInFlight <= MAX_PIPELINE_DEPTH;
  const workload: Workload = {
    groups: workItems / groupItems,
    units: kernel.computeUnits,
    queueDepth: board.groupQueueDepth,
    groupsInFlight: limited ? kernel.groupsInFlight : 0,
    bundles,
    capacity: depth + (kernel.hasBarrier ? bundles : 0),
    depth,
    issue: costs.issue(),
    residency: costs.residency(),
    itemLatency: costs.itemLatency(),
    loopWork: profile.loopWork,
  };
  const units = dispatch(workload);
  const cycles = maxOf(units, (unit) => unit.end);
  return {
    fill: {
      id: 'pipeline-fill',
      ns: (depth * 1000) / design.clockMhz,
      describe: () => `a pipeline ${amount(depth, 'cycle')} deep`,
    },
    stages: [{ parts: splitCycles(launch, workload, costs, units), units: new Set(kernel.loadStoreUnits) }],
    groups: workload.groups,
    groupItems,
    busyUnits: units.filter((unit) => unit.groups > 0).length,
    busiestShare: maxOf(units, (unit) => unit.issue) / sumOf(units, (unit) => unit.issue),
    starts: 1,
    turnsAt: (unit) => turnsAt(launch, unit, groupItems),
    units: (fromNs, toNs) => listGroups(workload, units, (cycle) => (cycle * (toNs - fromNs)) / cycles, fromNs),
  };
}

/** Imbalance is measured in the first groups. Where those do less than the rest, it counts for that much less. */
function imbalanceIn({ loopImbalance, loopWork }: WorkProfile): (loop: LoopDesign) => number {
  const totalWork = loopWork.reduce((total, work) => total + work, 0);
  const weight = Math.min(1, ratio(loopWork[0] * loopWork.length, totalWork));
  return (loop) => 1 + ((loopImbalance.get(loop.header.index) ?? 1) - 1) * weight;
}

function dispatch(workload: Workload): UnitTotals[] {
  const simulated = Math.min(workload.groups, SIMULATED_GROUPS);
  const units = addon().dispatchSample(workload, simulated);
  if (simulated === workload.groups) return units;
  const scale = workload.groups / simulated;
  const longer = (cycles: number): number => cycles + Math.max(0, cycles - workload.depth) * (scale - 1);
  const scaled = units.map(({ groups, issue, busy, end }) => ({
    groups: Math.floor(groups * scale),
    issue: issue * scale,
    busy: longer(busy),
    end: longer(end),
  }));
  scaled[0].groups += workload.groups - sumOf(scaled, (unit) => unit.groups);
  return scaled;
}

/** From the best that the hardware could do to what it did, one cause at a time. */
function splitCycles(launch: TimedLaunch, workload: Workload, costs: GroupCosts, units: UnitTotals[]): Part[] {
  const { kernel, design } = launch;
  const cycleNs = 1000 / design.clockMhz;
  const hottest = maxBy(kernel.blocks, (block) => costs.visits(block));
  const slowest = maxBy(kernel.blocks, (block) => costs.blockCycles(block));
  const busiest = maxOf(units, (unit) => unit.issue);
  const even = sumOf(units, (unit) => unit.issue) / workload.units;
  const passes = workload.groups * workload.bundles * costs.visits(hottest);
  const ideal = Math.min(even, passes / workload.units);
  const waiting = Math.max(0, maxOf(units, (unit) => unit.end) - workload.depth - busiest);

  const describeIssue = (): string => {
    const what = hottest.loop
      ? `${amount(passes, 'iteration')} of the loop${onLine(hottest.loop.location)}`
      : amount(passes, kernel.simd > 1 ? 'bundle' : 'work-item');
    const lanes = kernel.simd > 1 ? ` with ${kernel.simd} lanes` : '';
    const each = workload.units > 1 ? ` in each of ${workload.units} units` : '';
    return `${what}${lanes}, one a cycle${each} at ${figure(design.clockMhz)} MHz`;
  };
  const paced = costs.interval(slowest) > 1;
  return [
    { id: 'issue', ns: ideal * cycleNs, describe: describeIssue },
    {
      id: paced ? slowLoopCause(slowest.loop) : 'issue',
      ns: (even - ideal) * cycleNs,
      describe: paced ? () => describeSlowLoop(slowest.loop, costs.interval(slowest)) : describeIssue,
    },
    {
      id: 'idle-units',
      ns: Math.max(0, busiest - even) * cycleNs,
      describe: () => describeIdleUnits(launch, workload, units),
    },
    {
      id: workload.groupsInFlight > 0 ? 'barriers' : 'loop-dependence',
      ns: waiting * cycleNs,
      describe: () => describeWaiting(workload),
    },
  ];
}

function describeIdleUnits({ kernel }: TimedLaunch, workload: Workload, units: UnitTotals[]): string {
  const busy = units.filter((unit) => unit.groups > 0).length;
  const groups = amount(workload.groups, 'work-group');
  if (busy === workload.units) return `the work of ${groups} fell unevenly on ${workload.units} compute units`;
  const reason = kernel.groupInvariant
    ? 'the kernel cannot see its grouping, so it runs as one work-group'
    : `the launch has ${groups}, and a unit takes ${workload.queueDepth} before the next gets one`;
  return `${busy} of ${workload.units} compute units had work: ${reason}`;
}

function describeWaiting({ groupsInFlight, residency, itemLatency, bundles }: Workload): string {
  if (groupsInFlight === 0) {
    const latency = amount(itemLatency.fixed + itemLatency.loops, 'cycle');
    return `too few work-items to fill the loops, in which each takes its iterations in turn and needs ${latency}`;
  }
  const stay = amount(residency.fixed + residency.loops, 'cycle');
  return `a unit holds ${amount(groupsInFlight, 'work-group')} at a time, and each stays ${stay} to pass ${figure(bundles)} at its entrance`;
}

/** A loop is as full as it is deep, unless a barrier inside it makes whole groups go round together. */
function turnsAt({ kernel, range }: TimedLaunch, unit: LoadStoreUnit, groupItems: number): Turns {
  const { loop } = kernel.blocks[unit.block.index];
  if (!loop) return { interleavedItems: 1, groupsTogether: 1 };
  const items = Math.max(1, Math.round(loop.latencyCycles / loop.ii)) * kernel.simd;
  const hasBarrier = loop.blocks.some((block) => kernel.blocks[block.index].barriers > 0);
  if (!hasBarrier) return { interleavedItems: items, groupsTogether: 1 };
  const groupsTogether = Math.min(kernel.groupsInFlight, range.global[0] / range.local[0]);
  return { interleavedItems: groupItems * groupsTogether, groupsTogether };
}

function listGroups(
  workload: Workload,
  totals: UnitTotals[],
  toNs: (cycles: number) => number,
  fromNs: number,
): UnitActivity[] {
  const units = totals.map(
    ({ groups, busy }, unit): UnitActivity => ({
      unit,
      groupCount: groups,
      busyNs: Math.round(toNs(busy)),
      groups: [],
    }),
  );
  const lastCycle = maxOf(totals, (unit) => unit.end);
  const at = (cycle: number): number => Math.round(fromNs + toNs(Math.min(cycle, lastCycle)));
  const spans = addon().dispatchFirst(workload, Math.min(workload.groups, MAX_LISTED_GROUPS));
  for (const [group, { unit, start, end }] of spans.entries()) {
    units[unit].groups.push({ group, startNs: at(start), endNs: at(end) });
  }
  return units;
}
