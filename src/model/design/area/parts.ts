import type { FpgaBoard } from '../../../boards/board.js';
import type { SourceLocation } from '../../../compiler/ir/types.js';
import { groupBy, sumOf } from '../../../support/collections.js';
import type { Area, LineArea } from '../types.js';

function part(alms: number, ramBlocks = 0, dsps = 0): Area {
  return { alms, ramBlocks, dsps };
}

/**
 * What each part of a design takes: ALMs, RAM blocks and DSPs. validation/spector/fit.ts names the figures that
 * are fitted to Spector's Stratix V designs, and prints them. The others say where they are from, or are assumed.
 */
export const PARTS = {
  /** Argument registers, the start and finish logic, and the work-group dispatcher. */
  kernel: part(456),
  /** Work-item id counters and the unit's entry and exit. */
  computeUnit: part(248, 2),
  /** What a single work-item kernel with no host interface still needs. */
  autorunUnit: part(40),
  /** An ALM of arithmetic, by the operator tables. */
  logicAlm: part(1),
  dsp: part(0, 0, 1),
  registerBit: part(0.142),
  /** One bit of width in a FIFO that delays a value past a long operation. */
  delayBit: part(0.283, 1 / 40),
  loop: part(94.9),
  /** One bit of width of the values that pass through a loop or a barrier. */
  liveBit: part(3.24),
  barrier: part(430),
  ramBlock: part(0, 1),
  ramPort: part(71.9),
  /** A table lookup, which never waits and needs no write path. */
  romPort: part(10),
  /** One byte of a port's width, in a memory whose accesses take turns. */
  arbiterByte: part(7.44),
  ramPortByte: part(3.34),
  /** The logic of these units, the realigner, the cache and the write-ack is for a memory with 64-byte words. */
  burstLoad: part(1190),
  burstStore: part(506),
  /** The request and data FIFOs of a burst-coalesced unit. */
  unitFifos: part(0, 7.96),
  streamingUnit: part(272),
  /** Loads or stores one address, outside any loop or again and again. */
  scalarUnit: part(150),
  /** One byte of a load or store unit's width. */
  unitByte: part(10.3),
  realigner: part(435, 5.52),
  /** Inferred from the vendor's estimates for a Stratix V. Those for a Stratix 10 give 1,420. */
  loadCache: part(1740),
  writeAck: part(900, 8),
  atomicUnit: part(1500, 16),
  constantPort: part(250, 2),
  /** The rings to one bank of 64-byte words: half the vendor's estimate for two banks, less its two ports. */
  interconnectBank: part(2130, 24),
  /** A unit's share of the arbiters and the return path between kernels and memory banks. */
  interconnectPort: part(251, 2),
  channel: part(12),
  floatAlm: part(1),
  shortDelayBit: part(0.3),
  pipelinedLoop: part(150),
  carriedBit: part(0.5),
  barrierBit: part(2),
  profileCounters: part(300),
  streamFifo: part(0, 0.7),
  loadFifo: part(0, 1),
  storeFifo: part(0, 1),
  logicFifo: part(24),
  deepUnit: part(1000),
  deepRealignerByte: part(20),
  realignerByte: part(10),
  constantCache: part(1500, 10),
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
