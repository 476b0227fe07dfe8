import { maxOf, sumOf } from '../../support/collections.js';
import { product, ratio } from '../../support/numbers.js';
import type { SimulatedLaunch } from './simulation/launch.js';
import type { UnitTraffic } from './traffic.js';
import { type KernelActivity, MAX_LISTED_GROUPS, type TimedLaunch, type UnitActivity } from './types.js';

/** The kernel's pipeline worked from `fromNs` to `toNs` of a launch that took `durationNs`. */
export interface Working {
  fromNs: number;
  toNs: number;
  durationNs: number;
}

export function activityOf(
  launch: TimedLaunch,
  simulated: SimulatedLaunch,
  traffic: UnitTraffic[],
  working: Working,
): KernelActivity {
  const { kernel, design, range } = launch;
  const groups = kernel.style === 'ndrange' ? product(range.global) / product(range.local) : 1;
  const cycles = ((working.toNs - working.fromNs) * design.clockMhz) / 1000;
  const { busyUnits } = simulated;
  const share = (count: number, copies: number): number => Math.min(ratio(count, copies * cycles), 1);
  return {
    clockMhz: design.clockMhz,
    workItems: product(range.global),
    groups,
    units: unitsOf(simulated, groups, kernel.computeUnits, working),
    ports: traffic.map(({ unit, copies, requestedBytes, words, bursts, requests, stall }) => ({
      direction: unit.direction,
      kind: unit.kind,
      argument: kernel.kernel.parameters[unit.argument ?? -1]?.name,
      location: unit.location,
      requestedBytes: Math.round(requestedBytes),
      dramBytes: Math.round(words * 2 ** simulated.wordShift),
      burstWords: ratio(words, bursts),
      stall: share(stall, busyUnits),
      occupancy: share(requests, copies),
      bytesPerNs: requestedBytes / working.durationNs,
    })),
    loops: simulated.pipeline.levels.flatMap(({ loop, hardware }, index) => {
      const iterations = Math.ceil(simulated.exactPasses[index] / kernel.simd);
      if (!loop || hardware.collapses || iterations === 0) return [];
      const occupancy = share(iterations, busyUnits);
      // A new invocation may wait in the very cycles in which an older one issues.
      const stall = Math.min(share(simulated.levels[index].held, busyUnits), 1 - occupancy);
      return { location: loop.location, iterations, stall, occupancy };
    }),
  };
}

function unitsOf(simulated: SimulatedLaunch, groups: number, built: number, { fromNs, toNs }: Working): UnitActivity[] {
  const nsACycle = (toNs - fromNs) / simulated.cycles;
  const shares = simulated.computeUnits.map((unit) => unit.groups || Number(unit.busy > 0));
  const total = sumOf(shares, (share) => share);
  let before = 0;
  const units = Array.from({ length: built }, (_, unit): UnitActivity => {
    const share = shares[unit] ?? 0;
    before += share;
    const groupCount = Math.round((before * groups) / total) - Math.round(((before - share) * groups) / total);
    return { unit, groupCount, busyNs: Math.floor((simulated.computeUnits[unit]?.busy ?? 0) * nsACycle), groups: [] };
  });
  const at = (cycle: number): number => Math.min(Math.floor(fromNs + cycle * nsACycle), Math.floor(toNs));
  const spans = simulated.groups.toSorted((a, b) => a.group - b.group);
  const listed = Math.min(groups, MAX_LISTED_GROUPS);
  if (spans.length === listed && simulated.dispatchedGroups === groups) {
    const stretch = groups === listed ? simulated.cycles / maxOf(spans, ({ end }) => end, 1) : 1;
    for (const { group, unit, start, end } of spans) {
      units[unit].groups.push({ group, startNs: at(start * stretch), endNs: at(end * stretch) });
    }
    return units;
  }
  // The groups that were not simulated follow the pattern of those that were, evenly over each unit's time.
  const isSameSize = simulated.dispatchedGroups === groups;
  const residency = isSameSize
    ? ratio(
        sumOf(spans, ({ start, end }) => end - start),
        spans.length,
      )
    : 0;
  const hasRoom = (unit: UnitActivity): boolean => unit.groups.length < unit.groupCount;
  for (let group = 0; group < listed; group++) {
    const usual = units[spans[group % spans.length]?.unit ?? group % built];
    const unit = hasRoom(usual) ? usual : (units.find(hasRoom) as UnitActivity);
    const length = Math.max(residency, simulated.cycles / unit.groupCount);
    const start = ratio(unit.groups.length * Math.max(simulated.cycles - length, 0), unit.groupCount - 1);
    unit.groups.push({ group, startNs: at(start), endNs: at(start + length) });
  }
  return units;
}
