import { type Access, conflicts } from '../../../compiler/analysis/accesses.js';
import { accessSize } from '../../../compiler/ir/layout.js';
import type { Instruction } from '../../../compiler/ir/types.js';
import { groupBy } from '../../../support/collections.js';
import type { KernelContext } from '../context.js';

/** Whether two accesses share a byte, once the second has moved by `moved` bytes. Their keys must be the same. */
export function overlaps(first: Access, second: Access, moved = 0): boolean {
  const gap = second.address.offset + moved - first.address.offset;
  return gap < first.bytes && -gap < second.bytes;
}

export function mayOverlap(first: Access, second: Access): boolean {
  return conflicts(first, second) && (first.key !== second.key || overlaps(first, second));
}

/**
 * Two store units can overtake each other. So where both may write one place, the later waits until the earlier is
 * acknowledged. Gives the last such store before each one, by their leaders.
 */
export function findStoreOrder({ graph, rules, ports }: KernelContext): Map<Instruction, Instruction> {
  const order = new Map<Instruction, Instruction>();
  const stores = ports.filter(
    ({ leader, space, block }) => leader.op === 'store' && space === 'global' && !graph.isRemainder(block),
  );
  for (const together of groupBy(stores, ({ leader }) => graph.regions[leader.index]).values()) {
    const isGuarded = ({ leader }: Access): boolean =>
      graph.guardsOf(leader.block).some((guard) => graph.regions[guard.index] === graph.regions[leader.index]);
    // A merged unit collides with itself when several of its stores are to one place.
    const collides = (store: Access): boolean =>
      (store.instructions.length > 1 && store.bytes === accessSize(store.leader.operands[1].type)) ||
      together.some((other) => other !== store && mayOverlap(store, other));
    // The oldest releases order all the guarded stores to a buffer, as soon as any two of them collide.
    const guarded = rules.separatesGuardedStores ? [] : together.filter(isGuarded);
    const colliding = guarded.filter(collides);
    const tangled = new Set<Access>(guarded.filter((store) => colliding.some((other) => conflicts(store, other))));
    for (const [position, store] of together.entries()) {
      const mustFollow = (earlier: Access): boolean =>
        mayOverlap(earlier, store) || (tangled.has(earlier) && tangled.has(store) && conflicts(earlier, store));
      const previous = together.slice(0, position).findLast(mustFollow);
      if (previous) order.set(store.leader, previous.leader);
    }
  }
  return order;
}
