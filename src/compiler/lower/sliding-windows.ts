/**
 * A long shift register lies in a buffer of twice its size, and a shift moves the window, not the contents. When the
 * window reaches an end, the contents are copied back to the middle, which comes to a constant time for each shift.
 */
import { groupBy } from '../../support/collections.js';
import { type Allocation, UnderlyingObjects } from '../analysis/pointers.js';
import { asShift, constantPlace, type Shift, type Span, spanOf } from '../analysis/shift-registers.js';
import { accessSize, sizeOf } from '../ir/layout.js';
import { constantNumber } from '../ir/text/value-reader.js';
import type { Instruction, Kernel, Value } from '../ir/types.js';
import type { WorkspaceLayout } from './workspace-layout.js';

/** The bytes of an array from `start` to `end`. No access lies partly inside them. */
export interface SlidingWindow extends Span {
  /** Where in the frame the window lies at first. It may move `slack` bytes either way. */
  middle: number;
  slack: number;
  /** Where in the frame its displacement from the middle is kept. */
  displacement: number;
}

export class SlidingWindows {
  private readonly windows = new Map<Value, SlidingWindow[]>();
  private readonly objects?: UnderlyingObjects;

  constructor(kernel: Kernel, layout: WorkspaceLayout) {
    const instructions = kernel.blocks.flatMap((block) => block.instructions);
    const shifts = instructions.flatMap((instruction) => asShift(instruction) ?? []);
    if (shifts.length === 0) return;
    this.objects = new UnderlyingObjects(kernel);
    for (const [array, own] of groupBy(shifts, (shift) => shift.array)) {
      const windows = spansOf(array, own, instructions, this.objects).map((span) => {
        const slack = Math.ceil((span.end - span.start) / 2);
        const displacement = layout.reservePrivate(4);
        return { ...span, slack, displacement, middle: layout.reservePrivate(4 * slack) + slack };
      });
      this.windows.set(array, windows);
    }
  }

  /** The windows that a pointer may point into. */
  of(pointer: Value): SlidingWindow[] {
    const windows = this.windows.get(this.objects?.soleObjectOf(pointer) as Value) ?? [];
    const offset = constantPlace(pointer)?.offset;
    return windows.filter(({ start, end }) => offset === undefined || (start <= offset && offset < end));
  }
}

/** Empty if the array's address goes where it cannot be followed, or a shift leaves the array. */
function spansOf(array: Allocation, shifts: Shift[], instructions: Instruction[], objects: UnderlyingObjects): Span[] {
  const whole = { start: 0, end: sizeOf(array.allocated) };
  const shifted = shifts.map(spanOf);
  if (shifted.some(({ start, end }) => start < 0 || end > whole.end)) return [];
  const touched: Span[] = [];
  for (const user of instructions) {
    for (const [position, pointer] of user.operands.entries()) {
      if (!objects.of(pointer).includes(array) || user.op === 'icmp' || objects.soleObjectOf(user) === array) continue;
      const bytes = bytesAccessed(user, position, objects);
      if (bytes === undefined || objects.soleObjectOf(pointer) !== array) return [];
      const start = constantPlace(pointer)?.offset;
      const isAligned = (user.op === 'load' || user.op === 'store') && user.alignment >= bytes;
      if (start !== undefined) touched.push({ start: Math.max(start, 0), end: Math.min(start + bytes, whole.end) });
      else if (!isAligned || shifted.some((span) => span.start % bytes !== 0 || span.end % bytes !== 0)) return [whole];
    }
  }
  const joined: Span[] = [];
  for (const span of [...shifted, ...touched].sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else joined.push({ ...span });
  }
  const windows = joined.filter(({ start, end }) => shifted.some((span) => start <= span.start && span.start < end));
  const hasGrown = windows.some(
    (window) => !shifted.some(({ start, end }) => start === window.start && end === window.end),
  );
  return hasGrown ? [whole] : windows;
}

/** Undefined if the operand is not the address of an access. */
function bytesAccessed(
  { op, type, operands }: Instruction,
  position: number,
  objects: UnderlyingObjects,
): number | undefined {
  if (op === 'load') return accessSize(type);
  if (op === 'store') return position === 0 ? accessSize(operands[1].type) : undefined;
  if (op === 'copy' || op === 'fill') return constantNumber(operands[2]) ?? Infinity;
  const channel = op === 'channel' ? objects.soleObjectOf(operands[0]) : undefined;
  return channel && 'channel' in channel ? channel.channel?.itemBytes : undefined;
}
