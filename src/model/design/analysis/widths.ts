import { constantOf, type KernelGraph } from '../../../compiler/analysis/graph.js';
import { accessSize, elementCount, elementType } from '../../../compiler/ir/layout.js';
import type { Instruction, Type, Value } from '../../../compiler/ir/types.js';

/** Ids and sizes are at most 2^32 - 1 on these boards, and addresses are about as wide. */
const INDEX_BITS = 32;
const ON_CHIP_ADDRESS_BITS = 12;

function declaredBits(type: Type): number {
  const element = elementType(type);
  if (element.kind === 'pointer')
    return ['local', 'private'].includes(element.space) ? ON_CHIP_ADDRESS_BITS : INDEX_BITS;
  return element.kind === 'int' ? element.bits : 8 * accessSize(element);
}

/** How many bits of each value need wires. Synthesis removes those that are always zero or repeat the sign. */
export class Widths {
  private readonly widths: number[] = [];

  constructor(graph: KernelGraph) {
    for (const instruction of graph.instructions) {
      const declared = declaredBits(instruction.type);
      const isInteger = elementType(instruction.type).kind === 'int';
      this.widths[instruction.index] = isInteger ? Math.min(declared, this.derive(instruction)) : declared;
    }
  }

  /** Of one vector element. */
  of(value: Value): number {
    if (value.kind === 'instruction') return this.widths[value.index] ?? declaredBits(value.type);
    const constant = constantOf(value);
    return constant === undefined ? declaredBits(value.type) : Math.ceil(Math.log2(Math.abs(constant) + 1));
  }

  totalOf(value: Value): number {
    return this.of(value) * elementCount(value.type);
  }

  private derive(instruction: Instruction): number {
    const widths = instruction.operands.map((operand) => this.of(operand));
    const constant = instruction.operands.length === 2 ? constantOf(instruction.operands[1]) : undefined;
    switch (instruction.op) {
      case 'workItem':
        return INDEX_BITS;
      case 'zext':
      case 'sext':
      case 'trunc':
      case 'freeze':
      case 'udiv':
        return widths[0];
      case 'and':
        return constant !== undefined && constant < 0 ? widths[0] : Math.min(...widths);
      case 'urem':
        return Math.min(...widths);
      case 'or':
      case 'xor':
      case 'select':
        return Math.max(...widths);
      case 'add':
      case 'sub':
        return Math.max(...widths) + 1;
      case 'mul':
        return widths[0] + widths[1];
      case 'shl':
        return widths[0] + (constant ?? Infinity);
      case 'lshr':
      case 'ashr':
        return Math.max(1, widths[0] - (constant ?? 0));
      default:
        return Infinity;
    }
  }
}
