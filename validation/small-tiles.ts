import { fileURLToPath } from 'node:url';
import type { ValidationCase } from './case.js';

const ORDER = 1024;
/** Every row of tiles does the same work, so only this many are computed. */
const TILE_ROWS = 4;

/**
 * Spector's matrix products whose requests are short enough to strain memory: every plain, fully unrolled design with
 * tiles of 2 or 4, or with 8 lanes and tiles of 8 or 16. Each row is tile, SIMD, units, ms and MHz.
 */
const ROWS = [
  [2, 1, 1, 2015, 262.6],
  [2, 1, 2, 1060, 254.0],
  [2, 2, 1, 1696, 266.2],
  [2, 2, 2, 1526, 252.3],
  [4, 1, 1, 997, 258.5],
  [4, 1, 2, 526.6, 256.8],
  [4, 2, 1, 519.1, 259.7],
  [4, 2, 2, 290.9, 232.2],
  [4, 4, 1, 449.4, 262.6],
  [4, 4, 2, 383.6, 241.9],
  [8, 8, 1, 131.7, 264.1],
  [16, 8, 1, 34.2, 270.5],
];

function nameOf(tile: number, simd: number, units: number): string {
  return `mm tile ${tile}, unroll ${tile}, simd ${simd}, units ${units}`;
}

export const smallTileCases = ROWS.map(([tile, simd, units, ms, clockMhz]): ValidationCase => {
  const matrices = Array.from({ length: 3 }, () => ({ buffer: 4 * ORDER * ORDER }));
  const sizes = { global: [ORDER, TILE_ROWS * tile], local: [tile, tile] };
  return {
    name: nameOf(tile, simd, units),
    family: 'matrix product, short requests',
    board: 'de5net_a7',
    credit: 'Spector (Gautier, Althoff, Meng and Kastner, FPT 2016)',
    work: {
      kind: 'kernels',
      source: fileURLToPath(new URL('spector/matrix-product.cl', import.meta.url)),
      options: `-DTILE=${tile} -DUNROLL=${tile} -DSIMD=${simd} -DUNITS=${units}`,
      launches: () => [{ kernel: 'matrix_product', ...sizes, arguments: [...matrices, ORDER] }],
      timing: 'wall',
      scale: ORDER / (TILE_ROWS * tile),
    },
    measured: { ns: ms * 1e6, clockMhz },
    stepsFrom: [nameOf(tile, simd / 2, units), nameOf(tile, simd, units / 2)],
  };
});
