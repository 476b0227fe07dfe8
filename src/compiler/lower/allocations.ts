import { UnderlyingObjects } from '../analysis/pointers.js';
import { sizeOf } from '../ir/layout.js';
import type {
  AddressSpace,
  Block,
  Constant,
  Instruction,
  Kernel,
  Parameter,
  Program,
  Value,
  Variable,
} from '../ir/types.js';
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

/** A kernel's allocations, and the one that each pointer is known to point into. */
export class Allocations {
  readonly all: Allocation[] = [{ slot: 0, name: 'NULL', space: 'global', anchor: ANCHOR.heap, base: 0, size: 0 }];
  private readonly owners = new Map<Variable | Parameter | Instruction, Allocation>();
  private readonly objects: UnderlyingObjects;

  constructor(
    program: Program,
    kernel: Kernel,
    private readonly layout: WorkspaceLayout,
  ) {
    const blocks = withRtlModels(kernel.blocks);
    const instructions = blocks.flatMap((block) => block.instructions);
    this.addVariables(program, instructions);
    layout.parameters = kernel.parameters.map((parameter) => layout.reserve(parameter.bytes));
    for (const parameter of kernel.parameters) this.addParameter(parameter);
    for (const instruction of instructions) {
      if (instruction.op === 'alloca') this.addPrivate(instruction, instruction.name, sizeOf(instruction.allocated));
    }
    layout.slots = layout.reserve(this.all.length * SLOT.bytes);
    this.objects = new UnderlyingObjects({ ...kernel, blocks });
  }

  /** The allocation that a pointer is known to point into. Such a pointer is lowered to just its offset. */
  of(pointer: Value): Allocation | undefined {
    const object = this.objects.soleObjectOf(pointer);
    return object && this.owners.get(object);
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
}

function withRtlModels(blocks: Block[]): Block[] {
  const models = blocks.flatMap(({ instructions }) =>
    instructions.flatMap((call) => (call.op === 'call' && call.rtl) || []),
  );
  return [...blocks, ...models.flatMap((model) => withRtlModels(model.blocks))];
}

function variablesIn(value: Value | Constant): Variable[] {
  if (value.kind === 'aggregate') return value.elements.flatMap(variablesIn);
  return value.kind === 'variable' ? [value.variable] : [];
}
