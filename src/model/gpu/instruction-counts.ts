import { constantOf } from '../../compiler/analysis/graph.js';
import { elementCount, elementType } from '../../compiler/ir/layout.js';
import type { Block, Instruction, Type } from '../../compiler/ir/types.js';
import { isPowerOfTwo } from '../../support/numbers.js';
import type { OperationClass, OperationCounts } from '../design/types.js';

type FloatClass = 'Add' | 'Multiply' | 'MultiplyAdd' | 'Divide' | 'Function';

/** By opcode or built-in. The first match counts. */
const FLOAT_CLASSES: [RegExp, FloatClass][] = [
  [/^(fadd|fsub|fdim|fract|modf)$/, 'Add'],
  [/^(fmul|degrees|radians)$/, 'Multiply'],
  [/^(fmuladd|fma|mad|mix|dot|length|distance|normalize|cross)$/, 'MultiplyAdd'],
  [/^(fdiv|divide|recip)$/, 'Divide'],
  [/^(r?sqrt|cbrt|exp|log|pow|rootn|hypot|a?(sin|cos|tan)|[lt]gamma|erf|fmod|f?rem)/, 'Function'],
];
/** These take no instruction of the arithmetic pipes, or fold into a neighbour's operands. */
const FREE =
  /^(phi|br|switch|ret|unreachable|alloca|load|store|atomic|copy|fill|groupCopy|workItem|barrier|fence|channel|printf|freeze|fneg|fabs|trunc|[sz]ext|.*cast|ptrtoint|inttoptr|insert.*|extract.*|shufflevector|assume|lifetime.*)$/;
const FOLDED_WITH_CONSTANT = ['and', 'or', 'xor', 'shl', 'lshr', 'ashr'];

function classOf(name: string, type: Type, constant: number | undefined): OperationClass | undefined {
  if (FREE.test(name) || (constant !== undefined && FOLDED_WITH_CONSTANT.includes(name))) return undefined;
  const element = elementType(type);
  const float = FLOAT_CLASSES.find(([pattern]) => pattern.test(name))?.[1];
  if (float && element.kind === 'float') return `${element.bits === 64 ? 'double' : 'float'}${float}`;
  if (constant !== undefined && isPowerOfTwo(constant)) return 'integer';
  if (/^[su](div|rem)$/.test(name)) return 'integerDivide';
  return /^[su]?(mul|mad)/.test(name) ? 'integerMultiply' : 'integer';
}

function countOf(instruction: Instruction, name: string): number {
  if (instruction.op === 'address') return Math.max(1, instruction.scales.length);
  if (name === 'cross') return 6;
  return Math.max(elementCount(instruction.type), elementCount(instruction.operands[0].type));
}

/** The scalar instructions of each class that one work-item issues in a block. */
export function countInstructions({ instructions }: Block): OperationCounts {
  const counts: OperationCounts = {};
  for (const instruction of instructions) {
    const { op, type, operands } = instruction;
    const name = instruction.op === 'call' ? instruction.name.replace(/^(llvm\.|native_|half_|fast_)/, '') : op;
    const constant = operands.length === 2 ? constantOf(operands[1]) : undefined;
    const kind = operands.length > 0 ? classOf(name, type, constant) : undefined;
    if (kind) counts[kind] = (counts[kind] ?? 0) + countOf(instruction, name);
  }
  return counts;
}
