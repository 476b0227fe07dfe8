import type { Type } from './types.js';

const POINTER_BYTES = 8;

export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}

export function ceilPowerOfTwo(value: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(value, 1)));
}

/** The bytes that a load or store of the type touches: 12 for a `float3`. */
export function accessSize(type: Type): number {
  if (type.kind === 'int') return Math.ceil(type.bits / 8);
  if (type.kind === 'vector') return type.length * accessSize(type.element);
  return sizeOf(type);
}

/** The distance between array elements of the type on spir64: 16 for a `float3`. */
export function sizeOf(type: Type): number {
  switch (type.kind) {
    case 'void':
      return 0;
    case 'float':
      return type.bits / 8;
    case 'pointer':
      return POINTER_BYTES;
    case 'int':
    case 'vector':
      return ceilPowerOfTwo(accessSize(type));
    case 'array':
      return type.length * sizeOf(type.element);
    case 'struct':
      return alignUp(fieldOffsets(type)[type.fields.length], alignmentOf(type));
  }
}

export function alignmentOf(type: Type): number {
  if (type.kind === 'array') return alignmentOf(type.element);
  if (type.kind === 'struct') return type.packed ? 1 : Math.max(1, ...type.fields.map(alignmentOf));
  return Math.max(1, sizeOf(type));
}

/** Each field's offset, then the offset just past the last field. */
export function fieldOffsets(type: Type & { kind: 'struct' }): number[] {
  const offsets: number[] = [];
  let end = 0;
  for (const field of type.fields) {
    const offset = type.packed ? end : alignUp(end, alignmentOf(field));
    offsets.push(offset);
    end = offset + sizeOf(field);
  }
  return [...offsets, end];
}

/** The bytes of a struct's padding that start at an offset into a value of the type. */
export function paddingAt(type: Type, offset: number): number {
  if (type.kind === 'array') return paddingAt(type.element, offset % sizeOf(type.element));
  if (type.kind !== 'struct') return 0;
  const starts = fieldOffsets(type).slice(0, -1);
  const field = starts.findLastIndex((start) => start <= offset);
  if (field < 0 || offset >= sizeOf(type)) return 0;
  const inside = offset - starts[field];
  if (inside < sizeOf(type.fields[field])) return paddingAt(type.fields[field], inside);
  return (starts[field + 1] ?? sizeOf(type)) - offset;
}

/** The element type of a vector, or the type itself. */
export function elementType(type: Type): Type {
  return type.kind === 'vector' ? type.element : type;
}

export function elementCount(type: Type): number {
  return type.kind === 'vector' ? type.length : 1;
}
