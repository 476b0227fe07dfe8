import { FPGA_FAMILIES, type FpgaFamily } from '../../boards/board.js';
import type { Area } from '../../model/design/types.js';
import { groupBy, sumOf } from '../../support/collections.js';
import { type Areas, type BuildComparison, type Group, MEASURES, type Measure } from './types.js';

export interface Agreement {
  measure: Measure;
  /** The groups that have any such item, and their distinct items. */
  groups: number;
  items: number;
  /** The mean of those groups' shares. */
  share: number;
}

export interface FitError {
  family: FpgaFamily;
  quantity: keyof Area | 'clock';
  groups: number;
  items: number;
  /** Medians of ours over Quartus's, and of its distance from 1. */
  ratio: number;
  error: number;
}

export interface Tally {
  agreements: Agreement[];
  errors: FitError[];
}

function meanOf<Item>(items: Item[], amount: (item: Item) => number): number {
  return sumOf(items, amount) / items.length;
}

/** The median of values in groups that each weigh the same. */
export function balancedMedian(groups: number[][]): number {
  const sorted = groups
    .flatMap((values) => values.map((value) => ({ value, weight: 1 / values.length })))
    .sort((a, b) => a.value - b.value);
  const reachingHalf = (values: typeof sorted): number => {
    let weightLeft = groups.length / 2 - 1e-9;
    for (const { value, weight } of values) {
      weightLeft -= weight;
      if (weightLeft < 0) return value;
    }
    return Number.NaN;
  };
  return (reachingHalf(sorted) + reachingHalf(sorted.toReversed())) / 2;
}

function tallyMeasure(groups: Group[], measure: Measure): Agreement {
  const scores = groups
    .map(({ builds }) => {
      const items = builds.flatMap(({ kernels }) => kernels).flatMap((kernel) => kernel.items);
      const judged = items.filter(({ agrees }) => agrees[measure] !== undefined);
      const distinct = [...groupBy(judged, ({ identity }) => identity).values()];
      return distinct.map((repeats) => meanOf(repeats, ({ agrees }) => Number(agrees[measure])));
    })
    .filter(({ length }) => length > 0);
  const share = meanOf(scores, (group) => meanOf(group, Number));
  return { measure, groups: scores.length, items: scores.flat().length, share };
}

/** Pairs of ours and Quartus's. Figures for each kernel are preferred, as they leave out the board's own logic. */
function pairsOf(build: BuildComparison, quantity: FitError['quantity']): [number, number | undefined][] {
  if (quantity === 'clock') return [[build.clockMhz.ours, build.clockMhz.fitted]];
  const kernels = build.kernels.map(({ area }) => area).filter(({ fitted }) => fitted);
  return (kernels.length > 0 ? kernels : [build.area]).map(({ ours, fitted }: Areas) => [
    ours[quantity],
    fitted?.[quantity],
  ]);
}

function tallyFit(groups: Group[], family: FpgaFamily, quantity: FitError['quantity']): FitError {
  const ratios = groups
    .map(({ builds }) => {
      const pairs = builds.filter((build) => build.family === family).flatMap((build) => pairsOf(build, quantity));
      const distinct = [...groupBy(pairs, String).values()];
      return distinct.flatMap(([[ours, fitted]]) => (fitted ? [ours / fitted] : []));
    })
    .filter(({ length }) => length > 0);
  const error = balancedMedian(ratios.map((group) => group.map((ratio) => Math.abs(ratio - 1))));
  return { family, quantity, groups: ratios.length, items: ratios.flat().length, ratio: balancedMedian(ratios), error };
}

/** Each group weighs the same, and within it each distinct loop, line and fitted result counts once. */
export function tally(groups: Group[]): Tally {
  const quantities = ['alms', 'ramBlocks', 'dsps', 'clock'] as const;
  const agreements = (Object.keys(MEASURES) as Measure[]).map((measure) => tallyMeasure(groups, measure));
  const errors = FPGA_FAMILIES.flatMap((family) => quantities.map((quantity) => tallyFit(groups, family, quantity)));
  return { agreements: agreements.filter(({ items }) => items > 0), errors: errors.filter(({ items }) => items > 0) };
}
