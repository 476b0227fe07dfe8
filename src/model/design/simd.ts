import type { BlockLoop } from '../../compiler/analysis/graph.js';
import { type IdDependence, LOCAL_X } from '../../compiler/analysis/id-dependence.js';
import type { Instruction } from '../../compiler/ir/types.js';
import { isPowerOfTwo } from '../../support/numbers.js';
import type { Analysis } from './analysis/analyse.js';
import type { DesignLog } from './design-log.js';
import { numberAttribute, type Shape } from './shape.js';

export interface SimdChoice {
  asked: number | undefined;
  built: number;
  /** Why fewer lanes were built than asked for, and what to change. */
  shortfall?: { reason: string; advice: string };
}

const MAX_SIMD_WIDTH = 16;
const DIVERGENCES = {
  exit: {
    reason: 'can end at different times in different lanes',
    advice: 'Give the loop the same trip count in every work-item and guard its body with an if, or use compute units.',
  },
  guard: {
    reason: 'runs in some lanes and not in others',
    advice: 'Run the loop in every work-item and move the if inside it, or use compute units.',
  },
};

/** Applies `num_simd_work_items` as far as the kernel allows, with a warning when that is less than asked. */
export function chooseSimd(analysis: Analysis, shape: Shape, log: DesignLog): SimdChoice {
  const { kernel } = analysis.graph;
  const asked = numberAttribute(kernel.attributes, 'num_simd_work_items');
  if (asked === undefined || asked <= 1) return { asked, built: 1 };

  const subject = `kernel '${kernel.name}': num_simd_work_items(${asked})`;
  const width = shape.requiredGroupSize?.[0];
  if (width !== undefined && width % asked !== 0) {
    log.error(kernel.location, `${subject} must evenly divide the first size of reqd_work_group_size, ${width}`);
  }

  const obstacle = findObstacle(analysis, shape, asked);
  const built = obstacle ? 1 : Math.min(asked, MAX_SIMD_WIDTH);
  if (built === asked) return { asked, built };
  const shortfall = obstacle ?? {
    reason: `the compiler builds at most ${MAX_SIMD_WIDTH} lanes`,
    advice: 'Use vector types or #pragma unroll for a wider datapath.',
  };
  log.warn(kernel.location, `${subject} is built as ${built}, because ${shortfall.reason}`);
  return { asked, built, shortfall };
}

/** How work-items that differ in the given ids can part ways at a loop, if they can. */
export function divergenceOf(
  { graph, idDependences }: Analysis,
  loop: BlockLoop,
  ids: IdDependence,
): keyof typeof DIVERGENCES | undefined {
  const differs = (branch: Instruction): boolean => (idDependences.of(branch) & ids) !== 0;
  if (graph.exitsOf(loop).some(differs)) return 'exit';
  return graph.guardsOf(loop.header).some(differs) ? 'guard' : undefined;
}

function findObstacle(analysis: Analysis, shape: Shape, asked: number): SimdChoice['shortfall'] {
  const { graph } = analysis;
  if (!isPowerOfTwo(asked)) return { reason: 'the width is not a power of two', advice: 'Ask for 2, 4, 8 or 16.' };
  if (!shape.requiredGroupSize) {
    return {
      reason: 'the kernel has no reqd_work_group_size',
      advice: `Add reqd_work_group_size(X, Y, Z) with X a multiple of ${asked}.`,
    };
  }
  // A forward branch becomes a predicate for each lane, but all lanes go round a loop together.
  for (const loop of graph.flow.loops) {
    const divergence = divergenceOf(analysis, loop, LOCAL_X);
    if (!divergence) continue;
    const line = loop.header.loop?.location?.line;
    const { reason, advice } = DIVERGENCES[divergence];
    return { reason: `branching is work-item dependent: the loop${line ? ` at line ${line}` : ''} ${reason}`, advice };
  }
  if (graph.flow.reducible) return undefined;
  return { reason: 'a goto jumps into the middle of a loop', advice: 'Write the loop with for or while.' };
}
