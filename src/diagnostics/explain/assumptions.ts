import { type Board, sourceOf } from '../../boards/board.js';
import { groupBy } from '../../support/collections.js';
import type { CauseId, TimeCause } from '../types.js';

/** A cause below this share of the duration leans on nothing worth naming. */
const MIN_SHARE = 0.05;

const RATES = ['memory.banks', 'memory.clockMhz', 'memory.readEfficiency', 'memory.writeEfficiency'];
const ROWS = ['memory.rowBytes', 'memory.openRows', 'memory.rowMissNs', 'memory.turnaroundNs', 'memory.dram.requestNs'];

/** The board's figures that decide each cause. `link` stands for the transfer's own direction. */
const FIGURES: Partial<Record<CauseId, string[]>> = {
  launch: ['driver.launchNs'],
  'memory-bandwidth': RATES,
  'memory-waste': RATES,
  'memory-locality': [...ROWS, 'memory.dram.controllerNs'],
  atomics: ['memory.dram.controllerNs'],
  'transfer-setup': ['link.fixedNs'],
  transfer: ['link.bytesPerNs'],
  'unaligned-transfer': ['link.unalignedBytesPerNs'],
  reprogramming: ['driver.reprogramNs'],
};

/** The assumed figures of a board that a duration leans on, each with its note. */
export function assumedFigures(
  board: Board,
  causes: readonly TimeCause[],
  durationNs: number,
  direction = 'write',
): string[] {
  const paths = causes
    .filter(({ ns }) => ns >= MIN_SHARE * durationNs)
    .flatMap(({ id }) => FIGURES[id] ?? [])
    .map((path) => path.replace('link.', `link.${direction}.`))
    .filter((path) => sourceOf(board, path)?.startsWith('Assumed'));
  return [...groupBy(new Set(paths), (path) => sourceOf(board, path))].map(
    ([note, alike]) => `${alike.join(', ')}. ${note}`,
  );
}
