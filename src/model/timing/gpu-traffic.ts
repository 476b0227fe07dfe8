import type { GpuBoard } from '../../boards/board.js';
import type { AccessSample } from '../../exec/trace/trace.js';
import { groupBy, maxOf, sumOf } from '../../support/collections.js';
import { product } from '../../support/numbers.js';
import type { LoadStoreUnit } from '../design/types.js';
import type { Moved } from './operations.js';
import type { TimedLaunch } from './types.js';

/** What one access did over a launch. A word is a sector of the cache. */
export interface GpuTraffic extends Moved {
  unit: LoadStoreUnit;
  argument: number | undefined;
  /** Each warp asks once for each word that its lanes touch, whether or not the cache has it. */
  touchedWords: number;
}

export function gpuTrafficOf(launch: TimedLaunch, board: GpuBoard): GpuTraffic[] {
  const { kernel, profile, placements, range } = launch;
  const { wordBytes } = board.memory;
  const accesses = kernel.loadStoreUnits.flatMap((unit): GpuTraffic[] => {
    const [instruction] = unit.instructions;
    const entries =
      profile.blockCounts[instruction.block.index] / (instruction.op === 'groupCopy' ? product(range.local) : 1);
    if (entries === 0) return [];
    const sample = profile.accesses.find((one) => one.instruction === instruction && one.direction === unit.direction);
    const bytes = sample?.bytes ?? unit.widthBytes;
    const each = sample
      ? wordsAnAccess(sample, product(range.local), board)
      : { touched: bytes / wordBytes, distinct: bytes / wordBytes };
    const argument = unit.argument ?? sample?.arguments[0];
    const { direction } = unit;
    return [
      {
        unit,
        argument,
        direction,
        requestedBytes: entries * bytes,
        touchedWords: entries * each.touched,
        words: entries * each.distinct,
      },
    ];
  });
  // All accesses go through one cache. After a first pass over a buffer, it hits as often as it can hold that buffer.
  return [...groupBy(accesses, ({ argument, direction }) => `${argument} ${direction}`).values()].flatMap((alike) => {
    const bufferBytes = placements[alike[0].argument ?? -1]?.bytes ?? board.cacheBytes;
    const firstPass = Math.ceil(bufferBytes / wordBytes);
    const again =
      Math.max(maxOf(alike, ({ words }) => words) - firstPass, 0) * Math.max(1 - board.cacheBytes / bufferBytes, 0);
    const separately = sumOf(alike, ({ words }) => words);
    const together = Math.min(separately, firstPass + again);
    return alike.map((access) => ({ ...access, words: (access.words * together) / separately }));
  });
}

function wordsAnAccess(
  { offsets, items, bytes }: AccessSample,
  groupItems: number,
  { warpSize, memory }: GpuBoard,
): { touched: number; distinct: number } {
  const [touched, distinct] = [new Set<string>(), new Set<number>()];
  const turns = new Map<number, number>();
  let inner = 0;
  for (const [position, item] of items.entries()) {
    const turn = turns.get(item) ?? 0;
    turns.set(item, turn + 1);
    const warp = item - ((item % groupItems) % warpSize);
    const [first, last] = [0, bytes - 1].map((offset) => Math.floor((offsets[position] + offset) / memory.wordBytes));
    inner += Math.max(last - first - 1, 0);
    for (const word of [first, last]) {
      touched.add(`${warp} ${turn} ${word}`);
      distinct.add(word);
    }
  }
  return { touched: (touched.size + inner) / items.length, distinct: (distinct.size + inner) / items.length };
}
