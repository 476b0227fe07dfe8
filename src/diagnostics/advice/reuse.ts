/** Finds data that a kernel reads from global memory again and again, and names the idiom that keeps it on the chip. */
import type { Access } from '../../compiler/analysis/accesses.js';
import { analyseKernel, type KernelAnalysis } from '../../compiler/analysis/analyse.js';
import type { KernelDesign } from '../../model/design/types.js';
import { groupBy, maxOf, minOf } from '../../support/collections.js';

const MIN_WINDOW = 3;
/** Assumed: a table that is longer than this is better left to a cache. */
const MAX_TABLE = 4096;

function isEven(stride: number): boolean {
  return Number.isFinite(stride) && stride !== 0;
}

function slidingWindow(name: string, length: number | undefined, line: number | undefined): string {
  const window = length ? `window of ${length} elements` : 'window';
  return `Line ${line} reads a sliding ${window} of ${name}. Keep the window in a shift register, a private array that a fully unrolled loop moves up by one, and read one new element in each iteration.`;
}

/** `reads` differ only by constants, as those of an unrolled loop do. */
function taskIdiom({ graph, strides }: KernelAnalysis, name: string, reads: Access[]): string | undefined {
  const [{ address, leader, bytes }] = reads;
  const loop = graph.loopOf(leader);
  if (!loop) return undefined;
  const line = leader.location?.line;
  const step = strides.acrossIterations(address, loop);
  const spanBytes =
    maxOf(reads, (read) => read.address.offset, -Infinity) - minOf(reads, (read) => read.address.offset) + bytes;
  if (
    reads.length >= MIN_WINDOW &&
    isEven(step) &&
    spanBytes >= MIN_WINDOW * Math.abs(step) &&
    spanBytes <= reads.length * bytes
  )
    return slidingWindow(name, spanBytes / bytes, line);
  const outerStep = loop.parent ? strides.acrossIterations(address, loop.parent) : NaN;
  const trips = strides.tripCountOf(loop);
  if (isEven(step) && Math.abs(outerStep) === Math.abs(step) && Math.abs(step) === bytes)
    return slidingWindow(name, trips, line);
  const isTable = isEven(step)
    ? outerStep === 0 && trips !== undefined && trips <= MAX_TABLE
    : step === 0 && reads.length >= MIN_WINDOW;
  if (isTable)
    return `Line ${line} reads the same elements of ${name} over and over. Copy them into a private array before the loops.`;
  if (isEven(step) && outerStep === 0)
    return `Line ${line} reads the same run of ${name} in each iteration of the loop around it. Work on blocks that fit in a local array.`;
  return undefined;
}

function rangeIdiom({ graph, strides }: KernelAnalysis, name: string, reads: Access[]): string | undefined {
  const [{ address, leader }] = reads;
  const loop = graph.loopOf(leader);
  const walks = loop !== undefined && strides.acrossIterations(address, loop) !== 0;
  const laneStep = strides.acrossLanes(address);
  const isShared = walks
    ? laneStep === 0 || Math.abs(laneStep) === Math.abs(strides.acrossIterations(address, loop))
    : false;
  if (!isShared) return undefined;
  return `Neighbouring work-items read the same elements of ${name} on line ${leader.location?.line}. Tile it: have each group copy a block into local memory, and read it there after a barrier.`;
}

export function reuseAdvice({ kernel, style }: KernelDesign): string[] {
  const analysis = analyseKernel(kernel);
  const reads = analysis.accesses.filter(
    ({ direction, space, roots, block }) =>
      direction === 'read' && space === 'global' && roots.length === 1 && !analysis.graph.isRemainder(block),
  );
  const byName = new Map<string, string>();
  for (const group of groupBy(reads, ({ key, block }) => `${block.index} ${key}`).values()) {
    const name = group[0].roots[0].name ?? 'global memory';
    const advice = byName.get(name) ?? (style === 'ndrange' ? rangeIdiom : taskIdiom)(analysis, name, group);
    if (advice) byName.set(name, advice);
  }
  return [...byName.values()];
}
