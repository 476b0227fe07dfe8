import { isPowerOfTwo } from '../../support/numbers.js';
import type { Analysis } from './analysis/analyse.js';
import type { BuildLog } from './build-log.js';
import { numberAttribute, type Shape } from './shape.js';

export interface SimdChoice {
  asked: number | undefined;
  built: number;
  /** Why fewer lanes were built than asked for, and what to change. */
  shortfall?: { reason: string; advice: string };
}

const MAX_SIMD_WIDTH = 16;

/** Applies `num_simd_work_items` as far as the kernel allows, with a warning when that is less than asked. */
export function chooseSimd(analysis: Analysis, shape: Shape, log: BuildLog): SimdChoice {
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

function findObstacle({ graph, idDependences }: Analysis, shape: Shape, asked: number): SimdChoice['shortfall'] {
  if (!isPowerOfTwo(asked)) return { reason: 'the width is not a power of two', advice: 'Ask for 2, 4, 8 or 16.' };
  if (!shape.requiredGroupSize) {
    return {
      reason: 'the kernel has no reqd_work_group_size',
      advice: `Add reqd_work_group_size(X, Y, Z) with X a multiple of ${asked}.`,
    };
  }
  // A forward branch becomes a predicate for each lane, but all lanes go round a loop together.
  const divergent = graph.flow.loops.find((loop) =>
    graph.exitsOf(loop).some((exit) => idDependences.differsByLane(exit)),
  );
  if (divergent) {
    const line = divergent.header.loop?.location?.line;
    return {
      reason: `branching is work-item dependent: the loop${line ? ` at line ${line}` : ''} can end at different times in different lanes`,
      advice:
        'Give the loop the same trip count in every work-item and guard its body with an if, or use compute units.',
    };
  }
  if (graph.flow.reducible) return undefined;
  return { reason: 'a goto jumps into the middle of a loop', advice: 'Write the loop with for or while.' };
}
