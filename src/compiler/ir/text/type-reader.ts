import { sizeOf } from '../layout.js';
import type { AddressSpace, Type } from '../types.js';
import { Cursor } from './cursor.js';

/** By SPIR's numbering. */
const ADDRESS_SPACES: AddressSpace[] = ['private', 'global', 'constant', 'local', 'generic'];
const MAX_VECTOR_LENGTH = 1024;

export const VOID: Type = { kind: 'void' };
export const I1: Type = { kind: 'int', bits: 1 };
export const I8: Type = { kind: 'int', bits: 8 };
export const I16: Type = { kind: 'int', bits: 16 };
export const I32: Type = { kind: 'int', bits: 32 };
export const I64: Type = { kind: 'int', bits: 64 };
export const FLOAT_TYPE: Type = { kind: 'float', bits: 32 };
export const DOUBLE_TYPE: Type = { kind: 'float', bits: 64 };

const SIMPLE_TYPES = new Map<string, Type>([
  ['void', VOID],
  ['i1', I1],
  ['i8', I8],
  ['i16', I16],
  ['i32', I32],
  ['i64', I64],
  ['half', { kind: 'float', bits: 16 }],
  ['float', FLOAT_TYPE],
  ['double', DOUBLE_TYPE],
]);

export function startsType(token: string): boolean {
  return SIMPLE_TYPES.has(token) || /^(?:ptr|target|i\d+|[<[{]|%.+)$/.test(token);
}

/** A scalar type, or a vector of it as long as `shape`. */
export function shapedLike(shape: Type, element: Type): Type {
  return shape.kind === 'vector' ? { kind: 'vector', length: shape.length, element } : element;
}

export function readAddressSpace(cursor: Cursor): AddressSpace {
  if (!cursor.accept('addrspace')) return 'private';
  cursor.expect('(');
  const space = ADDRESS_SPACES[cursor.integer()];
  cursor.expect(')');
  if (!space) throw cursor.error('unknown address space');
  return space;
}

export class TypeReader {
  /** Undefined while the type is being read. */
  private readonly named = new Map<string, Type | undefined>();

  constructor(private readonly definitions: ReadonlyMap<string, string>) {}

  read(cursor: Cursor): Type {
    if (cursor.peek() === 'target') {
      // An `event_t`, which holds nothing here.
      cursor.skipAttribute();
      return I64;
    }
    const token = cursor.next();
    const simple = SIMPLE_TYPES.get(token);
    if (simple) return simple;
    if (token === 'ptr') return { kind: 'pointer', space: readAddressSpace(cursor) };
    if (token === '[') return this.readSequence(cursor, 'array', ']');
    if (token === '{') return { kind: 'struct', fields: cursor.list('}', () => this.read(cursor)), packed: false };
    if (token === '<' && cursor.accept('{')) {
      const fields = cursor.list('}', () => this.read(cursor));
      cursor.expect('>');
      return { kind: 'struct', fields, packed: true };
    }
    if (token === '<') return this.readSequence(cursor, 'vector', '>');
    if (token.startsWith('%')) return this.readNamed(token, cursor);
    if (/^i[1-9]\d{0,3}$/.test(token)) return { kind: 'int', bits: Number(token.slice(1)) };
    throw cursor.error(`unsupported type '${token}'`);
  }

  private readSequence(cursor: Cursor, kind: 'array' | 'vector', closer: string): Type {
    const length = cursor.integer();
    cursor.expect('x');
    const type = { kind, length, element: this.read(cursor) };
    cursor.expect(closer);
    const possible = kind === 'array' ? length >= 0 : length >= 1 && length <= MAX_VECTOR_LENGTH;
    if (!possible || !Number.isSafeInteger(sizeOf(type))) throw cursor.error(`impossible ${kind} length ${length}`);
    return type;
  }

  private readNamed(name: string, user: Cursor): Type {
    if (!this.named.has(name)) {
      const definition = this.definitions.get(name);
      if (definition === undefined) throw user.error(`the type ${name} is not defined`);
      this.named.set(name, undefined);
      const cursor = new Cursor(definition);
      cursor.expect('type');
      this.named.set(name, this.read(cursor));
    }
    const type = this.named.get(name);
    if (!type) throw user.error(`the type ${name} contains itself`);
    return type;
  }
}
