import { fileURLToPath } from 'node:url';
import { SeededRandom } from '../../test/support/seeded-random.js';
import type { CaseLaunch, ValidationCase } from '../case.js';

const KEYS = 2048;

/** Work-items, groups, units, ms and MHz: the designs with no local tile and 1, 4 or 16 items in 1, 2 or 8 groups. */
const ROWS = [
  [1, 1, 1, 9.606, 279.0],
  [1, 2, 1, 5.392, 267.9],
  [1, 2, 2, 5.736, 267.4],
  [1, 8, 1, 3.567, 267.9],
  [1, 8, 2, 3.837, 267.4],
  [4, 1, 1, 3.376, 266.4],
  [4, 2, 1, 2.391, 285.1],
  [4, 2, 2, 2.715, 257.8],
  [4, 8, 1, 2.823, 285.1],
  [4, 8, 2, 2.497, 257.8],
  [16, 1, 1, 2.022, 280.0],
  [16, 2, 1, 2.001, 261.3],
  [16, 2, 2, 2.267, 235.3],
  [16, 8, 1, 2.594, 261.3],
  [16, 8, 2, 2.47, 235.3],
];

function launches(items: number, groups: number): CaseLaunch[] {
  const random = new SeededRandom('keys');
  const buffers = [{ buffer: Int32Array.from({ length: KEYS }, () => random.below(KEYS)) }, { buffer: 4 * KEYS }];
  const part = KEYS / groups;
  const sort = { kernel: 'merge_sort', global: [items * groups], local: [items], arguments: [...buffers, part, 1] };
  // Each pass moves the keys to the other buffer.
  const sorted = Math.log2(part) % 2 === 0 ? buffers : buffers.toReversed();
  return groups === 1 ? [sort] : [sort, { ...sort, global: [items], arguments: [...sorted, KEYS, part] }];
}

export const sortCases = ROWS.map(([items, groups, units, ms, clockMhz]): ValidationCase => {
  const nameWith = (count: number): string => `merge sort items ${items}, groups ${groups}, units ${count}`;
  return {
    name: nameWith(units),
    family: 'merge sort',
    board: 'de5net_a7',
    credit: 'Spector (Gautier, Althoff, Meng and Kastner, FPT 2016)',
    work: {
      kind: 'kernels',
      source: fileURLToPath(new URL('merge-sort.cl', import.meta.url)),
      options: `-DITEMS=${items} -DGROUPS=${groups} -DUNITS=${units}`,
      launches: () => launches(items, groups),
      timing: 'events',
    },
    measured: { ns: ms * 1e6, clockMhz },
    stepsFrom: [nameWith(units - 1)],
  };
});
