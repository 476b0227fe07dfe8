import type { ControlFlow } from '../ir/control-flow.js';
import type { Block, Kernel, SourceLocation, Value } from '../ir/types.js';

export function placeOf(location: SourceLocation | undefined): string {
  return `${location?.file}:${location?.line}:${location?.column}`;
}

function placesIn(blocks: Iterable<Block>): string[] {
  const work = [...blocks].flatMap(({ instructions }) => instructions.slice(0, -1));
  return work.flatMap(({ location }) => (location?.line ? placeOf(location) : []));
}

function under(top: Block, flow: ControlFlow<Block>): Block[] {
  return flow.order.filter((block) => flow.dominates(top, block));
}

function isLowBit(value: Value | undefined): boolean {
  if (value?.kind !== 'instruction') return false;
  const [tested, mask] = value.operands;
  if (value.op === 'icmp') return isLowBit(tested);
  return value.op === 'trunc' || (value.op === 'and' && mask.kind === 'int' && mask.value === 1n);
}

/**
 * A loop that is unrolled twice leaves at most one iteration, which LLVM puts before or after it: a copy of the body
 * under a test for an odd number.
 */
function oddIterations({ unrollings }: Kernel, flow: ControlFlow<Block>): Block[] {
  const doubled = unrollings.filter(({ factor, complete }) => factor === 2 && !complete);
  const places = new Set(doubled.map(({ location }) => placeOf(location)));
  const guarded = flow.order.filter(({ predecessors }) =>
    predecessors.some(({ instructions }) => isLowBit(instructions.at(-1)?.operands[0])),
  );
  return flow.loops
    .filter(({ header }) => places.has(placeOf(header.loop?.location)))
    .flatMap((loop) => {
      const body = new Set(placesIn(loop.blocks));
      const isBeside = (block: Block): boolean =>
        flow.loopOf(block) === loop.parent && !flow.dominates(block, loop.header);
      // Where the two sides of the test meet, what lies below is not the copy.
      const copyOf = (block: Block): Block[] => (block.predecessors.length === 1 ? under(block, flow) : [block]);
      return guarded.filter((block) => isBeside(block) && placesIn(copyOf(block)).some((place) => body.has(place)));
    });
}

/** The blocks that run the last few iterations of partly unrolled loops. */
export function findRemainders(kernel: Kernel, flow: ControlFlow<Block>): Set<Block> {
  const odd = oddIterations(kernel, flow);
  return new Set([
    ...flow.loops.filter(({ header }) => header.loop?.pragmas.has('remainder')).flatMap(({ blocks }) => [...blocks]),
    ...odd.flatMap((first) => under(first, flow)),
  ]);
}
