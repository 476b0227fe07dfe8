import type { Instruction, Parameter, Value, Variable } from '../../../compiler/ir/types.js';
import type { KernelGraph } from './graph.js';

export type Allocation = Instruction & { op: 'alloca' };

/** What a pointer points into. */
export type UnderlyingObject = Parameter | Allocation | Variable;

export function isParameter(root: UnderlyingObject): root is Parameter {
  return 'passing' in root;
}

export function isAllocation(root: UnderlyingObject): root is Allocation {
  return 'allocated' in root;
}

/** Traces each pointer back to the arguments and variables that it may point into. */
export class UnderlyingObjects {
  private readonly roots = new Map<Instruction, Set<UnderlyingObject>>();

  constructor(graph: KernelGraph) {
    const pending = new Set(graph.instructions.filter(({ op, type }) => type.kind === 'pointer' && op !== 'load'));
    for (const instruction of pending) this.roots.set(instruction, new Set());
    for (const instruction of pending) {
      pending.delete(instruction);
      const known = this.roots.get(instruction);
      if (!known) continue;
      const before = known.size;
      const found = instruction.op === 'alloca' ? [instruction] : instruction.operands.flatMap((from) => this.of(from));
      for (const root of found) known.add(root);
      if (known.size > before) for (const user of graph.usersOf(instruction)) pending.add(user);
    }
  }

  /** Empty when the pointer was loaded or made from an integer. */
  of(pointer: Value): UnderlyingObject[] {
    if (pointer.type.kind !== 'pointer') return [];
    if (pointer.kind === 'parameter') return [pointer];
    if (pointer.kind === 'variable') return [pointer.variable];
    return pointer.kind === 'instruction' ? [...(this.roots.get(pointer) ?? [])] : [];
  }
}

export function isRestricted(root: UnderlyingObject): boolean {
  return isParameter(root) && root.qualifiers.includes('restrict');
}

/** Two buffer arguments may be one buffer, as far as the compiler knows, unless one of them is `restrict`. */
export function mayAlias(first: UnderlyingObject[], second: UnderlyingObject[]): boolean {
  const unrestricted = (root: UnderlyingObject): boolean =>
    isParameter(root) && root.passing === 'buffer' && !isRestricted(root);
  if (first.length === 0 || second.length === 0) return true;
  return first.some((root) => second.includes(root)) || (first.some(unrestricted) && second.some(unrestricted));
}
