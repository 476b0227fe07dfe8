import { analyseKernel } from '../../compiler/analysis/analyse.js';
import type { KernelDesign, LoopDesign, LoopLimit } from '../../model/design/types.js';
import { maxBy, maxOf } from '../../support/collections.js';
import type { ExplainedLaunch } from '../types.js';

/** Assumed: a longer loop is seldom worth unrolling fully. */
const MAX_FULL_UNROLL = 64;

function limitsOf({ limit, serialRegions }: LoopDesign): LoopLimit[] {
  return [limit ?? [], ...serialRegions.map((region) => region.limit)].flat();
}

function activityOf({ location }: LoopDesign, { loops }: ExplainedLaunch, figure: 'occupancy' | 'stall'): number {
  const own = loops.filter(
    (loop) => loop.location?.line === location?.line && loop.location?.column === location?.column,
  );
  return maxOf(own, (loop) => loop[figure]);
}

function builtLoops({ loops }: KernelDesign): LoopDesign[] {
  return loops.filter(({ remainder, location }) => location && !remainder);
}

/** It comes first, as the loops stay slow whatever else is done to them. */
export function restrictAdvice(design: KernelDesign): string[] {
  const used = new Set(design.loadStoreUnits.map(({ argument }) => argument));
  const open = design.kernel.parameters.filter(
    ({ index, passing, qualifiers }) => passing === 'buffer' && used.has(index) && !qualifiers.includes('restrict'),
  );
  const held = builtLoops(design).findLast((loop) => limitsOf(loop).some(({ kind }) => kind === 'global-memory'));
  if (!held || open.length < 2) return [];
  const names = open.map(({ name }) => name).join(', ');
  return [
    `Declare ${names} restrict, if they never overlap. Until then the loop on line ${held.location?.line} waits for its stores before it loads again.`,
  ];
}

/** The floats that the loop adds up, and that no unrolling may reorder. */
function floatSums({ header }: LoopDesign): string[] {
  return header.instructions.flatMap((phi) => (phi.op === 'phi' && phi.type.kind === 'float' && phi.name) || []);
}

export function unrollAdvice(design: KernelDesign, launch: ExplainedLaunch): string[] {
  const innermost = builtLoops(design).filter(({ children }) => children.length === 0);
  if (innermost.length === 0) return [];
  const loop = maxBy(innermost, (candidate) => activityOf(candidate, launch, 'occupancy'));
  const { graph, strides } = analyseKernel(design.kernel);
  const own = graph.flow.loops.find(({ header }) => header === loop.header);
  const trips = own && strides.tripCountOf(own);
  const isShort = trips !== undefined && trips * loop.unrollFactor <= MAX_FULL_UNROLL;
  const how = isShort
    ? 'fully, with #pragma unroll'
    : `with #pragma unroll ${loop.unrollFactor > 1 ? 2 * loop.unrollFactor : 4}`;
  // A sum that is already unrolled at one iteration a cycle needs nothing more.
  const [carried] = floatSums(loop);
  const relax =
    carried && !isShort && loop.unrollFactor === 1
      ? ` It carries ${carried}: if that is a sum, build with -fp-relaxed, or the copies may wait for each other and slow the loop down.`
      : '';
  return [`Unroll the loop on line ${loop.location?.line} ${how}.${relax}`];
}

export function dependenceAdvice(design: KernelDesign, launch: ExplainedLaunch): string[] {
  const limited = builtLoops(design).filter((loop) => limitsOf(loop).length > 0);
  if (limited.length === 0) {
    return design.style === 'ndrange'
      ? ['Launch more work-items, in larger groups, so that enough of them take turns in each loop.']
      : [
          'Each inner loop ends too soon to fill its pipeline. Unroll it fully, or put #pragma loop_coalesce on the loop around it.',
        ];
  }
  const loop = maxBy(
    limited.toReversed(),
    (candidate) =>
      activityOf(candidate, launch, 'stall') + activityOf(candidate, launch, 'occupancy') * (candidate.ii - 1),
  );
  const [{ kind, description, advice }] = limitsOf(loop);
  const place = `In the loop on line ${loop.location?.line}, ${description}.`;
  if (kind === 'pragma') return [`${place} Lower or remove that pragma.`];
  const turns = loop.schedule === 'interleaved' ? ' More work-items in each group would hide the wait.' : '';
  // The advice on restrict says the same of all arguments at once.
  const isRepeat = advice?.includes('restrict') && restrictAdvice(design).length > 0;
  return isRepeat ? [] : [`${place} ${advice ?? ''}`.trimEnd() + turns];
}
