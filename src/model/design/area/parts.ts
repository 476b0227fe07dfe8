import type { FpgaBoard } from '../../../boards/board.js';
import type { SourceLocation } from '../../../compiler/ir/types.js';
import { groupBy, sumOf } from '../../../support/collections.js';
import type { Area, LineArea } from '../types.js';

function part(alms: number, ramBlocks = 0, dsps = 0): Area {
  return { alms, ramBlocks, dsps };
}

/**
 * What each part of a design takes: ALMs, RAM blocks and DSP blocks. validation/area/guesses.ts names the figures that
 * are fitted to Quartus's results. The others follow from the hardware, or are assumed. See docs/area.md.
 */
export const PARTS = {
  /** Argument registers, the start and finish logic, and the work-group dispatcher. */
  kernel: part(366),
  /** Work-item id counters and the unit's entry and exit. */
  computeUnit: part(133, 1.68),
  /** What a single work-item kernel with no host interface still needs. */
  autorunUnit: part(40),
  channel: part(12),

  /** One ALM of the operator tables, as Quartus packs it. */
  logicAlm: part(0.768),
  floatAlm: part(0.786),
  dsp: part(0, 0, 1),
  registerBit: part(0.512),
  /** One bit of width in a FIFO that delays a value past a short operation, or a long one. */
  shortDelayBit: part(0.478),
  delayBit: part(0.502, 0.0119),

  /** A loop of an NDRange kernel, and one bit of the values that each work-item takes through it. */
  loop: part(114, 0.993),
  liveBit: part(0.937, 0.0187),
  /** The same for a single work-item kernel. */
  pipelinedLoop: part(128, 2.42),
  carriedBit: part(0.342),
  barrier: part(543, 2.17),
  barrierBit: part(2.8),
  /** What releases before 17 add for each of those bits in an NDRange kernel. */
  earlyLiveBit: part(2.79),

  ramBlock: part(0, 1),
  ramPort: part(47.4),
  ramPortByte: part(4.67),
  /** A table lookup, which never waits and needs no write path. */
  romPort: part(10),
  /** One byte of a port's width, in a memory whose accesses take turns. */
  arbiterByte: part(5.97),
  /** What releases before 17 add for a byte of a private array's ports, and on top of that in an NDRange kernel. */
  earlyPrivateByte: part(35.4),
  earlyItemByte: part(24.5, 0.431),

  /** The logic of these units, the realigner, the cache and the write-ack is for a memory with 64-byte words. */
  burstLoad: part(228),
  burstStore: part(279),
  streamingUnit: part(278),
  /** A unit with no buffers. */
  scalarUnit: part(581),
  atomicUnit: part(615, 1.84),
  realigner: part(429, 8.29),
  loadCache: part(471, 2.72),
  writeAck: part(99.5, 1.18),
  /** One used byte of a unit's width. */
  unitByte: part(6.75),
  realignerByte: part(7.78),
  /** A unit's data FIFOs, for each RAM block of their width. From release 20 a store keeps them in MLABs. */
  loadFifo: part(0, 1.17),
  storeFifo: part(0, 0.845),
  streamFifo: part(0, 0.41),
  mlabFifo: part(22.9),
  /** The counters that `-profile` adds to a unit. */
  profileCounters: part(221),
  /** The unit that fills the constant cache, and one port with its copy of the cache. */
  constantCache: part(1500, 10),
  constantPort: part(407, 13.2),

  /** Stratix 10 has registers in its routing, and pipelines its DSP blocks and units more deeply for them. */
  hyperRegisterBit: part(0.0973),
  hyperDsp: part(33.3),
  hyperUnit: part(990, 2.91),
  hyperUnitByte: part(9.5, 0.0455),
  hyperRealignerByte: part(19.8, 0.0706),

  /** The rings to one bank of 64-byte words: half the vendor's estimate for two banks, less its two ports. */
  interconnectBank: part(2130, 24),
  /** A unit's share of the arbiters and the return path between kernels and memory banks. */
  interconnectPort: part(1170, 10.8),
} satisfies Record<string, Area>;

export type Part = keyof typeof PARTS;
export type Inventory = Partial<Record<Part, number>>;

/** Parts that serve one purpose, and the line that they are for. */
export interface Item {
  inventory: Inventory;
  location?: SourceLocation;
}

export function entriesOf(inventory: Inventory): [Part, number][] {
  return Object.entries(inventory) as [Part, number][];
}

export function mergeInventories(inventories: Inventory[], copies = 1): Inventory {
  const merged: Inventory = {};
  for (const [name, count] of inventories.flatMap(entriesOf)) merged[name] = (merged[name] ?? 0) + count * copies;
  return merged;
}

function areaFrom(amountOf: (resource: keyof Area) => number): Area {
  return { alms: amountOf('alms'), ramBlocks: amountOf('ramBlocks'), dsps: amountOf('dsps') };
}

export function priceOf(inventory: Inventory): Area {
  return areaFrom((resource) =>
    Math.ceil(sumOf(entriesOf(inventory), ([name, count]) => count * PARTS[name][resource])),
  );
}

export function priceLines(items: Item[]): LineArea[] {
  const lines = groupBy(items, ({ location }) => location && `${location.line} ${location.file}`);
  return [...lines.values()].flatMap((together) => {
    const [{ location }] = together;
    return location ? [{ location, area: priceOf(mergeInventories(together.map(({ inventory }) => inventory))) }] : [];
  });
}

export function totalArea(items: { area: Area }[]): Area {
  return areaFrom((resource) => sumOf(items, ({ area }) => area[resource]));
}

/** A RAM block is at most 40 bits wide, and at widths that are powers of two its parity bits go unused. */
export function ramBlocksFor(board: FpgaBoard, widthBits: number, depth: number, whole = true): number {
  const byCapacity = (widthBits * depth) / (board.ramBlockBits * 0.8);
  return whole ? Math.ceil(Math.max(widthBits / 40, byCapacity)) : byCapacity;
}
