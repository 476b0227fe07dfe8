import { alignmentOf, elementType } from '../layout.js';
import { type Notes, PRIVATE_NOTE, toAttributes } from '../notes.js';
import type { Block, FloatOp, FloatPredicate, IntegerOp, IntegerPredicate, Type, Value } from '../types.js';
import { DROPPED_CALLS, type Emit, expandCall } from './calls.js';
import { type Cursor, plainName } from './cursor.js';
import { I1, shapedLike, startsType, VOID } from './type-reader.js';
import { CAST_OPS, type Computation, INTEGER_OPS, readFlags, type ValueReader } from './value-reader.js';

const FLOAT_OPS = new Set(['fadd', 'fsub', 'fmul', 'fdiv', 'frem']);
const PREDICATES = { icmp: /^(?:eq|ne|[us][gl][te])$/, fcmp: /^(?:true|false|ord|uno|[ou](?:eq|ne|[gl][te]))$/ };
const NOTED = new RegExp(`\\${PRIVATE_NOTE}(\\d+)\\.`);

/** The kernel that instructions are being added to. */
export interface InstructionSink {
  emit: Emit;
  block(label: string): Block;
  addSuccessor(block: Block): void;
}

/** LLVM derives the names of copies by appending to the name in the source, after a dot. */
function sourceName(name: string): string {
  return name.split('.')[0];
}

/** Reads one line of a function's body. */
export class InstructionReader {
  constructor(
    private readonly values: ValueReader,
    private readonly sink: InstructionSink,
    private readonly lists: Notes['lists'],
  ) {}

  /** `name` is that of the result, where there is one. */
  read(cursor: Cursor, name: string): Value | undefined {
    if (cursor.peek() === 'tail' || cursor.peek() === 'notail') cursor.next();
    const op = cursor.next();
    const flags = readFlags(cursor);
    const value = op === 'call' ? this.readCall(cursor) : this.readOperation(cursor, op, name);
    if (value?.kind !== 'instruction') return value;
    if (flags.includes('fast') || flags.includes('reassoc')) value.reassociates = true;
    if (flags.includes('fast') || flags.includes('contract')) value.contracts = true;
    return value;
  }

  private readOperation(cursor: Cursor, op: string, name: string): Value | undefined {
    const { operation, type, operands } = this.readComputation(cursor, op, name);
    return this.sink.emit(operation, type, operands);
  }

  private readComputation(cursor: Cursor, op: string, name: string): Computation {
    if (INTEGER_OPS.has(op) || FLOAT_OPS.has(op)) {
      const disjoint = cursor.accept('disjoint');
      const operands = this.readPair(cursor);
      const operation = disjoint ? { op: op as IntegerOp, disjoint } : { op: op as FloatOp };
      return { operation, type: operands[0].type, operands };
    }
    if (CAST_OPS.has(op)) return this.values.readCast(cursor, op);
    switch (op) {
      case 'getelementptr':
        return this.values.readAddress(cursor);
      case 'icmp':
      case 'fcmp':
        return this.readComparison(cursor, op);
      case 'load':
      case 'store':
        return this.readAccess(cursor, op);
      case 'phi':
        return this.readPhi(cursor, name);
      case 'alloca':
        return this.readAlloca(cursor, name);
      case 'fneg':
      case 'freeze':
      case 'insertelement': {
        const operands = this.readOperands(cursor, op === 'insertelement' ? 3 : 1);
        return { operation: { op }, type: operands[0].type, operands };
      }
      case 'select': {
        const operands = this.readOperands(cursor, 3);
        return { operation: { op }, type: operands[1].type, operands };
      }
      case 'extractelement': {
        const operands = this.readOperands(cursor, 2);
        return { operation: { op }, type: elementType(operands[0].type), operands };
      }
      case 'shufflevector':
        return this.readShuffle(cursor);
      case 'extractvalue':
      case 'insertvalue':
        return this.readMember(cursor, op);
      case 'br':
        return this.readBranch(cursor);
      case 'switch':
        return this.readSwitch(cursor);
      case 'ret':
        return {
          operation: { op },
          type: VOID,
          operands: cursor.peek() === 'void' ? [] : this.readOperands(cursor, 1),
        };
      case 'unreachable':
        return { operation: { op }, type: VOID, operands: [] };
      default:
        throw cursor.error(`unsupported instruction '${op}'`);
    }
  }

  private readOperands(cursor: Cursor, count: number): Value[] {
    const operands = [this.values.readTyped(cursor)];
    while (operands.length < count) {
      cursor.expect(',');
      operands.push(this.values.readTyped(cursor));
    }
    return operands;
  }

  /** Two operands that share one type. */
  private readPair(cursor: Cursor): Value[] {
    const first = this.values.readTyped(cursor);
    cursor.expect(',');
    return [first, this.values.read(cursor, first.type)];
  }

  private readComparison(cursor: Cursor, op: 'icmp' | 'fcmp'): Computation {
    const predicate = cursor.next();
    if (!PREDICATES[op].test(predicate)) throw cursor.error(`unknown comparison '${predicate}'`);
    const operands = this.readPair(cursor);
    const operation =
      op === 'icmp' ? { op, predicate: predicate as IntegerPredicate } : { op, predicate: predicate as FloatPredicate };
    return { operation, type: shapedLike(operands[0].type, I1), operands };
  }

