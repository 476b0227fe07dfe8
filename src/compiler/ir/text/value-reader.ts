import { fieldOffsets, sizeOf } from '../layout.js';
import type { CastOp, Constant, IntegerOp, Operation, Type, Value, Variable } from '../types.js';
import { type Cursor, plainName, stringBytes } from './cursor.js';
import { I8, I32, type TypeReader } from './type-reader.js';

export const INTEGER_OPS = new Set('add sub mul udiv sdiv urem srem shl lshr ashr and or xor'.split(' '));
export const CAST_OPS = new Set(
  'trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast addrspacecast'.split(' '),
);
const FLAGS = new Set(
  'nuw nsw nusw exact inbounds nneg samesign fast nnan ninf nsz arcp contract afn reassoc'.split(' '),
);
const ZERO_WORDS = new Set(['zeroinitializer', 'null', 'undef', 'poison']);
const PARAMETER_ATTRIBUTE =
  /^(?:noundef|signext|zeroext|nonnull|noalias|immarg|align|captures|readonly|readnone|writeonly|writable|dereferenceable(?:_or_null)?|byval|sret|range|nofpclass|initializes|returned|nofree|dead_on_\w+)$/;

/** An operation with its operands and result type, not yet placed in a block. */
export interface Computation {
  operation: Operation;
  type: Type;
  operands: Value[];
}

/** What names mean where a value is being read. */
export interface Scope {
  variable(name: string): Variable;
  local(name: string, type: Type): Value;
  /** Computes a constant expression that has no `Constant` form. */
  compute(computation: Computation): Value;
}

export function integer(type: Type, value: number | bigint): Constant {
  return { kind: 'int', type, value: BigInt.asUintN(type.kind === 'int' ? type.bits : 64, BigInt(value)) };
}

/** The signed value of an integer constant. */
export function constantNumber(value: Value): number | undefined {
  if (value.kind === 'zero' && value.type.kind === 'int') return 0;
  if (value.kind !== 'int' || value.type.kind !== 'int') return undefined;
  return Number(BigInt.asIntN(value.type.bits, value.value));
}

export function isConstant(value: Value): value is Constant {
  return value.kind !== 'instruction' && value.kind !== 'parameter';
}

export function readFlags(cursor: Cursor): string[] {
  const flags: string[] = [];
  while (FLAGS.has(cursor.peek())) flags.push(cursor.next());
  return flags;
}

const scratch = new DataView(new ArrayBuffer(8));

/** LLVM writes a `float` as the `double` of the same value. */
function floatBits(token: string, bits: number): bigint {
  if (token.startsWith('0xH')) return BigInt(`0x${token.slice(3)}`);
  if (token.startsWith('0x')) scratch.setBigUint64(0, BigInt(token));
  else scratch.setFloat64(0, Number(token));
  const double = scratch.getBigUint64(0);
  if (bits === 64) return double;
  const value = scratch.getFloat64(0);
  if (Number.isNaN(value)) return ((double >> 63n) << 31n) | 0x7f80_0000n | ((double >> 29n) & 0x7f_ffffn);
  scratch.setFloat32(0, value);
  return BigInt(scratch.getUint32(0));
}

export class ValueReader {
  constructor(
    readonly types: TypeReader,
    private readonly scope: Scope,
  ) {}

  /** A type and then a value. */
  readTyped(cursor: Cursor): Value {
    const type = this.types.read(cursor);
    while (PARAMETER_ATTRIBUTE.test(cursor.peek())) cursor.skipAttribute();
    return this.read(cursor, type);
  }

  read(cursor: Cursor, type: Type): Value {
    const token = cursor.next();
    if (token.startsWith('%')) return this.scope.local(token, type);
    if (token.startsWith('@'))
      return { kind: 'variable', type, variable: this.scope.variable(plainName(token)), offset: 0 };
    if (ZERO_WORDS.has(token)) return { kind: 'zero', type };
    if (type.kind === 'int') {
      if (/^-?\d+$/.test(token)) return integer(type, BigInt(token));
      if (token === 'true' || token === 'false') return integer(type, token === 'true' ? 1 : 0);
    }
    if (type.kind === 'float' && /^(?:0xH?[0-9A-F]{1,16}|-?\d+\.\d*(?:e[-+]\d+)?)$/.test(token)) {
      return { kind: 'float', type, bits: floatBits(token, type.bits) };
    }
    if (type.kind === 'vector' || type.kind === 'array' || type.kind === 'struct') {
      const elements = this.readElements(cursor, token, type);
      if (elements) return this.aggregate(cursor, type, elements);
    }
    return this.readExpression(cursor, token);
  }

