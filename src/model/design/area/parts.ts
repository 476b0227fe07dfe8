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
  kernel: part(392),
  /** Work-item id counters and the unit's entry and exit. */
  computeUnit: part(135, 1.82),
  /** What a single work-item kernel with no host interface still needs. */
  autorunUnit: part(40),
  channel: part(12),

  /** One ALM of the operator tables, as Quartus packs it. */
  logicAlm: part(0.758),
  floatAlm: part(0.785),
  dsp: part(0, 0, 1),
  registerBit: part(0.506),
  /** One bit of width in a FIFO that delays a value past a short operation, or a long one. */
  shortDelayBit: part(0.478),
  delayBit: part(0.506, 0.0122),

  /** A loop of an NDRange kernel, and one bit of the values that each work-item takes through it. */
  loop: part(118, 1.02),
  liveBit: part(0.988, 0.021),
  /** The same for a single work-item kernel. */
  pipelinedLoop: part(134, 2.56),
  carriedBit: part(0.347),
  barrier: part(543, 2.14),
  barrierBit: part(2.65),
  /** What releases before 17 add for each of those bits in an NDRange kernel. */
  earlyLiveBit: part(2.85),

  ramBlock: part(0, 1),
  ramPort: part(46.9),
  ramPortByte: part(4.57),
  /** A table lookup, which never waits and needs no write path. */
  romPort: part(10),
  /** One byte of a port's width, in a memory whose accesses take turns. */
  arbiterByte: part(5.98),
  /** What releases before 17 add for a byte of a private array's ports, and on top of that in an NDRange kernel. */
  earlyPrivateByte: part(35.8),
  earlyItemByte: part(24.3, 0.435),

  /** The logic of these units, the realigner, the cache and the write-ack is for a memory with 64-byte words. */
  burstLoad: part(207),
  burstStore: part(250),
  streamingUnit: part(288),
  /** A unit with no buffers. */
  scalarUnit: part(571),
  atomicUnit: part(619, 1.84),
  realigner: part(451, 6.23),
  loadCache: part(504, 3.4),
  writeAck: part(92.5, 1.04),
  /** One used byte of a unit's width. */
  unitByte: part(6.7),
  realignerByte: part(7.69),
  /** A unit's data FIFOs, for each RAM block of their width. From release 20 a store keeps them in MLABs. */
  loadFifo: part(0, 1.1),
  storeFifo: part(0, 0.901),
  streamFifo: part(0, 0.403),
  mlabFifo: part(17.5),
  /** The counters that `-profile` adds to a unit. */
  profileCounters: part(221),
  /** The unit that fills the constant cache, and one port with its copy of the cache. */
  constantCache: part(1500, 10),
  constantPort: part(415, 13.7),

  /** Stratix 10 has registers in its routing, and pipelines its DSP blocks and units more deeply for them. */
  hyperRegisterBit: part(0.0972),
  hyperDsp: part(33.5),
  hyperUnit: part(999, 3.06),
  hyperUnitByte: part(9.45, 0.047),
  hyperRealignerByte: part(19.7, 0.0732),

  /** The rings to one bank of 64-byte words: half the vendor's estimate for two banks, less its two ports. */
  interconnectBank: part(2130, 24),
  /** A unit's share of the arbiters and the return path between kernels and memory banks. */
  interconnectPort: part(1140, 10.7),
  /** In the Pro edition: Quartus's kernel system less its kernels, over 8 Arria 10 designs with 3 to 72 ports. */
  proInterconnectPort: part(400),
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
