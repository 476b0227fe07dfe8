/** Operations that only move bits about: casts between shapes, and what clang does with integers over 64 bits. */
import { elementType } from '../ir/layout.js';
import type { Instruction, Type } from '../ir/types.js';
import type { ScalarType } from './arithmetic.js';
import type { Builder } from './builder.js';
import { fieldsOf, isLongInteger, significantBits, UnsupportedCodeError, WORD_BITS } from './fields.js';
import { asNumber } from './operators.js';
import { bitWidth, isFloat, type Node } from './scalar-ir.js';
import type { Values } from './values.js';

function integerOfWidth(type: ScalarType): ScalarType {
  return bitWidth(type) === 64 ? 'i64' : 'i32';
}

function bitsInScalar(type: Type): number {
  return isLongInteger(type) ? WORD_BITS : significantBits(elementType(type));
}

/** Cuts a value's bits, from bit `first` up and with zeros beyond its ends, into the scalars of another type. */
export function regroupBits(build: Builder, from: Type, to: Type, values: Node[], first = 0): Node[] {
  const [fromBits, toBits] = [from, to].map(bitsInScalar);
  const sources = values.map((value) =>
    isFloat(value.type) ? build.reinterpret(value, integerOfWidth(value.type)) : asNumber(build, value),
  );
  return fieldsOf(to).map(({ type }, index) => {
    const working = integerOfWidth(type);
    const start = first + index * toBits;
    let bits = build.constant(working, 0);
    for (const [number, source] of sources.entries()) {
      const position = number * fromBits - start;
      if (position <= -fromBits || position >= toBits) continue;
      const piece = build.convert(build.binary('shr_u', source, Math.max(-position, 0)), working, false);
      bits = build.binary('or', bits, build.binary('shl', piece, Math.max(position, 0)));
    }
    const kept = isLongInteger(to) ? Math.min(toBits, significantBits(to) - index * toBits) : toBits;
    const exact = build.zeroExtend(bits, kept);
    return isFloat(type) ? build.reinterpret(exact, type) : build.convert(exact, type, false);
  });
}

/** Clang makes these long integers only to cut up or join vectors. Undefined if the ordinary lowering serves. */
export function lowerLongInteger(build: Builder, values: Values, instruction: Instruction): Node[] | undefined {
  const { type, operands } = instruction;
  const [first, second] = operands;
  if (!isLongInteger(type) && !(first && isLongInteger(first.type))) return undefined;
  const { op } = instruction;
  if (['bitcast', 'select', 'freeze', 'and', 'xor'].includes(op)) return undefined;
  if (op === 'or') return values.of(first).map((word, index) => build.binary('or', word, values.of(second)[index]));
  if (op === 'trunc' || op === 'zext') return regroupBits(build, first.type, type, values.of(first));
  if ((op === 'lshr' || op === 'shl') && second.kind === 'int') {
    return regroupBits(build, type, type, values.of(first), Number(op === 'shl' ? -second.value : second.value));
  }
  if (op !== 'icmp' || (instruction.predicate !== 'eq' && instruction.predicate !== 'ne')) {
    throw new UnsupportedCodeError(`${op} on an integer of more than 64 bits`);
  }
  const differences = values.of(first).map((word, index) => build.binary('xor', word, values.of(second)[index]));
  return [
    build.compare(
      instruction.predicate,
      differences.reduce((left, right) => build.binary('or', left, right)),
      0,
    ),
  ];
}
