import type { CaseLaunch, KernelWork, ValidationCase } from '../case.js';
import {
  BOARD,
  HISTOGRAMS,
  LARGE_SPARSE_PRODUCTS,
  MATRIX_PRODUCTS,
  type MeasuredDesign,
  SMALL_SPARSE_PRODUCTS,
  SOBELS,
} from './designs.js';

const CREDIT = 'Spector (Gautier, Althoff, Meng and Kastner, FPT 2016)';
const ORDER = 1024;
/** Every row of tiles does the same work, so only this many rows of the product are computed. */
const PRODUCT_ROWS = 64;
const HISTOGRAM_BYTES = 2 ** 20;
const [IMAGE_WIDTH, IMAGE_HEIGHT] = [1920, 1080];
const SPARSE_ORDER = 512;

/** Park and Miller's generator, so that every run sees the same data. */
function seededRandom(): () => number {
  let state = 2016;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

function casesOf<Knob extends string>(
  family: string,
  label: string,
  designs: MeasuredDesign<Knob>[],
  work: Pick<KernelWork, 'timing' | 'scale'>,
  launchesOf: (knobs: Record<Knob, number>) => CaseLaunch[],
): ValidationCase[] {
  const nameOf = (knobs: Record<string, number>): string =>
    `${label} ${Object.entries(knobs)
      .map(([knob, value]) => `${knob.toLowerCase()} ${value}`)
      .join(', ')}`;
  const names = designs.map(({ knobs }) => nameOf(knobs));
  const stepsFrom = (knobs: Record<string, number>): string[] =>
    ['SIMD', 'UNITS']
      .map((knob) => nameOf({ ...knobs, [knob]: knobs[knob] / 2 }))
      .filter((name) => names.includes(name));
  return designs.map(({ source, knobs, options, ms, clockMhz, area }) => ({
    name: nameOf(knobs),
    family,
    board: BOARD,
    credit: CREDIT,
    // Every one of these designs fitted its chip. One that the model makes too large counts as an error in logic.
    work: {
      kind: 'kernels',
      source,
      options: `${options} -march=emulator`,
      launches: () => launchesOf(knobs),
      ...work,
    },
    measured: { ns: ms * 1e6, clockMhz, alms: area.alms },
    stepsFrom: stepsFrom(knobs),
  }));
}

function matrixLaunches({ TILE }: { TILE: number }): CaseLaunch[] {
  const matrices = Array.from({ length: 3 }, () => ({ buffer: 4 * ORDER * ORDER }));
  return [
    { kernel: 'matrix_product', global: [ORDER, PRODUCT_ROWS], local: [TILE, TILE], arguments: [...matrices, ORDER] },
  ];
}

function histogramLaunches({ ITEMS, GROUPS }: { ITEMS: number; GROUPS: number }): CaseLaunch[] {
  const random = seededRandom();
  const workers = ITEMS * GROUPS;
  const bytes = { buffer: Uint8Array.from({ length: HISTOGRAM_BYTES }, () => 256 * random()) };
  const shares = { buffer: 1024 * workers };
  const count = {
    kernel: 'count',
    global: [workers],
    local: [ITEMS],
    arguments: [bytes, shares, HISTOGRAM_BYTES / workers],
  };
  const add = { kernel: 'add_shares', global: [1], local: [1], arguments: [shares, { buffer: 1024 }] };
  return workers > 1 ? [count, add] : [count];
}

function sobelLaunches({ TILE_X, TILE_Y, SPAN }: { TILE_X: number; TILE_Y: number; SPAN: number }): CaseLaunch[] {
  const images = Array.from({ length: 2 }, () => ({ buffer: 4 * IMAGE_WIDTH * IMAGE_HEIGHT }));
  return [{ kernel: 'sobel', global: [IMAGE_WIDTH / SPAN, IMAGE_HEIGHT], local: [TILE_X, TILE_Y], arguments: images }];
}

/** The published matrices have random columns, and row lengths with a standard deviation of 1%. */
function sparseLaunches(entries: number, items: number): CaseLaunch[] {
  const random = seededRandom();
  const starts = [0];
  const columns: number[] = [];
  for (let row = 0; row < SPARSE_ORDER; row++) {
    const deviation = 2 * (random() + random() + random() - 1.5);
    let wanted = Math.round((entries / SPARSE_ORDER) * (1 + 0.01 * deviation));
    for (let column = 0; wanted > 0; column++) {
      if (random() * (SPARSE_ORDER - column) >= wanted) continue;
      columns.push(column);
      wanted--;
    }
    starts.push(columns.length);
  }
  const buffers = [
    Uint32Array.from(starts),
    Uint32Array.from(columns),
    4 * columns.length,
    4 * SPARSE_ORDER,
    4 * SPARSE_ORDER,
  ];
  const values = [SPARSE_ORDER, ...buffers.map((buffer) => ({ buffer }))];
  return [{ kernel: 'sparse_product', global: [SPARSE_ORDER], local: [items], arguments: values }];
}

export const cases: ValidationCase[] = [
  ...casesOf('matrix product', 'mm', MATRIX_PRODUCTS, { timing: 'wall', scale: ORDER / PRODUCT_ROWS }, matrixLaunches),
  ...casesOf('histogram', 'histogram', HISTOGRAMS, { timing: 'events' }, histogramLaunches),
  ...casesOf('Sobel', 'Sobel', SOBELS, { timing: 'wall' }, sobelLaunches),
  ...casesOf('SpMV', 'small SpMV', SMALL_SPARSE_PRODUCTS, { timing: 'wall' }, ({ ITEMS }) =>
    sparseLaunches(1536, ITEMS),
  ),
  ...casesOf('SpMV', 'large SpMV', LARGE_SPARSE_PRODUCTS, { timing: 'wall' }, ({ ITEMS }) =>
    sparseLaunches(131_149, ITEMS),
  ),
];