  private readAccess(cursor: Cursor, op: 'load' | 'store'): Computation {
    const volatile = cursor.accept('volatile');
    const stored = op === 'store' ? [this.values.readTyped(cursor)] : [];
    const type = op === 'store' ? VOID : this.values.types.read(cursor);
    cursor.expect(',');
    const pointer = this.values.readTyped(cursor);
    if (pointer.type.kind !== 'pointer') throw cursor.error(`a ${op} needs a pointer`);
    cursor.expect(',');
    cursor.expect('align');
    return { operation: { op, alignment: cursor.integer(), volatile }, type, operands: [pointer, ...stored] };
  }

  private readPhi(cursor: Cursor, name: string): Computation {
    const type = this.values.types.read(cursor);
    const operands: Value[] = [];
    const incoming: Block[] = [];
    do {
      cursor.expect('[');
      operands.push(this.values.read(cursor, type));
      cursor.expect(',');
      incoming.push(this.sink.block(cursor.next()));
      cursor.expect(']');
    } while (cursor.accept(',') && cursor.peek() === '[');
    // A variable that was moved from memory into registers has a number among its suffixes.
    const named = /^[A-Za-z_]\w*\.(?:[\w.]*\.)?\d/.test(name) ? { name: sourceName(name) } : {};
    return { operation: { op: 'phi', incoming, ...named }, type, operands };
  }

  private readAlloca(cursor: Cursor, name: string): Computation {
    const allocated = this.values.types.read(cursor);
    if (cursor.peek() === ',' && startsType(cursor.peek(1)))
      throw cursor.error('variable-length arrays are not supported');
    const alignment = Number(cursor.trailing('align') ?? alignmentOf(allocated));
    const note = NOTED.exec(name);
    const attributes = toAttributes(note ? this.lists[Number(note[1])] : []);
    return {
      operation: { op: 'alloca', allocated, alignment, name: sourceName(name), attributes },
      type: { kind: 'pointer', space: 'private' },
      operands: [],
    };
  }

  private readShuffle(cursor: Cursor): Computation {
    const operands = this.readOperands(cursor, 2);
    cursor.expect(',');
    const maskType = this.values.types.read(cursor);
    const allZero = cursor.peek() === 'zeroinitializer';
    const selector = this.values.read(cursor, maskType);
    if (maskType.kind !== 'vector') throw cursor.error('a shuffle needs a vector mask');
    // An undefined element is read as the constant of kind `zero`, and a real 0 as an `int`.
    const mask =
      selector.kind === 'aggregate'
        ? selector.elements.map((element) => (element.kind === 'int' ? Number(element.value) : -1))
        : new Array(maskType.length).fill(allZero ? 0 : -1);
    return {
      operation: { op: 'shufflevector', mask },
      type: shapedLike(maskType, elementType(operands[0].type)),
      operands,
    };
  }

  private readMember(cursor: Cursor, op: 'extractvalue' | 'insertvalue'): Computation {
    const operands = this.readOperands(cursor, op === 'insertvalue' ? 2 : 1);
    const path: number[] = [];
    let member: Type | undefined = operands[0].type;
    while (!cursor.peek(1).startsWith('!') && cursor.accept(',')) {
      const index = cursor.integer();
      path.push(index);
      if (member?.kind === 'struct') member = member.fields[index];
      else member = member?.kind === 'array' ? member.element : undefined;
    }
    if (!member) throw cursor.error('an index does not fit its type');
    return { operation: { op, path }, type: op === 'insertvalue' ? operands[0].type : member, operands };
  }

  private readSuccessor(cursor: Cursor): void {
    cursor.accept(',');
    cursor.expect('label');
    this.sink.addSuccessor(this.sink.block(cursor.next()));
  }

  private readBranch(cursor: Cursor): Computation {
    const operands = cursor.peek() === 'label' ? [] : this.readOperands(cursor, 1);
    for (let count = 0; count <= operands.length; count++) this.readSuccessor(cursor);
    return { operation: { op: 'br' }, type: VOID, operands };
  }

  private readSwitch(cursor: Cursor): Computation {
    const operands = this.readOperands(cursor, 1);
    this.readSuccessor(cursor);
    cursor.expect('[');
    const cases: bigint[] = [];
    while (!cursor.accept(']')) {
      const value = this.values.readTyped(cursor);
      if (value.kind !== 'int') throw cursor.error('a case needs an integer');
      cases.push(value.value);
      this.readSuccessor(cursor);
    }
    return { operation: { op: 'switch', cases }, type: VOID, operands };
  }

  private readCall(cursor: Cursor): Value | undefined {
    while (!startsType(cursor.peek())) cursor.skipAttribute();
    const type = this.values.types.read(cursor);
    while (!cursor.peek().startsWith('@')) cursor.next();
    const symbol = plainName(cursor.next());
    if (DROPPED_CALLS.test(symbol)) return undefined;
    cursor.expect('(');
    const operands = cursor.list(')', () => this.values.readTyped(cursor));
    return expandCall(symbol, type, operands, this.sink.emit);
  }
}
