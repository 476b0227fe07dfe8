import { maxOf, minOf } from '../../support/collections.js';
import type { ControlFlow } from '../ir/control-flow.js';
import type { Node, ScalarBlock } from '../lower/scalar-ir.js';
import type { ProgramPoint } from './structure.js';

/** The first and last places, in the order of the code, at which a node's local is in use. */
export interface LiveRange {
  node: Node;
  start: number;
  end: number;
}

/** For code that runs one work-item through proper loops. Sorted by start. */
export function liveRanges(
  uses: ReadonlyMap<Node, Iterable<ScalarBlock>>,
  places: readonly ProgramPoint[],
  flow: ControlFlow<ScalarBlock>,
): LiveRange[] {
  const positions = new Map(places.map((place, position) => [place, position]));
  const positionOf = (place: ProgramPoint): number => positions.get(place) as number;
  const ranges = [...uses].map(([node, users]) => {
    const home = node.block as ScalarBlock;
    // A value from outside a loop is needed again in the next iteration.
    const lastNeed = (user: ScalarBlock): number => {
      let place: ProgramPoint = user;
      for (let loop = flow.loopOf(user); loop && !loop.blocks.has(home); loop = loop.parent) place = loop;
      return positionOf(place);
    };
    // A phi is set on the edges that lead to it.
    const writers = node.op === 'phi' ? [home, ...home.predecessors] : [home];
    return { node, start: minOf(writers, positionOf), end: maxOf(users, lastNeed, maxOf(writers, positionOf)) };
  });
  return ranges.sort((a, b) => a.start - b.start);
}
