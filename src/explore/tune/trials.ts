import { RESOURCE_KEYS } from '../../diagnostics/explain/design.js';
import { groupBy, maxOf } from '../../support/collections.js';
import { product } from '../../support/numbers.js';
import type { SyntheticRequest } from '../request.js';
import type { Outcome } from '../synthetic-launch.js';
import type { FileExplanation } from '../types.js';
import type { Choice, Knob } from './knobs.js';
import type { Point } from './search.js';
import type { KernelSource } from './source.js';

/** Of two designs that are about as fast, the smaller wins: filling the chip must gain this share of the time. */
const AREA_WEIGHT = 0.1;

export type Verdict = 'ok' | 'too large' | 'other output' | 'failed';

export interface Trial {
  request: SyntheticRequest;
  outcome: Outcome;
  verdict: Verdict;
  /** Infinity unless it is ok. */
  cost: number;
}

export function resultOf(trial: Trial | undefined): FileExplanation | undefined {
  return trial && 'result' in trial.outcome ? trial.outcome.result : undefined;
}

/** Null unless both ran. */
export function speedup(slow: Trial | undefined, fast: Trial | undefined): number | null {
  const [slowNs, fastNs] = [slow, fast].map((trial) => resultOf(trial)?.durationNs);
  return slowNs && fastNs ? Number((slowNs / fastNs).toPrecision(4)) : null;
}

/** The largest share that the design takes of any of the chip's resources. */
export function fullness({ area, available }: FileExplanation): number {
  return maxOf(RESOURCE_KEYS, (key) => area[key] / available[key] || 0);
}

/** How many times as much hardware the point builds as `from`, in the kernel that grows most. */
export function growth(knobs: Knob[], from: Point, point: Point): number {
  const ratioOf = (at: number): number => (knobs[at].copies?.[point[at]] ?? 1) / (knobs[at].copies?.[from[at]] ?? 1);
  return maxOf(groupBy([...knobs.keys()], (at) => knobs[at].kernel).values(), (own) => product(own.map(ratioOf)));
}

export function judge(request: SyntheticRequest, outcome: Outcome, maxFullness: number): Trial {
  const rejected = (verdict: Verdict): Trial => ({ request, outcome, verdict, cost: Infinity });
  if ('failure' in outcome) return rejected('failed');
  const { result, comparison } = outcome;
  if (result.durationNs === undefined || fullness(result) > maxFullness) return rejected('too large');
  if (comparison?.verdict === 'differs') return rejected('other output');
  return { request, outcome, verdict: 'ok', cost: result.durationNs * (1 + AREA_WEIGHT * fullness(result)) };
}

/** SIMD needs a required group size that its lanes divide. Gives the point with one, or undefined if there is none. */
export function withGroupsForLanes(knobs: Knob[], point: Point): Point | undefined {
  let mended = point;
  for (const [at, { kernel, choices }] of knobs.entries()) {
    const { lanes = 1 } = choices[point[at]];
    const group = knobs.findIndex((knob) => knob.means === 'group' && knob.kernel === kernel);
    const suits = ({ local }: Choice): boolean => local !== undefined && local[0] % lanes === 0;
    if (lanes === 1 || group < 0 || suits(knobs[group].choices[point[group]])) continue;
    const choice = knobs[group].choices.findIndex(suits);
    if (choice < 0) return undefined;
    mended = mended.with(group, choice);
  }
  return mended;
}

export function choicesAt(knobs: Knob[], point: Point): Choice[] {
  return knobs.map(({ choices }, at) => choices[point[at]]);
}

/** The very text that tuning would write for the point is what gets built. */
export function requestAt(
  knobs: Knob[],
  point: Point,
  source: KernelSource,
  request: SyntheticRequest,
): SyntheticRequest {
  const choices = choicesAt(knobs, point);
  const locals = choices.flatMap(({ local }, at) => (local ? [[knobs[at].kernel ?? '', local] as const] : []));
  return {
    ...request,
    source: source.apply(choices.flatMap(({ edits = [] }) => edits)),
    buildOptions: [request.buildOptions, ...choices.map(({ buildOptions = [] }) => buildOptions)].flat(),
    locals: new Map(locals),
  };
}
