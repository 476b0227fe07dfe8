import type { FpgaBoard } from '../../../boards/board.js';
import type { Access } from '../../../compiler/analysis/accesses.js';
import type { KernelGraph } from '../../../compiler/analysis/graph.js';
import { asShift, constantPlace, type Shift, spanOf } from '../../../compiler/analysis/shift-registers.js';
import { type Inventory, mergeInventories, priceOf, ramBlocksFor } from '../area/parts.js';
import type { OnChipMemory } from '../types.js';
import type { Storage } from './storage.js';

/** A long run of registers that only shifts is packed into RAM. */
export function delayLine(board: FpgaBoard, bytes: number, widthBytes = 4): Inventory {
  const depth = bytes / widthBytes;
  return bytes > 256 ? { ramBlock: ramBlocksFor(board, 8 * widthBytes, depth) } : { registerBit: 8 * bytes };
}

/**
 * The shifts of a private array that is a long shift register: one whose every index is a constant in the loops that
 * shift it. A loop that only sets its first values may index it freely, as in the vendor's own examples.
 */
export function shiftsOf(graph: KernelGraph, ports: Access[]): Shift[] {
  const copies = ports.filter(({ leader, direction }) => direction === 'write' && asShift(leader));
  const isTapped = ({ pointer, direction, block }: Access): boolean =>
    constantPlace(pointer) !== undefined ||
    (direction === 'write' && !copies.some(({ leader }) => graph.loopOf(leader)?.blocks.has(block)));
  return ports.every(isTapped) ? copies.flatMap(({ leader }) => asShift(leader) ?? []) : [];
}

/** Each stretch between two taps is a delay line of its own, as wide as one shift. Those in RAM count as banks. */
export function buildShiftRegister(
  board: FpgaBoard,
  storage: Storage,
  lanes: number,
): { memory: OnChipMemory; inventory: Inventory } {
  const { name, space, bytes, location, shifts } = storage;
  const ports = storage.ports.filter(({ leader }) => leader.op !== 'fill' && !asShift(leader));
  const taps = ports.flatMap(({ pointer }) => constantPlace(pointer)?.offset ?? []);
  let covered = 0;
  const stretches = shifts
    .toSorted((a, b) => a.start - b.start)
    .flatMap(({ start, bytes, distance }) => {
      const [from, to, width] = [Math.max(start, covered), start + bytes, Math.abs(distance)];
      if (from >= to) return [];
      covered = to;
      const inside = taps.filter((tap) => from < tap && tap < to).map((tap) => tap - ((tap - from) % width));
      const cuts = [...new Set([from, ...inside, to])].sort((a, b) => a - b);
      return cuts.slice(1).map((cut, index) => delayLine(board, cut - cuts[index], width));
    });
  const inventory = mergeInventories(stretches, lanes);
  const banks = stretches.filter(({ ramBlock }) => ramBlock).length;
  const readPorts = ports.filter(({ direction }) => direction === 'read').length;
  const memory: OnChipMemory = {
    ...{ name, space, bytes, location, readPorts, writePorts: ports.length - readPorts },
    ...{ replicas: 1, privateCopies: 1, doublePumped: false, stallCycles: 1 },
    implementation: banks > 0 ? 'ram' : 'registers',
    isShiftRegister: true,
    banks: Math.max(banks, 1),
    bankWidthBytes: Math.abs(shifts[0].distance),
    area: priceOf(inventory),
  };
  return { memory, inventory };
}

/** Whether the access is to a fixed element among those that the shift `copy` moves or fills. */
export function isShiftedBy(copy: Access, { key, address }: Access): boolean {
  const { start, end } = spanOf(asShift(copy.leader) as Shift);
  return key === copy.key && start <= address.offset && address.offset < end;
}

/**
 * The iterations after which a read of a shift register gets what a write put there: Infinity if the value moves away
 * from the read, or is overwritten on its way. `copy` is the shift, and `writes` are those of its loop.
 */
export function tapDistance(graph: KernelGraph, copy: Access, write: Access, read: Access, writes: Access[]): number {
  const { distance } = asShift(copy.leader) as Shift;
  // Where the access would be if it were made just after its iteration's shift.
  const placeOf = ({ address, leader }: Access): number =>
    address.offset - (graph.precedes(leader, copy.leader) ? distance : 0);
  const iterationsTo = (later: Access): number => {
    const exact = (placeOf(write) - placeOf(later)) / distance;
    const meets = (iterations: number): boolean => {
      const gap = placeOf(later) + iterations * distance - placeOf(write);
      const isAfter = iterations > 0 || (iterations === 0 && graph.precedes(write.leader, later.leader));
      return isAfter && gap < write.bytes && -gap < later.bytes;
    };
    return [Math.floor(exact), Math.ceil(exact)].find(meets) ?? Infinity;
  };
  const arrival = iterationsTo(read);
  const overwrites = (other: Access): boolean =>
    other.key === write.key &&
    other.bytes >= write.bytes &&
    other.leader.op === 'store' &&
    (graph.flow.dominates(other.block, copy.block) || graph.flow.dominates(other.block, read.block)) &&
    (iterationsTo(other) < arrival || (iterationsTo(other) === arrival && graph.precedes(other.leader, read.leader)));
  return arrival < Infinity && writes.some(overwrites) ? Infinity : arrival;
}
