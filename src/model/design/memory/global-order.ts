import { type Access, conflicts } from '../../../compiler/analysis/accesses.js';
import type { BlockLoop } from '../../../compiler/analysis/graph.js';
import type { KernelContext } from '../context.js';
import { mayOverlap, overlaps } from './store-order.js';

function promisesIndependence({ header }: BlockLoop, accesses: Access[]): boolean {
  const promise = header.loop?.pragmas.get('ivdep');
  if (!promise || promise.some((argument) => typeof argument === 'number')) return false;
  return promise.length === 0 || accesses.some(({ roots }) => roots.some(({ name }) => promise.includes(name)));
}

/**
 * Whether `later` may touch what `write` has stored, further down the pipeline or in a later iteration. The compiler
 * keeps no order among work-items, and does not ask whether two branches exclude each other.
 */
export function mayFollow({ graph, strides, shape }: KernelContext, write: Access, later: Access): boolean {
  if (write === later || !conflicts(write, later)) return false;
  const gap = later.address.offset - write.address.offset;
  const isComparable = write.key === later.key;
  if (graph.precedes(write.leader, later.leader) && mayOverlap(write, later)) return true;
  for (let loop = graph.loopOf(write.leader); loop; loop = loop.parent) {
    if (!loop.blocks.has(later.block) || promisesIndependence(loop, [write, later])) continue;
    const stride = isComparable ? strides.acrossIterations(write.address, loop) : Number.NaN;
    if (Number.isNaN(stride) || (stride === Infinity && shape.style === 'single-work-item')) return true;
    const firstGap = Math.sign(stride) * gap + Math.abs(stride);
    if (stride === 0 ? overlaps(write, later) : firstGap < (stride > 0 ? write : later).bytes) return true;
  }
  return false;
}
