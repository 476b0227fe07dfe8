import { accessSize, fieldOffsets, sizeOf } from '../ir/layout.js';
import type { Type } from '../ir/types.js';
import type { ScalarType } from './arithmetic.js';
import type { Field } from './scalar-ir.js';

/** The kernel uses something that the emulator has no code for. */
export class UnsupportedCodeError extends Error {
  override readonly name = 'UnsupportedCodeError';
}

export const WORD_BITS = 32;

/** Such an integer is held as a row of words. */
export function isLongInteger(type: Type): boolean {
  return type.kind === 'int' && type.bits > 64;
}

export function scalarType(type: Type): ScalarType {
  if (type.kind === 'pointer') return 'i64';
  if (type.kind === 'float') {
    if (type.bits === 16) return 'i32';
    return type.bits === 32 ? 'f32' : 'f64';
  }
  if (type.kind !== 'int' || type.bits > 64) throw new UnsupportedCodeError('an integer of more than 64 bits');
  if (type.bits === 1) return 'bool';
  return type.bits <= 32 ? 'i32' : 'i64';
}

/** How many bits of its scalar a value of the type uses. */
export function significantBits(type: Type): number {
  return type.kind === 'int' || type.kind === 'float' ? type.bits : 64;
}

/** The members of a vector, array or struct, with their byte offsets. */
export function membersOf(type: Type): { type: Type; offset: number }[] | undefined {
  if (type.kind === 'struct') {
    const offsets = fieldOffsets(type);
    return type.fields.map((field, index) => ({ type: field, offset: offsets[index] }));
  }
  if (type.kind !== 'vector' && type.kind !== 'array') return undefined;
  const stride = sizeOf(type.element);
  return Array.from({ length: type.length }, (_, index) => ({ type: type.element, offset: index * stride }));
}

export function wordsOf(bytes: number, offset = 0): Field[] {
  return Array.from({ length: Math.ceil(bytes / 4) }, (_, index) => ({
    type: 'i32',
    offset: offset + index * 4,
    bytes: Math.min(bytes - index * 4, 4),
  }));
}

/** The scalars that make up a value of the type, in order. */
export function fieldsOf(type: Type, offset = 0): Field[] {
  if (type.kind === 'void') return [];
  if (isLongInteger(type)) return wordsOf(accessSize(type), offset);
  const members = membersOf(type);
  if (members) return members.flatMap((member) => fieldsOf(member.type, offset + member.offset));
  return [{ type: scalarType(type), offset, bytes: accessSize(type) }];
}

/** Which of an aggregate's scalars the member at a path takes up. */
export function memberSpan(type: Type, path: number[]): { start: number; end: number } {
  let start = 0;
  let inner = type;
  for (const index of path) {
    const members = membersOf(inner) ?? [];
    for (const member of members.slice(0, index)) start += fieldsOf(member.type).length;
    inner = members[index].type;
  }
  return { start, end: start + fieldsOf(inner).length };
}
