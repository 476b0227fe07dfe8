import type { Kernel, Parameter } from '../compiler/ir/types.js';
import { product } from '../support/numbers.js';
import { dimensionsUsed, guardedDimension, localArrayShapes, loopDepth } from './kernel-shape.js';

/** By the number of dimensions. */
const GLOBAL_SIZES = [[2 ** 20], [512, 512], [64, 64, 64]];
const LOCAL_SIZES = [[64], [16, 16], [4, 4, 4]];
/** For a one-dimensional kernel whose work-items loop, perhaps as many times as there are work-items. */
const LOOPING_ITEMS = 4096;
/** What a single work-item kernel's loops should come to, multiplied together. */
const TASK_ITERATION_BITS = 20;

/** Integer arguments that are not sizes, by their usual names. */
const SMALL_INTEGERS: [RegExp, number][] = [
  [/offset|^start|^first|^begin|^base$|shift|^pad/i, 0],
  [/iter|steps|rep(eat|s)|times|rounds|passes|loops/i, 16],
  [/radius|taps|filter|mask|halo|window|ksize|kernel/i, 3],
  [/bins|buckets/i, 256],
  [/^(inc[xy]?|step|alpha|beta|scale|factor|seed|val(ue)?)$/i, 1],
];
const ACROSS = /width|cols|columns|pitch|^(w|nx|ld[abc])$/i;
const DOWN = /height|rows|^(h|ny|m)$/i;
const DEEP = /depth|^nz$/i;

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

export function requiredLocalSize(kernel: Kernel): number[] | undefined {
  return kernel.attributes.get('reqd_work_group_size')?.map(Number);
}

export function defaultGlobalSize(kernel: Kernel, local: number[] | undefined): number[] {
  const group = local ?? requiredLocalSize(kernel) ?? [];
  const dimensions = Math.max(dimensionsUsed(kernel), group.findLastIndex((size) => size > 1) + 1);
  const sharesMemory =
    localArrayShapes(kernel).length > 0 || kernel.parameters.some(({ passing }) => passing === 'local');
  const loopsFreely = dimensions === 1 && loopDepth(kernel) > 0 && !sharesMemory;
  const sizes = loopsFreely ? [LOOPING_ITEMS] : GLOBAL_SIZES[dimensions - 1];
  return sizes.map((size, dimension) => Math.ceil(size / (group[dimension] ?? 1)) * (group[dimension] ?? 1));
}

/** The required size; or else the shape of a `__local` tile, or a usual size, cut down until the launch allows it. */
export function defaultLocalSize(kernel: Kernel, global: number[], maxItems: number): number[] {
  const required = requiredLocalSize(kernel);
  if (required) return required.slice(0, global.length);
  const tile = localArrayShapes(kernel).find((shape) => shape.length === global.length);
  // A tile is often a little larger than the group, for a halo or to spread it over banks.
  const wanted = tile?.map((length) => 2 ** Math.floor(Math.log2(length))) ?? LOCAL_SIZES[global.length - 1];
  const local = wanted.map((size, dimension) => greatestCommonDivisor(size, global[dimension]));
  while (product(local) > maxItems) local[local.lastIndexOf(Math.max(...local))] /= 2;
  return local;
}

/** What the size arguments of single work-item kernels are set to. Kernels that channels join must agree on it. */
export function defaultProblemSize(kernels: Kernel[]): number[] {
  return [2 ** Math.floor(TASK_ITERATION_BITS / Math.max(1, ...kernels.map(loopDepth)))];
}

/** A value for an integer argument: nearly always a size, which must suit the range or else the problem's size. */
export function guessInteger(kernel: Kernel, parameter: Parameter, sizes: number[], isTask: boolean): number {
  const { name } = parameter;
  const guarded = guardedDimension(kernel, parameter);
  const small = SMALL_INTEGERS.find(([pattern]) => pattern.test(name));
  if (small) return small[1];
  if (guarded !== undefined) return sizes[guarded] ?? 1;
  if (sizes.length > 1) return sizes[DEEP.test(name) ? 2 : DOWN.test(name) ? 1 : 0] ?? sizes[0];
  if (/stride/i.test(name)) return 1;
  if (isTask) return sizes[0];
  if (ACROSS.test(name) || DOWN.test(name)) return 2 ** Math.floor(Math.log2(sizes[0]) / 2);
  return loopDepth(kernel) > 0 ? Math.min(sizes[0], LOOPING_ITEMS) : sizes[0];
}
