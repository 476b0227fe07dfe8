import { constantNumber } from '../ir/text/value-reader.js';
import type { Instruction, Value } from '../ir/types.js';
import type { Allocation } from './pointers.js';

/** A copy of a private array along itself, which is what the optimiser leaves of a long shift register's loop. */
export interface Shift {
  array: Allocation;
  /** The first byte that is written. */
  start: number;
  bytes: number;
  /** From each target to its source, in bytes. */
  distance: number;
}

/** The private variable that a pointer points into and the offset there, if both are constants. */
export function constantPlace(pointer: Value): { array: Allocation; offset: number } | undefined {
  if (pointer.kind !== 'instruction') return undefined;
  if (pointer.op === 'alloca') return { array: pointer, offset: 0 };
  if (pointer.op !== 'address' || pointer.scales.length > 0) return undefined;
  const base = constantPlace(pointer.operands[0]);
  return base && { array: base.array, offset: base.offset + pointer.offset };
}

export function asShift({ op, operands }: Instruction): Shift | undefined {
  if (op !== 'copy') return undefined;
  const [target, source] = operands.slice(0, 2).map(constantPlace);
  const bytes = constantNumber(operands[2]) ?? 0;
  if (!target || target.array !== source?.array) return undefined;
  const distance = source.offset - target.offset;
  return Math.abs(distance) < bytes ? { array: target.array, start: target.offset, bytes, distance } : undefined;
}

export interface Span {
  start: number;
  end: number;
}

/** The bytes that a shift reads or writes. */
export function spanOf({ start, bytes, distance }: Shift): Span {
  return { start: start + Math.min(distance, 0), end: start + bytes + Math.max(distance, 0) };
}
