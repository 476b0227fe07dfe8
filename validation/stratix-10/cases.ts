import { fileURLToPath } from 'node:url';
import type { ValidationCase } from '../case.js';

const PUBLISHED_ITEMS = 32_768_000;
const GROUP_ITEMS = 32_768;
const GROUPS = 16;
const WIDTHS = [2, 4, 8, 16];

/** By the number of inputs: milliseconds and the kernel's MHz at each of `WIDTHS`. */
type Rows = Record<number, number[]>;

const TABLES: { family: string; board: string; pattern: string; rows: Rows }[] = [
  {
    family: 'DDR4 streams',
    board: 's10gx',
    pattern: 'streams',
    rows: {
      0: [34.6, 475, 17.3, 460, 9.3, 445, 9.3, 469],
      1: [34.6, 475, 21.7, 470, 19.5, 460, 18.4, 467],
      2: [48.0, 462, 35.8, 442, 33.3, 483, 33.3, 458],
      3: [70.1, 462, 49.6, 475, 47.2, 395, 46.9, 438],
      4: [90.2, 450, 63.6, 400, 60.5, 425, 60.4, 460],
    },
  },
  {
    family: 'DDR4 scattered',
    board: 's10gx',
    pattern: 'scattered',
    rows: {
      0: [151.9, 475, 153.8, 450, 152.6, 444, 152.7, 458],
      1: [565.0, 405, 396.1, 475, 428.8, 438, 441.1, 388],
      2: [664.7, 415, 588.9, 412, 641.4, 362, 615.8, 388],
      4: [1370.0, 370, 974.6, 358, 1010.0, 367, 889.4, 354],
    },
  },
  {
    family: 'DDR4 atomics',
    board: 's10gx',
    pattern: 'atomics',
    rows: {
      1: [10_653, 370, 10_543, 388, 10_308, 392, 10_361, 362],
      3: [32_084, 370, 32_567, 345, 31_371, 350, 32_291, 338],
    },
  },
  {
    family: 'HBM streams',
    board: 's10mx_hbm_es',
    pattern: 'streams',
    rows: {
      0: [36.0, 456, 18.0, 456, 11.2, 456, 11.2, 454],
      1: [36.0, 456, 18.3, 450, 11.2, 456, 11.2, 456],
      3: [36.5, 452, 18.0, 456, 11.2, 456, 11.2, 444],
    },
  },
  {
    family: 'HBM triples',
    board: 's10mx_hbm_es',
    pattern: 'triples',
    rows: {
      0: [40.9, 454, 37.4, 456, 35.7, 398, 34.3, 430],
      1: [41.7, 441, 37.4, 456, 35.6, 440, 35.8, 385],
      3: [45.3, 451, 37.4, 415, 35.7, 443, 37.1, 368],
    },
  },
];

function point(
  family: string,
  board: string,
  pattern: string,
  inputs: number,
  simd: number,
): Omit<ValidationCase, 'measured'> {
  const items = GROUPS * GROUP_ITEMS;
  const buffers = [0, 1, 2, 3, 4].map(() => ({ buffer: items * (pattern === 'triples' ? 12 : 4) }));
  return {
    name: `${family}, ${inputs} inputs, SIMD ${simd}`,
    family,
    board,
    credit: 'Dávila-Guzmán et al. (github.com/angelicadavila/FPGA_MEMORY_HLS)',
    work: {
      kind: 'kernels',
      source: fileURLToPath(new URL('patterns.cl', import.meta.url)),
      options: `-D${pattern} -DINPUTS=${inputs} -DSIMD=${simd}${board === 's10gx' ? '' : ' -DHBM'}`,
      launches: () => [{ kernel: 'pattern', global: [items], local: [GROUP_ITEMS], arguments: buffers }],
      timing: 'events',
      scale: PUBLISHED_ITEMS / items,
    },
  };
}

export const stratix10Cases: ValidationCase[] = [
  ...TABLES.flatMap(({ family, board, pattern, rows }) =>
    Object.entries(rows).flatMap(([inputs, cells]) =>
      WIDTHS.map((simd, index) => ({
        ...point(family, board, pattern, Number(inputs), simd),
        measured: { ns: cells[2 * index] * 1e6, clockMhz: cells[2 * index + 1] },
      })),
    ),
  ),
  // All twenty builds took 329 to 333 ms, whatever their clock.
  ...[0, 2].map((inputs) => ({
    ...point('HBM scattered', 's10mx_hbm_es', 'scattered', inputs, 4),
    measured: { ns: 331e6 },
  })),
];
