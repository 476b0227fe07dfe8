import type { GpuBoard } from '../../boards/board.js';
import { maxBy, sumOf } from '../../support/collections.js';
import { counted, formatNumber } from '../../support/format.js';
import { product, ratio } from '../../support/numbers.js';
import type { OperationClass } from '../design/types.js';
import { type Estimate, launchPart, type Part } from './demand.js';
import { type GpuTraffic, gpuTrafficOf } from './gpu-traffic.js';
import { wordNs } from './memory-time.js';
import { entriesOf, operationsOf, operationTotals } from './operations.js';
import { MAX_LISTED_GROUPS, type TimedLaunch, type UnitActivity } from './types.js';

type Pipe = 'floatLanes' | 'doubleLanes' | 'specialLanes';

/** The pipe that each operation goes down, and its instructions there. Those above 1 are assumed. */
const COSTS: Record<OperationClass, [Pipe, number]> = {
  floatAdd: ['floatLanes', 1],
  floatMultiply: ['floatLanes', 1],
  floatMultiplyAdd: ['floatLanes', 1],
  floatDivide: ['specialLanes', 2],
  floatFunction: ['specialLanes', 2],
  doubleAdd: ['doubleLanes', 1],
  doubleMultiply: ['doubleLanes', 1],
  doubleMultiplyAdd: ['doubleLanes', 1],
  doubleDivide: ['doubleLanes', 10],
  doubleFunction: ['doubleLanes', 20],
  integer: ['floatLanes', 1],
  integerMultiply: ['specialLanes', 1],
  integerDivide: ['specialLanes', 8],
};

/** Assumed: the bytes that a compute unit gets from the L2 cache in a cycle. */
const CACHE_BYTES_PER_CYCLE = 64;
/** Assumed: a compute unit takes about this long to set up a work-group. */
const GROUP_START_CYCLES = 32;

interface Occupancy {
  groups: number;
  groupItems: number;
  /** A group's size in whole warps. */
  paddedItems: number;
  resident: number;
  /** The groups that the busiest compute unit runs. */
  busiest: number;
}

export function estimateGpuKernel(launch: TimedLaunch, board: GpuBoard): Estimate {
  const { memory, driver } = board;
  const occupancy = occupancyOf(launch, board);
  const ports = gpuTrafficOf(launch, board);
  const compute = computeParts(launch, board, occupancy);
  const computeNs = sumOf(compute, (part) => part.ns);
  const moving = memoryParts(ports, board);
  const memoryNs = sumOf(moving, (part) => part.ns);

  // The slower of the two hides the other, but for the first wave's loads and the last wave's stores.
  const exposed = 1 / Math.ceil(occupancy.busiest / occupancy.resident);
  const [slower, faster] = computeNs >= memoryNs ? [compute, moving] : [moving, compute];
  const parts = [launchPart(driver.launchNs), ...slower, ...faster.map((part) => ({ ...part, ns: part.ns * exposed }))];
  const totalNs = sumOf(parts, (part) => part.ns);
  const workNs = totalNs - driver.launchNs;
  return {
    leadNs: driver.submitNs,
    parts,
    bottleneck: workNs > driver.launchNs ? maxBy(slower, (part) => part.ns) : parts[0],
    bankNs: Array(memory.banks).fill(memoryNs),
    computeLoad: (Math.min(1, occupancy.groups / (occupancy.resident * board.computeUnits)) * workNs) / totalNs,
    operations: () => operationsOf(launch, ports, memory.wordBytes),
    activity: (durationNs, stretch) => ({
      clockMhz: board.clockMhz,
      workItems: product(launch.range.global),
      groups: occupancy.groups,
      units: listGroups(occupancy, board, (driver.launchNs / 2) * stretch, workNs * stretch),
      ports: ports.map(({ unit, argument, direction, requestedBytes, words }) => ({
        direction,
        kind: unit.kind,
        argument: launch.kernel.kernel.parameters[argument ?? -1]?.name,
        location: unit.location,
        requestedBytes: Math.round(requestedBytes),
        dramBytes: Math.round(words * memory.wordBytes),
        burstWords: 1,
        stall: 0,
        occupancy: 0,
        bytesPerNs: requestedBytes / durationNs,
      })),
      loops: [],
    }),
  };
}

function occupancyOf({ range, kernel }: TimedLaunch, board: GpuBoard): Occupancy {
  const groupItems = product(range.local);
  const groups = product(range.global) / groupItems;
  const paddedItems = Math.ceil(groupItems / board.warpSize) * board.warpSize;
  const room = Math.min(
    board.maxGroupsPerUnit,
    board.maxItemsPerUnit / paddedItems,
    board.localMemoryBytes / Math.max(1, kernel.localMemoryBytes),
  );
  const busiest = Math.ceil(groups / board.computeUnits);
  return { groups, groupItems, paddedItems, resident: Math.max(1, Math.floor(room)), busiest };
}

