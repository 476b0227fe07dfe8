import type { Instruction, Kernel, Parameter, Value, Variable } from '../ir/types.js';

export type Allocation = Instruction & { op: 'alloca' };

/** What a pointer points into. */
export type UnderlyingObject = Parameter | Allocation | Variable;

export function isParameter(root: UnderlyingObject): root is Parameter {
  return 'passing' in root;
}

export function isAllocation(root: UnderlyingObject): root is Allocation {
  return 'allocated' in root;
}

/** Stands for the target of a pointer that was loaded, made from an integer, or is null. */
const UNKNOWN = Symbol('unknown object');
type Target = UnderlyingObject | typeof UNKNOWN;

function pointerSources(pointer: Instruction): Value[] | undefined {
  switch (pointer.op) {
    case 'address':
    case 'addrspacecast':
    case 'bitcast':
    case 'freeze':
      return pointer.operands.slice(0, 1);
    case 'select':
      return pointer.operands.slice(1);
    case 'phi':
      return pointer.operands;
    default:
      return undefined;
  }
}

/** Pointer provenance: the arguments and variables that each pointer may point into. */
export class UnderlyingObjects {
  private readonly targets = new Map<Instruction, Set<Target>>();

  constructor({ blocks }: Kernel) {
    const pointers = blocks.flatMap(({ instructions }) => instructions.filter(({ type }) => type.kind === 'pointer'));
    // Starting from no target at all lets a pointer that is stepped round a loop keep its object.
    for (let changed = true; changed; ) {
      changed = false;
      for (const pointer of pointers) {
        const sources = pointerSources(pointer)?.flatMap((source) => this.targetsOf(source));
        const found = new Set<Target>(sources ?? [pointer.op === 'alloca' ? pointer : UNKNOWN]);
        changed ||= found.size > (this.targets.get(pointer)?.size ?? 0);
        this.targets.set(pointer, found);
      }
    }
  }

  /** The objects that are known. Empty when the pointer was loaded or made from an integer. */
  of(pointer: Value): UnderlyingObject[] {
    return this.targetsOf(pointer).filter((target) => target !== UNKNOWN);
  }

  /** The object that the pointer points into on every path, if there is one. */
  soleObjectOf(pointer: Value): UnderlyingObject | undefined {
    const [first, ...others] = this.targetsOf(pointer);
    return first === UNKNOWN || others.length > 0 ? undefined : first;
  }

  private targetsOf(pointer: Value): Target[] {
    if (pointer.type.kind !== 'pointer') return [UNKNOWN];
    if (pointer.kind === 'parameter') return [pointer];
    if (pointer.kind === 'variable') return [pointer.variable];
    return pointer.kind === 'instruction' ? [...(this.targets.get(pointer) ?? [])] : [UNKNOWN];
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
