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
  kernel: part(395),
  /** Work-item id counters and the unit's entry and exit. */
  computeUnit: part(132, 1.64),
  /** What a single work-item kernel with no host interface still needs. */
  autorunUnit: part(40),
  channel: part(12),

  /** One ALM of the operator tables, as Quartus packs it. */
  logicAlm: part(0.758),
  floatAlm: part(0.789),
  dsp: part(0, 0, 1),
  /** Counts those of the DSP blocks that logic could replace cheaply. */
  narrowMultiplier: part(0),
  registerBit: part(0.424),
  /** One bit of width in a FIFO that delays a value past a short operation, or a long one. */
  shortDelayBit: part(0.478),
  delayBit: part(0.498, 0.0123),

  /** A loop of an NDRange kernel, and one bit of the values that each work-item takes through it. */
  loop: part(117, 0.972),
  liveBit: part(1, 0.0229),
  /** The same for a single work-item kernel. */
  pipelinedLoop: part(139, 2.52),
  carriedBit: part(0.362),
  barrier: part(536, 2.21),
  barrierBit: part(2.47),
  /** What releases before 17 add for each of those bits in an NDRange kernel. */
  earlyLiveBit: part(3.08),

  ramBlock: part(0, 1),
  ramPort: part(46.7),
  ramPortByte: part(4.47),
  /** A table lookup, which never waits and needs no write path. */
  romPort: part(10),
  /** One byte of a port's width, in a memory whose accesses take turns. */
  arbiterByte: part(5.94),
  /** What releases before 17 add for a byte of a private array's ports, and on top of that in an NDRange kernel. */
  earlyPrivateByte: part(39.3),
  earlyItemByte: part(21.3, 0.456),

  /** The logic of these units, the realigner, the cache and the write-ack is for a memory with 64-byte words. */
  burstLoad: part(207),
  burstStore: part(254),
  streamingUnit: part(280),
  /** A unit with no buffers. */
  scalarUnit: part(548),
  atomicUnit: part(627, 1.83),
  realigner: part(486, 6.8),
  loadCache: part(509, 3.47),
  writeAck: part(93.8, 1.06),
  /** One used byte of a unit's width. */
  unitByte: part(6.58),
  realignerByte: part(7.75),
  /** A unit's data FIFOs, for each RAM block of their width. From release 20 a store keeps them in MLABs. */
  loadFifo: part(0, 1.1),
  storeFifo: part(0, 0.89),
  streamFifo: part(0, 0.409),
  mlabFifo: part(17.6),
  /** The counters that `-profile` adds to a unit. */
  profileCounters: part(222),
  /** The unit that fills the constant cache, and one port with its copy of the cache. */
  constantCache: part(1500, 10),
  constantPort: part(472, 13.3),

  /** Stratix 10 has registers in its routing, and pipelines its DSP blocks and units more deeply for them. */
  hyperRegisterBit: part(0.0971),
  hyperDsp: part(33.6),
  hyperUnit: part(998, 3.11),
  hyperUnitByte: part(9.49, 0.0471),
  hyperRealignerByte: part(19.6, 0.0726),

  /** The rings to one bank of 64-byte words: half the vendor's estimate for two banks, less its two ports. */
  interconnectBank: part(2130, 24),
  /** A unit's share of the arbiters and the return path between kernels and memory banks. */
  interconnectPort: part(1160, 10.7),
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
