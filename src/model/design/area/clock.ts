import type { FpgaBoard, FpgaFamily } from '../../../boards/board.js';
import { maxOf, sumOf } from '../../../support/collections.js';
import type { Area, KernelDesign, OnChipMemory } from '../types.js';
import { countPorts } from './memory-system.js';

/** What lengthens the clock period, each as a share of an empty design's. Fitted by validation/spector/fit.ts. */
const SLOWDOWNS = {
  /** For a chip full of kernel logic: longer and more crowded routes. */
  logic: 0.324,
  /** For each doubling of the ports on the memory interconnect. */
  ports: 0.0347,
  /** For each doubling of the compute units that one dispatcher feeds. */
  units: 0.0182,
  /** For a double-pumped bank `MAX_BANK_BLOCKS` deep, whose address and data wires span all those RAM blocks. */
  memorySpan: 1.18,
  /** For local memory, whose ports are joined to all of a unit's accesses. */
  localMemory: 0.0882,
};

type ClockFactors = Record<keyof typeof SLOWDOWNS, number>;

/** Assumed: the compiler adds register stages to the ports of a bank that is larger than this. */
const MAX_BANK_BLOCKS = 128;

/** The clock of an empty design, and the slowdowns that differ. docs/area.md says what each is fitted to. */
const FAMILY_CLOCKS: Record<FpgaFamily, { emptyMhz: number } & Partial<ClockFactors>> = {
  'cyclone-v': { emptyMhz: 166, logic: 0.22, ports: 0.08 },
  'stratix-v': { emptyMhz: 311 },
  'arria-10': { emptyMhz: 315 },
  'stratix-10': { emptyMhz: 370 },
};

export function clockFactors(board: FpgaBoard, kernels: KernelDesign[], area: Area): ClockFactors {
  const { resources, staticResources } = board;
  const ports = countPorts(kernels);
  const rams = kernels.flatMap(({ memories }) => memories).filter(({ implementation }) => implementation === 'ram');
  // A wide bank is columns of blocks side by side, each with its own wires. A double-pumped one has half the time.
  const spanOf = ({ bytes, privateCopies, banks, bankWidthBytes, doublePumped }: OnChipMemory): number => {
    const blocks = (8 * bytes * privateCopies) / banks / Math.ceil(bankWidthBytes / 4) / board.ramBlockBits;
    return Math.min(1, blocks / MAX_BANK_BLOCKS) * (doublePumped ? 1 : 0.5);
  };
  return {
    logic: Math.min(1, (area.alms - staticResources.alms) / resources.alms),
    ports: Math.log2(Math.max(ports, 1)),
    units: Math.log2(maxOf(kernels, ({ computeUnits, autorun }) => (autorun ? 1 : computeUnits), 1)),
    memorySpan: maxOf(rams, spanOf),
    localMemory: Number(rams.some(({ space }) => space === 'local')),
  };
}

export function estimateClockMhz(board: FpgaBoard, kernels: KernelDesign[], area: Area): number {
  const factors = clockFactors(board, kernels, area);
  const weights = { ...SLOWDOWNS, ...FAMILY_CLOCKS[board.family] };
  const names = Object.keys(SLOWDOWNS) as (keyof ClockFactors)[];
  const routed = 1 + sumOf(names, (name) => weights[name] * factors[name]);
  const loops = kernels.flatMap(({ loops }) => loops).filter(({ remainder }) => !remainder);
  const period = maxOf(loops, ({ slowLogic }) => slowLogic?.periods ?? 1, routed);
  return Math.round((10 * weights.emptyMhz) / period) / 10;
}
