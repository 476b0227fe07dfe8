import type { FpgaBoard } from '../../../boards/board.js';
import { sumOf } from '../../../support/collections.js';
import type { KernelContext } from '../context.js';
import type { KernelDesign, LoadStoreUnit } from '../types.js';
import { type Inventory, type Item, mergeInventories, ramBlocksFor } from './parts.js';

/** The prices of units are for a memory with words of this size. */
const PRICED_WORD_BYTES = 64;
const PRINTF_BYTES = 32;

type Unit = Pick<LoadStoreUnit, 'kind' | 'direction' | 'widthBytes' | 'aligned' | 'writeAck' | 'cacheBytes'>;

function unitParts(unit: Unit, isRunOnce: boolean, { board, technology, options }: KernelContext): Inventory {
  const { kind, direction, widthBytes, cacheBytes } = unit;
  const { wordBytes } = board.memory;
  if (kind === 'constant-cache') return { constantPort: 1, unitByte: widthBytes };
  // Most of a unit is registers and multiplexers as wide as the memory's word.
  const word = wordBytes / PRICED_WORD_BYTES;
  const fifo = ramBlocksFor(board, 8 * Math.max(wordBytes, widthBytes), 1);
  const parts: Inventory = { unitByte: widthBytes, profileCounters: options.profile ? 1 : 0 };
  if (kind === 'atomic') parts.atomicUnit = word;
  else if (kind === 'simple' || kind === 'pipelined' || isRunOnce) return { ...parts, scalarUnit: word };
  else if (kind !== 'burst-coalesced') Object.assign(parts, { streamingUnit: word, streamFifo: fifo });
  else if (direction === 'read') Object.assign(parts, { burstLoad: word, loadFifo: fifo });
  else Object.assign(parts, { burstStore: word, [technology.release >= 20 ? 'logicFifo' : 'storeFifo']: fifo });
  if (kind === 'burst-coalesced' && board.family === 'stratix-10') parts.deepUnit = 1;
  if (!unit.aligned)
    Object.assign(parts, {
      realigner: word,
      [board.family === 'stratix-10' ? 'deepRealignerByte' : 'realignerByte']: widthBytes,
    });
  if (unit.writeAck) parts.writeAck = word;
  if (cacheBytes > 0 && kind === 'burst-coalesced')
    Object.assign(parts, { loadCache: word, ramBlock: Math.ceil((8 * cacheBytes) / board.ramBlockBits) });
  return parts;
}

/** The load/store units of one compute unit, and the store through which `printf` writes. */
export function unitItems(context: KernelContext, units: LoadStoreUnit[]): Item[] {
  const { graph, shape } = context;
  const items = units
    .filter(({ remainder }) => !remainder)
    .map((unit): Item => {
      const isRunOnce = shape.style === 'single-work-item' && !graph.flow.loopOf(unit.block);
      return {
        inventory: mergeInventories([unitParts(unit, isRunOnce, context)], unit.copies),
        location: unit.location,
      };
    });
  const printf = graph.instructions.find(({ op }) => op === 'printf');
  if (!printf) return items;
  const store: Unit = {
    kind: 'burst-coalesced',
    direction: 'write',
    widthBytes: PRINTF_BYTES,
    aligned: true,
    writeAck: false,
    cacheBytes: 0,
  };
  return [...items, { inventory: unitParts(store, false, context), location: printf.location }];
}

export function constantCacheOf(units: LoadStoreUnit[], board: FpgaBoard): Inventory {
  const port = units.find(({ kind }) => kind === 'constant-cache');
  return port ? { constantCache: 1, ramBlock: ramBlocksFor(board, 32, port.cacheBytes / 4) } : {};
}

/** The ports that the kernels have on the memory interconnect. */
export function countPorts(kernels: KernelDesign[]): number {
  const portsOf = ({ kind, copies, remainder }: LoadStoreUnit): number =>
    remainder || kind === 'constant-cache' ? 0 : copies;
  return sumOf(kernels, ({ computeUnits, loadStoreUnits }) => computeUnits * sumOf(loadStoreUnits, portsOf));
}

/** What joins the units to memory, which a board's own logic does not include. A single bank needs no rings. */
export function interconnectOf({ memory }: FpgaBoard, kernels: KernelDesign[]): Inventory {
  const word = memory.wordBytes / PRICED_WORD_BYTES;
  const ports = countPorts(kernels);
  const isInterleaved = ports > 0 && memory.banks > 1 && !memory.locations;
  return { interconnectPort: ports * word, interconnectBank: isInterleaved ? memory.banks * word : 0 };
}
