import { fileURLToPath } from 'node:url';
import type { KernelWork, ValidationCase } from '../case.js';

const PUBLISHED_FLOATS = 2 ** 28;
const FLOATS = 2 ** 20;
const FORCED_MHZ = 266.67;
const STREAMS = { r1w0: 1, r1w1: 2, r2w1: 3, r3w1: 4, r2w2: 4 };
type Shape = keyof typeof STREAMS;

/** Total GB/s in the order of `STREAMS`. Narrower kernels all run at 98.4% of width times clock, so one row stands for them. */
const ROWS = [
  { width: 1, interleaved: true, rates: [1.05, 2.099, 3.149, 4.198, 4.198] },
  { width: 4, interleaved: true, rates: [4.196, 8.392, 12.087, 13.188, 13.427] },
  { width: 16, interleaved: true, rates: [16.749, 23.249, 20.751, 14.918, 19.41] },
  { width: 32, interleaved: true, rates: [17.023, 29.778, 19.459, 16.971, 20.914] },
  { width: 4, interleaved: false, rates: [4.196, 8.392, 12.355, 14.685, 15.735] },
  { width: 16, interleaved: false, rates: [16.337, 32.572, 23.291, 29.306, 31.244] },
  { width: 32, interleaved: false, rates: [16.343, 32.595, 23.458, 26.747, 31.512] },
];

function work(shape: Shape, width: number, interleaved: boolean, offset: number): KernelWork {
  const buffers = [1, 2, 1, 2].map((bank) => ({ buffer: (FLOATS + offset) * 4, bank }));
  return {
    kind: 'kernels',
    source: fileURLToPath(new URL('membench.cl', import.meta.url)),
    options: `-DWIDTH=${width}${interleaved ? '' : ' -no-interleaving=default'}`,
    launches: () => [
      { kernel: shape, global: [FLOATS / width], local: [1024 / width], arguments: [...buffers, offset] },
    ],
    timing: 'wall',
    scale: PUBLISHED_FLOATS / FLOATS,
  };
}

function point(shape: Shape, rate: number, { width = 16, interleaved = false, offset = 0 }): ValidationCase {
  const layout = offset > 0 ? `offset ${offset}` : interleaved ? 'interleaved' : 'in banks';
  return {
    name: `${shape} width ${width}, ${layout}`,
    family: offset > 0 ? 'misaligned streams' : 'streams',
    board: 'p385a_sch_ax115',
    credit: 'FPGAMemBench (Zohouri and Matsuoka, H2RC 2019)',
    work: work(shape, width, interleaved, offset),
    measured: { ns: (STREAMS[shape] * PUBLISHED_FLOATS * 4) / rate, clockMhz: FORCED_MHZ },
    clockForced: true,
  };
}

export const membenchCases: ValidationCase[] = [
  ...ROWS.flatMap((row) => row.rates.map((rate, index) => point(Object.keys(STREAMS)[index] as Shape, rate, row))),
  point('r1w0', 8.52, { offset: 1 }),
  point('r1w1', 17.0, { offset: 8 }),
];
