import { sizeOf } from '../ir/layout.js';
import type { AddressSpace, Constant, Instruction, Kernel, Parameter, Program, Value, Variable } from '../ir/types.js';
import { ANCHOR, SLOT, type WorkspaceLayout } from './workspace-layout.js';

/** An object that pointers point into, and that no access through them may leave. */
export interface Allocation {
  slot: number;
  name: string;
  space: AddressSpace;
  anchor: (typeof ANCHOR)[keyof typeof ANCHOR];
  /** Undefined when the launch decides. */
  base?: number;
  size?: number;
  parameter?: Parameter;
  variable?: Variable;
}

/** Slots of program-scope variables are the same in every kernel, since tables may hold pointers to each other. */
export function variableSlot(program: Program, variable: Variable): number {
  return 1 + program.variables.indexOf(variable);
}

const UNKNOWN = Symbol('only the value tells');

/** A kernel's allocations, and the one that each pointer is known to point into. */
export class Allocations {
  readonly all: Allocation[] = [{ slot: 0, name: 'NULL', space: 'global', anchor: ANCHOR.heap, base: 0, size: 0 }];
  private readonly owners = new Map<Variable | Parameter | Instruction, Allocation>();
  private readonly origins = new Map<Instruction, Allocation | typeof UNKNOWN>();

  constructor(
    program: Program,
    kernel: Kernel,
    private readonly layout: WorkspaceLayout,
  ) {
    const instructions = kernel.blocks.flatMap((block) => block.instructions);
    this.addVariables(program, instructions);
    layout.parameters = kernel.parameters.map((parameter) => layout.reserve(parameter.bytes));
    for (const parameter of kernel.parameters) this.addParameter(parameter);
    for (const instruction of instructions) {
      if (instruction.op === 'alloca') this.addPrivate(instruction, instruction.name, sizeOf(instruction.allocated));
    }
    layout.slots = layout.reserve(this.all.length * SLOT.bytes);
    this.traceOrigins(instructions.filter((instruction) => instruction.type.kind === 'pointer'));
  }

  /** The allocation that a pointer is known to point into. Such a pointer is lowered to just its offset. */
  of(pointer: Value): Allocation | undefined {
    const origin = this.originOf(pointer);
    return origin === UNKNOWN ? undefined : origin;
  }

  ofVariable(variable: Variable): Allocation {
    return this.owners.get(variable) as Allocation;
  }

  private add(owner: Variable | Parameter | Instruction, allocation: Omit<Allocation, 'slot'>): void {
    const slotted = { ...allocation, slot: this.all.length };
    this.all.push(slotted);
    this.owners.set(owner, slotted);
  }

  private addPrivate(owner: Parameter | Instruction, name: string, size: number): void {
    this.add(owner, { name, space: 'private', anchor: ANCHOR.frame, base: this.layout.reservePrivate(size), size });
  }

  private addVariables(program: Program, instructions: Instruction[]): void {
    const used = new Set(instructions.flatMap((instruction) => instruction.operands.flatMap(variablesIn)));
    const start = this.layout.end;
    for (const variable of program.variables) {
      const { name, space } = variable;
      if (space === 'local') {
        const size = used.has(variable) ? sizeOf(variable.type) : 0;
        this.add(variable, { name, space, variable, anchor: ANCHOR.workspace, base: this.layout.reserve(size), size });
      } else {
        this.add(variable, { name, space, variable, anchor: ANCHOR.heap, size: sizeOf(variable.type) });
      }
    }
    this.layout.local = { start, end: this.layout.end };
  }

  private addParameter(parameter: Parameter): void {
    const { name, type, passing } = parameter;
    if (passing === 'struct') this.addPrivate(parameter, name, parameter.bytes);
    else if (type.kind === 'pointer') {
      const anchor = passing === 'local' ? ANCHOR.workspace : ANCHOR.heap;
      this.add(parameter, { name, space: type.space, anchor, parameter });
    }
  }

  private originOf(pointer: Value): Allocation | typeof UNKNOWN | undefined {
    if (pointer.type.kind !== 'pointer') return UNKNOWN;
    if (pointer.kind === 'variable') return this.owners.get(pointer.variable);
    if (pointer.kind === 'parameter') return this.owners.get(pointer);
    return pointer.kind === 'instruction' ? this.origins.get(pointer) : UNKNOWN;
  }

  /** Starts from "no origin yet", so that a pointer stepped round a loop keeps its allocation. */
  private traceOrigins(pointers: Instruction[]): void {
    for (let changed = true; changed; ) {
      changed = false;
      for (const pointer of pointers) {
        const origin = this.owners.get(pointer) ?? this.mergedOrigin(pointer);
        if (origin === undefined || origin === this.origins.get(pointer)) continue;
        this.origins.set(pointer, origin);
        changed = true;
      }
    }
  }

  private mergedOrigin(pointer: Instruction): Allocation | typeof UNKNOWN | undefined {
    const sources = pointerSources(pointer);
    if (!sources) return UNKNOWN;
    const origins = new Set(sources.map((source) => this.originOf(source)));
    origins.delete(undefined);
    return origins.size > 1 ? UNKNOWN : [...origins][0];
  }
}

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

function variablesIn(value: Value | Constant): Variable[] {
  if (value.kind === 'aggregate') return value.elements.flatMap(variablesIn);
  return value.kind === 'variable' ? [value.variable] : [];
}
