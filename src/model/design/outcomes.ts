import type { Kernel, Unrolling } from '../../compiler/ir/types.js';
import { MAX_UNROLLED_ITERATIONS } from '../../compiler/optimise/annotations.js';
import { formatNumber } from '../../support/format.js';
import type { KernelContext } from './context.js';
import { BARRIER_GROUP_SIZE, numberAttribute, UNLIMITED_GROUP_SIZE } from './shape.js';
import type { SimdChoice } from './simd.js';
import type { AttributeOutcome, LoopDesign } from './types.js';

type Outcome = Pick<AttributeOutcome, 'attribute' | 'asked' | 'built'> & Partial<AttributeOutcome>;

function sentence(clause: string): string {
  return `${clause[0].toUpperCase()}${clause.slice(1)}.`;
}

/** Follows each attribute and pragma from the source to the hardware. */
export function describeAttributes(context: KernelContext, simd: SimdChoice, loops: LoopDesign[]): AttributeOutcome[] {
  const outcomes = [computeUnits(context), simdWidth(simd), groupSize(context), ...loops.flatMap(initiationInterval)];
  return completeOutcomes(context.graph.kernel, outcomes);
}

/** Adds the kernel's unroll pragmas, and fills in what each outcome leaves to the default. */
export function completeOutcomes(kernel: Kernel, outcomes: Outcome[]): AttributeOutcome[] {
  return [...outcomes, ...kernel.unrollings.map(unrolling)].map((outcome) => ({
    reported: outcome.built,
    query: undefined,
    reasons: [],
    advice: undefined,
    location: kernel.location,
    ...outcome,
  }));
}

function computeUnits({ graph: { kernel }, shape }: KernelContext): Outcome {
  const built = String(shape.computeUnits);
  const outcome: Outcome = {
    attribute: 'num_compute_units',
    asked: kernel.attributes.get('num_compute_units')?.join(' x '),
    query: { name: 'CL_DEVICE_MAX_COMPUTE_UNITS', value: '1' },
    built,
  };
  if (shape.computeUnits === 1) return outcome;
  const reasons = ['CL_DEVICE_MAX_COMPUTE_UNITS counts the one physical device, whatever is built on it.'];
  if (shape.autorun) return { ...outcome, reasons };
  if (shape.style === 'single-work-item') {
    reasons.push('A single work-item runs on one unit, and launches of one kernel never overlap, so the others idle.');
    return { ...outcome, reasons, advice: 'Unroll its loops, or launch copies of the kernel from separate queues.' };
  }
  reasons.unshift(`The vendor's report says 1 for every NDRange kernel, a confirmed bug: all ${built} are built.`);
  if (!shape.groupInvariant) return { ...outcome, reported: '1', reasons };
  reasons.push('The kernel never uses its local or group id, so it runs as one work-group, which keeps one unit busy.');
  const advice = 'Index by get_group_id and get_local_id and launch many groups, or use num_simd_work_items instead.';
  return { ...outcome, reported: '1', reasons, advice };
}

function simdWidth({ asked, built, shortfall }: SimdChoice): Outcome {
  const reasons = shortfall ? [sentence(shortfall.reason)] : [];
  if (built > 1) reasons.push('The preferred work-group size multiple is 1 whatever the SIMD width.');
  return {
    attribute: 'num_simd_work_items',
    asked: asked?.toString(),
    query: { name: 'CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE', value: '1' },
    built: String(built),
    reasons,
    advice: shortfall?.advice,
  };
}

function groupSize({ graph: { kernel }, shape }: KernelContext): Outcome {
  const attribute = shape.requiredGroupSize ? 'reqd_work_group_size' : 'max_work_group_size';
  const asked = kernel.attributes.get(attribute)?.join(' x ');
  const reasons: string[] = [];
  if (shape.style === 'single-work-item') {
    reasons.push('The kernel reads no work-item id, so it is built for a single work-item.');
  } else if (!asked && shape.hasBarrier) {
    reasons.push(`A kernel with a barrier and no size attribute is built for ${BARRIER_GROUP_SIZE} work-items.`);
  }
  const limited = shape.maxGroupSize < UNLIMITED_GROUP_SIZE;
  if (limited) reasons.push("The device's query is a constant. CL_KERNEL_WORK_GROUP_SIZE gives the kernel's limit.");
  return {
    attribute,
    asked,
    query: { name: 'CL_DEVICE_MAX_WORK_GROUP_SIZE', value: String(UNLIMITED_GROUP_SIZE) },
    built: limited ? (asked ?? String(shape.maxGroupSize)) : 'no limit',
    reasons,
  };
}

function initiationInterval({ header, ii, limit, location, schedule }: LoopDesign): Outcome[] {
  const asked = header.loop && numberAttribute(header.loop.pragmas, 'ii');
  if (asked === undefined) return [];
  const ignored = schedule === 'interleaved' && 'The pragma applies only to single work-item kernels.';
  const reasons = ignored || (ii !== asked && limit) ? [ignored || sentence(limit?.description ?? '')] : [];
  return [{ attribute: 'ii', asked: String(asked), built: String(ii), reasons, location }];
}

function unrolling({ asked, factor, complete, location }: Unrolling): Outcome {
  const outcome = { attribute: 'unroll', asked: String(asked), built: String(factor), location };
  if (asked === 'none') {
    const reasons = [
      'The compiler unrolls a short loop with constant bounds unasked, unless #pragma unroll 1 says not to.',
    ];
    return { ...outcome, asked: undefined, reasons };
  }
  if (asked === factor || (asked === 'full' && complete)) return outcome;
  if (complete) return { ...outcome, reasons: [`The loop has only ${factor} iterations.`] };
  const reasons = [
    asked === 'full'
      ? `The trip count is not a constant of at most ${formatNumber(MAX_UNROLLED_ITERATIONS)}.`
      : 'The loop could not be copied.',
  ];
  return { ...outcome, reasons, advice: 'Give the loop constant bounds, or the pragma a factor.' };
}