  /** What follows `getelementptr` and its flags: a type, a base and the indices. */
  readAddress(cursor: Cursor): Computation {
    let type: Type = { kind: 'array', length: 0, element: this.types.read(cursor) };
    cursor.expect(',');
    const base = this.readTyped(cursor);
    const operands = [base];
    const scales: number[] = [];
    let offset = 0;
    while (!cursor.peek(1).startsWith('!') && cursor.accept(',')) {
      const index = this.readTyped(cursor);
      const known = constantNumber(index);
      if (type.kind === 'struct' && known !== undefined && known in type.fields) {
        offset += fieldOffsets(type)[known];
        type = type.fields[known];
      } else if ((type.kind === 'array' || type.kind === 'vector') && index.type.kind === 'int') {
        type = type.element;
        if (known !== undefined) {
          offset += known * sizeOf(type);
        } else {
          operands.push(index);
          scales.push(sizeOf(type));
        }
      } else {
        throw cursor.error('an index does not fit its type');
      }
    }
    return { operation: { op: 'address', offset, scales }, type: base.type, operands };
  }

  /** What follows the name and flags of a cast. */
  readCast(cursor: Cursor, op: string): Computation {
    const operands = [this.readTyped(cursor)];
    cursor.expect('to');
    return { operation: { op: op as CastOp }, type: this.types.read(cursor), operands };
  }

  private readElements(cursor: Cursor, opener: string, type: Type): Value[] | undefined {
    const listUpTo = (closer: string): Value[] => cursor.list(closer, () => this.readTyped(cursor));
    if (opener.startsWith('c"')) return Array.from(stringBytes(opener), (byte) => integer(I8, byte));
    if (opener === 'splat' && type.kind === 'vector') {
      cursor.expect('(');
      return new Array(type.length).fill(listUpTo(')')[0]);
    }
    if (opener === '<' && cursor.accept('{')) {
      const fields = listUpTo('}');
      cursor.expect('>');
      return fields;
    }
    const closer = ']}>'['[{<'.indexOf(opener)];
    return closer ? listUpTo(closer) : undefined;
  }

  private aggregate(cursor: Cursor, type: Type & { kind: 'vector' | 'array' | 'struct' }, elements: Value[]): Value {
    const length = type.kind === 'struct' ? type.fields.length : type.length;
    if (elements.length !== length) throw cursor.error(`a constant has ${elements.length} elements, not ${length}`);
    if (elements.every(isConstant)) return { kind: 'aggregate', type, elements };
    const insert = (whole: Value, element: Value, index: number): Value =>
      this.scope.compute(
        type.kind === 'vector'
          ? { operation: { op: 'insertelement' }, type, operands: [whole, element, integer(I32, index)] }
          : { operation: { op: 'insertvalue', path: [index] }, type, operands: [whole, element] },
      );
    return elements.reduce(insert, { kind: 'zero', type });
  }

  private readExpression(cursor: Cursor, op: string): Value {
    if (op !== 'getelementptr' && !CAST_OPS.has(op) && !INTEGER_OPS.has(op)) throw cursor.error(`unexpected '${op}'`);
    readFlags(cursor);
    cursor.expect('(');
    if (INTEGER_OPS.has(op)) {
      const operands = cursor.list(')', () => this.readTyped(cursor));
      if (operands.length !== 2) throw cursor.error(`'${op}' needs two operands`);
      return this.scope.compute({ operation: { op: op as IntegerOp }, type: operands[0].type, operands });
    }
    const computation = op === 'getelementptr' ? this.readAddress(cursor) : this.readCast(cursor, op);
    cursor.expect(')');
    const { operation, operands } = computation;
    if (operation.op === 'address' && operands[0].kind === 'variable' && operands.length === 1) {
      return { ...operands[0], offset: operands[0].offset + operation.offset };
    }
    return this.scope.compute(computation);
  }
}
