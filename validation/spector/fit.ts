/**
 * Fits the cost of each part and the clock's slowdowns to the matrix products, histograms and merge sorts, and prints
 * them for src/model/design/parts.ts and clock.ts. Sobel and SpMV are never read here.
 */
import { readFileSync } from 'node:fs';
import type { FpgaBoard } from '#src/boards/board.js';
import { loadBoard } from '#src/boards/catalog.js';
import { clockFactors } from '#src/model/design/area/clock.js';
import { interconnectOf } from '#src/model/design/area/inventory.js';
import { entriesOf, mergeInventories, PARTS } from '#src/model/design/area/parts.js';
import { BuildLog } from '#src/model/design/build-log.js';
import { designKernel } from '#src/model/design/kernel-design.js';
import { programOf } from '../../test/support/compile.js';
import { BOARD, HISTOGRAMS, MATRIX_PRODUCTS, MERGE_SORTS, WIDER_PRODUCTS } from './designs.js';

type Weights = Record<string, number>;

/** A measurement that should equal `fixed` plus each count times its weight. */
interface Observation {
  counts: Weights;
  fixed: number;
  measured: number;
}

/**
 * First guesses. Only these weights are fitted. The burst-coalesced units are the vendor's estimates for a Stratix V in
 * github.com/arshansh/slambench, at the 0.42 ALMs a logic element and 0.275 a register that those reports imply. The
 * realigner is inferred from the difference between them. The others are as recalled from its guides.
 */
const ALM_GUESSES = {
  board: 39_000,
  kernel: 600,
  computeUnit: 300,
  registerBit: 0.25,
  delayBit: 0.5,
  loop: 150,
  liveBit: 2,
  barrier: 400,
  ramPort: 60,
  ramPortByte: 6,
  arbiterByte: 6,
  burstLoad: 800,
  burstStore: 750,
  streamingUnit: 400,
  unitByte: 12,
  realigner: 455,
  interconnectPort: 400,
};
const RAM_GUESSES = { board: 290, unitFifos: 13, realigner: 9 };
/** In microseconds, for a period that is their weighted sum. */
const PERIOD_GUESSES = {
  empty: 1 / 320,
  logic: 0.45 / 320,
  ports: 0.02 / 320,
  units: 0.03 / 320,
  memorySpan: 0.5 / 320,
  localMemory: 0.05 / 320,
};
/** Doubling or halving a guess costs as much as missing one measurement by 7%. */
const PULL_TO_GUESS = 0.01;

function errorsOf(observations: Observation[], weights: Weights): number[] {
  return observations.map(({ counts, fixed, measured }) => {
    const predicted = Object.entries(weights).reduce(
      (sum, [name, weight]) => sum + weight * (counts[name] ?? 0),
      fixed,
    );
    return Math.log(predicted / measured);
  });
}

/** Least squares on logarithms, by coordinate descent with a shrinking step. */
function solve(observations: Observation[], guesses: Weights): Weights {
  const lossOf = (weights: Weights): number => {
    const drifts = Object.keys(guesses).map((name) => Math.log(weights[name] / guesses[name]));
    return Math.hypot(...errorsOf(observations, weights)) ** 2 + PULL_TO_GUESS * Math.hypot(...drifts) ** 2;
  };
  let best = guesses;
  for (let step = 0.2; step > 0.0005; ) {
    const before = best;
    for (const name of Object.keys(guesses)) {
      for (const factor of [1 + step, 1 / (1 + step)]) {
        const tried = { ...best, [name]: best[name] * factor };
        if (lossOf(tried) < lossOf(best)) best = tried;
      }
    }
    if (best === before) step /= 2;
  }
  return best;
}

function report(
  title: string,
  observations: Observation[],
  guesses: Weights,
  shown = (weights: Weights) => weights,
): void {
  const weights = solve(observations, guesses);
  const errors = errorsOf(observations, weights)
    .map((error) => 100 * Math.abs(Math.expm1(error)))
    .sort((a, b) => a - b);
  const [median, worst] = [errors[errors.length >> 1], errors[errors.length - 1]];
  console.log(
    `${title}: median error ${median.toFixed(1)}%, worst ${worst.toFixed(1)}%, over ${errors.length} designs`,
  );
  for (const [name, weight] of Object.entries(shown(weights)))
    console.log(`  ${name} ${Number(weight.toPrecision(3))}`);
}

const board = loadBoard(BOARD) as FpgaBoard;
const samples = [...MATRIX_PRODUCTS, ...WIDER_PRODUCTS, ...HISTOGRAMS, ...MERGE_SORTS].map((measured) => {
  const { kernels } = programOf(readFileSync(measured.source, 'utf8'), measured.options);
  return { measured, built: kernels.map((kernel) => designKernel(kernel, board, {}, new BuildLog())) };
});

function areaObservations(resource: 'alms' | 'ramBlocks', guesses: Weights): Observation[] {
  return samples.map(({ measured, built }) => {
    const shared = interconnectOf(
      board,
      built.map(({ design }) => design),
    );
    const counts = mergeInventories([shared, ...built.map(({ inventory }) => inventory)]);
    const unfitted = entriesOf(counts).filter(([name]) => !(name in guesses));
    const fixed = unfitted.reduce((sum, [name, count]) => sum + count * PARTS[name][resource], 0);
    return { counts: { ...counts, board: 1 }, fixed, measured: measured.area[resource] };
  });
}

const periods = samples.map(({ measured, built }) => {
  const kernels = built.map(({ design }) => design);
  return {
    counts: { ...clockFactors(board, kernels, measured.area), empty: 1 },
    fixed: 0,
    measured: 1 / measured.clockMhz,
  };
});

report('ALMs', areaObservations('alms', ALM_GUESSES), ALM_GUESSES);
report('RAM blocks', areaObservations('ramBlocks', RAM_GUESSES), RAM_GUESSES);
report('Clock', periods, PERIOD_GUESSES, ({ empty, ...slowdowns }) => ({
  baseMhz: 1 / empty,
  ...Object.fromEntries(Object.entries(slowdowns).map(([name, period]) => [name, period / empty])),
}));