function computeParts(launch: TimedLaunch, board: GpuBoard, occupancy: Occupancy): Part[] {
  const { groups, groupItems, paddedItems, resident, busiest } = occupancy;
  const cycleNs = 1000 / board.clockMhz;
  const workItems = groups * groupItems;
  const instructions = { floatLanes: 0, doubleLanes: 0, specialLanes: 0 };
  for (const [kind, count] of entriesOf(operationTotals(launch, 1)))
    instructions[COSTS[kind][0]] += count * COSTS[kind][1];
  const { floatLanes, doubleLanes, specialLanes } = instructions;
  const local = localAccesses(launch);
  const total = floatLanes + doubleLanes + specialLanes + local;
  const unitCycles = Math.max(
    total / (board.floatLanes * board.issueEfficiency),
    doubleLanes / board.doubleLanes,
    specialLanes / board.specialLanes,
    local / board.warpSize,
  );

  const ideal = unitCycles / board.computeUnits;
  const padded = (unitCycles / workItems) * paddedItems * busiest;
  const chain = (total * board.arithmeticLatencyCycles + loadWaits(launch) * board.memory.latencyCycles) / workItems;
  const waves = Math.max(1, busiest / resident);
  const waited = Math.max(padded, waves * chain, busiest * GROUP_START_CYCLES);
  const warps = (Math.min(resident, busiest) * paddedItems) / board.warpSize;
  return [
    {
      id: 'arithmetic',
      ns: ideal * cycleNs,
      describe: () =>
        `${counted(total, 'instruction')} on ${board.computeUnits} compute units at ${board.clockMhz} MHz`,
    },
    {
      id: 'idle-units',
      ns: Math.max(0, padded - ideal) * cycleNs,
      describe: () =>
        `${counted(groups, 'work-group')} of ${formatNumber(groupItems)} do not fill whole warps of ${board.warpSize} ` +
        `on all ${board.computeUnits} compute units`,
    },
    {
      id: 'latency',
      ns: (waited - padded) * cycleNs,
      describe: () =>
        `a work-item needs ${counted(chain, 'cycle')}, with ${counted(warps, 'warp')} a unit to fill the waits`,
    },
  ];
}

function localAccesses({ kernel, profile }: TimedLaunch): number {
  return sumOf(kernel.kernel.blocks, (block) => {
    const accesses = block.instructions.filter(({ op, operands }) => {
      if (op !== 'load' && op !== 'store' && op !== 'atomic') return false;
      const { type } = operands[0];
      return type.kind === 'pointer' && type.space === 'local';
    });
    return accesses.length * profile.blockCounts[block.index];
  });
}

/** The loads of one block go out together, so a work-item waits for memory once in each block that has any. */
function loadWaits({ kernel, profile }: TimedLaunch): number {
  const loads = kernel.loadStoreUnits.filter((unit) => unit.direction === 'read');
  return sumOf([...new Set(loads.map((unit) => unit.block))], (block) => profile.blockCounts[block.index]);
}

function memoryParts(ports: GpuTraffic[], { memory, computeUnits, clockMhz }: GpuBoard): Part[] {
  const dramNs = (wordsOf: (port: GpuTraffic) => number): number =>
    sumOf(ports, (port) => wordsOf(port) * wordNs(memory, port.direction)) / memory.banks;
  const wantedWords = (port: GpuTraffic): number => Math.min(port.words, port.requestedBytes / memory.wordBytes);
  const wantedNs = dramNs(wantedWords);
  const touchedBytes = sumOf(ports, (port) => port.touchedWords) * memory.wordBytes;
  const cacheNs = (touchedBytes * 1000) / (CACHE_BYTES_PER_CYCLE * computeUnits * clockMhz);
  const wantedBytes = sumOf(ports, wantedWords) * memory.wordBytes;
  return [
    {
      id: 'memory-bandwidth',
      ns: wantedNs,
      describe: () => `${formatNumber(wantedBytes)} bytes at ${formatNumber(ratio(wantedBytes, wantedNs))} GB/s`,
    },
    {
      id: 'memory-waste',
      ns:
        Math.max(
          cacheNs,
          dramNs((port) => port.words),
        ) - wantedNs,
      describe: () => `warps ask for ${formatNumber(touchedBytes)} bytes in whole ${memory.wordBytes}-byte words`,
    },
  ];
}

/** Groups go round the compute units in turn, and each unit runs them in waves. */
function listGroups(occupancy: Occupancy, board: GpuBoard, fromNs: number, workNs: number): UnitActivity[] {
  const { groups, resident, busiest } = occupancy;
  const at = (turn: number): number => Math.floor(fromNs + (workNs * turn) / busiest);
  return Array.from({ length: board.computeUnits }, (_, unit) => {
    const countBelow = (limit: number): number => Math.max(0, Math.ceil((limit - unit) / board.computeUnits));
    const groupCount = countBelow(groups);
    const listed = Array.from({ length: countBelow(Math.min(groups, MAX_LISTED_GROUPS)) }, (_, turn) => {
      const wave = turn - (turn % resident);
      const endNs = at(Math.min(wave + resident, groupCount));
      return { group: turn * board.computeUnits + unit, startNs: at(wave), endNs };
    });
    return { unit, groupCount, busyNs: at(groupCount) - at(0), groups: listed };
  });
}
