import { elementType } from '../ir/layout.js';
import type { Instruction, Parameter, Value } from '../ir/types.js';
import type { Allocation, Allocations } from './allocations.js';
import type { Builder } from './builder.js';
import { fieldsOf, scalarType, significantBits } from './fields.js';
import type { Field, Node } from './scalar-ir.js';
import { SLOT_SHIFT, type WorkspaceLayout } from './workspace-layout.js';

/** The scalars that stand for each IR value. */
export class Values {
  private readonly lowered = new Map<Instruction, Node[]>();

  constructor(
    private readonly build: Builder,
    private readonly allocations: Allocations,
    private readonly layout: WorkspaceLayout,
  ) {}

  define(instruction: Instruction, scalars: Node[]): void {
    this.lowered.set(instruction, scalars);
  }

  /** As the kernel sees the value: a pointer has its slot in its high bits. */
  of(value: Value): Node[] {
    const allocation = this.allocations.of(value);
    const scalars = this.compact(value);
    return allocation ? [this.build.binary('add', scalars[0], this.startOf(allocation))] : scalars;
  }

  scalar(value: Value): Node {
    return this.of(value)[0];
  }

  /** In the form that an instruction which passes the value on needs for its own result. */
  passedTo(instruction: Instruction, value: Value): Node[] {
    return this.allocations.of(instruction) ? this.compact(value) : this.of(value);
  }

  /** The same as `of`, except that a pointer into a known allocation is only its offset. */
  compact(value: Value): Node[] {
    const { build } = this;
    switch (value.kind) {
      case 'instruction':
        return this.lowered.get(value) as Node[];
      case 'parameter':
        if (value.type.kind === 'pointer') return [build.constant('i64', 0)];
        return fieldsOf(value.type).map((field) => this.argumentField(value, field));
      case 'int':
        return fieldsOf(value.type).map(({ type, offset }) => build.bits(type, value.value >> BigInt(offset * 8)));
      case 'float':
        return [build.bits(scalarType(value.type), value.bits)];
      case 'zero':
        return fieldsOf(value.type).map((field) => build.bits(field.type, 0n));
      case 'aggregate':
        return value.elements.flatMap((element) => this.of(element));
      case 'variable': {
        const offset = build.constant('i64', value.offset);
        if (value.type.kind === 'pointer') return [offset];
        return [build.binary('add', offset, this.startOf(this.allocations.ofVariable(value.variable)))];
      }
    }
  }

  /** A buffer's pointer comes from the launch, since it may be NULL or equal to another argument. */
  private startOf(allocation: Allocation): Node {
    if (allocation.parameter)
      return this.build.launchConstant('i64', this.layout.parameters[allocation.parameter.index]);
    return this.build.constant('i64', BigInt(allocation.slot) << SLOT_SHIFT);
  }

  private argumentField(parameter: Parameter, field: Field): Node {
    const offset = this.layout.parameters[parameter.index] + field.offset;
    const bits = significantBits(elementType(parameter.type));
    if (bits % 32 === 0) return this.build.launchConstant(field.type, offset);
    const narrow = this.build.zeroExtend(this.build.launchConstant(bits > 32 ? 'i64' : 'i32', offset), bits);
    return this.build.convert(narrow, field.type, false);
  }
}
