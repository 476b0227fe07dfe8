import type { Arithmetic, BinaryOp, CompareOp, Scalar, ScalarOrLiteral, ScalarType, UnaryOp } from './arithmetic.js';
import {
  type Action,
  bitWidth,
  type Computation,
  integerOf,
  isFloat,
  type Leaf,
  type Node,
  type ScalarBlock,
} from './scalar-ir.js';

const FOLDS: Partial<Record<BinaryOp, (left: bigint, right: bigint) => bigint>> = {
  add: (left, right) => left + right,
  sub: (left, right) => left - right,
  mul: (left, right) => left * right,
  and: (left, right) => left & right,
  or: (left, right) => left | right,
  xor: (left, right) => left ^ right,
  // biome-ignore lint/complexity/useMathMinMax: Math.max takes no bigints
  max_s: (left, right) => (left > right ? left : right),
};
const UNCHANGED_BY_ZERO = new Set<BinaryOp>(['add', 'sub', 'or', 'xor', 'shl', 'shr_s', 'shr_u', 'rotl']);
const COMMUTATIVE = new Set<BinaryOp>(['add', 'mul', 'and', 'or', 'xor']);

const floatBytes = new DataView(new ArrayBuffer(8));

function encodeFloat(type: ScalarType, value: number): bigint {
  if (type === 'f32') {
    floatBytes.setFloat32(0, value);
    return BigInt(floatBytes.getUint32(0));
  }
  floatBytes.setFloat64(0, value);
  return floatBytes.getBigUint64(0);
}

/** Appends nodes to a block. It folds constants and reuses equal computations, so that equal addresses are one node. */
export class Builder implements Arithmetic {
  private nextId = 0;
  private readonly known = new Map<string, Node>();

  constructor(
    public block: ScalarBlock,
    /** Whether an earlier block always runs before the current one. */
    private readonly isAvailable: (block: ScalarBlock) => boolean,
  ) {}

  append(action: Action, type: ScalarType, args: Node[]): Node {
    const node: Node = { ...action, id: this.nextId++, type, args, block: this.block };
    (action.op === 'phi' ? this.block.phis : this.block.nodes).push(node);
    return node;
  }

  leaf(leaf: Leaf, type: ScalarType): Node {
    const key = `${type} ${Object.values(leaf)}`;
    const node = this.known.get(key) ?? { ...leaf, id: this.nextId++, type, args: [], block: undefined };
    this.known.set(key, node);
    return node;
  }

  bits(type: ScalarType, bits: bigint): Node {
    return this.leaf({ op: 'constant', bits: BigInt.asUintN(type === 'bool' ? 1 : bitWidth(type), bits) }, type);
  }

  constant(type: ScalarType, value: number | bigint): Node {
    return this.bits(type, isFloat(type) ? encodeFloat(type, Number(value)) : BigInt(value));
  }

  /** A value that the launch wrote into the workspace. */
  launchConstant(type: ScalarType, offset: number): Node {
    return this.leaf({ op: 'launchConstant', offset }, type);
  }

  binary(operator: BinaryOp, first: Scalar, second: ScalarOrLiteral): Node {
    const { type } = first;
    let [left, right] = [first as Node, this.operand(second, type)];
    if (integerOf(left) !== undefined && COMMUTATIVE.has(operator)) [left, right] = [right, left];
    return this.simplified(operator, left, right) ?? this.compute({ op: 'binary', operator }, type, [left, right]);
  }

  unary(operator: UnaryOp, operand: Scalar): Node {
    return this.compute({ op: 'unary', operator }, operand.type, [operand]);
  }

  compare(operator: CompareOp, left: Scalar, right: ScalarOrLiteral): Node {
    const operands = [left as Node, this.operand(right, left.type)];
    if ((operator === 'eq' || operator === 'ne') && operands.every((operand) => integerOf(operand) !== undefined)) {
      return this.constant('bool', Number((operands[0] === operands[1]) === (operator === 'eq')));
    }
    const numbers = left.type === 'bool' ? operands.map((operand) => this.convert(operand, 'i32', false)) : operands;
    return this.compute({ op: 'compare', operator }, 'bool', numbers);
  }

  not(condition: Scalar): Node {
    return this.binary('xor', condition, 1);
  }

  select(condition: Scalar, ifTrue: Scalar, ifFalse: ScalarOrLiteral): Node {
    const otherwise = this.operand(ifFalse, ifTrue.type);
    const settled = integerOf(condition as Node);
    if (settled === 0n || ifTrue === otherwise) return otherwise;
    if (settled === 1n) return ifTrue as Node;
    return this.compute({ op: 'select' }, ifTrue.type, [condition, ifTrue, otherwise]);
  }

  convert(operand: Scalar, type: ScalarType, signed: boolean): Node {
    const node = operand as Node;
    if (node.type === type) return node;
    if (type === 'bool') return this.compare('ne', node, 0);
    if (node.type === 'bool') return this.select(node, this.constant(type, 1), 0);
    if (isFloat(type) || isFloat(node.type)) return this.compute({ op: 'convert', signed }, type, [node]);
    if (node.op === 'constant') return this.bits(type, signed ? (integerOf(node) as bigint) : node.bits);
    if (type === 'i32' && node.op === 'convert' && node.args[0].type === 'i32') return node.args[0];
    return this.compute({ op: 'convert', signed: signed && type === 'i64' }, type, [node]);
  }

  reinterpret(operand: Scalar, type: ScalarType): Node {
    const node = operand as Node;
    if (node.type === type) return node;
    if (node.op === 'constant') return this.bits(type, node.bits);
    return node.op === 'reinterpret' ? node.args[0] : this.compute({ op: 'reinterpret' }, type, [node]);
  }

  signExtend(operand: Scalar, bits: number): Node {
    const node = operand as Node;
    if (node.op === 'constant') return this.bits(node.type, BigInt.asIntN(bits, node.bits));
    const spare = bitWidth(node.type) - bits;
    return this.binary('shr_s', this.binary('shl', node, spare), spare);
  }

  zeroExtend(operand: Scalar, bits: number): Node {
    return this.binary('and', operand, (1n << BigInt(bits)) - 1n);
  }

  callMath(name: string, type: ScalarType, operands: Scalar[], needed: Scalar = this.constant('bool', 1)): Node {
    return this.compute({ op: 'math', name }, type, [needed, ...operands]);
  }

  private operand(value: ScalarOrLiteral, type: ScalarType): Node {
    return typeof value === 'object' ? (value as Node) : this.constant(type, value);
  }

  private simplified(operator: BinaryOp, left: Node, right: Node): Node | undefined {
    const constant = integerOf(right);
    if (constant === undefined) return undefined;
    const fold = FOLDS[operator];
    const other = integerOf(left);
    if (fold && other !== undefined) return this.bits(left.type, fold(other, constant));
    if (constant === 0n && UNCHANGED_BY_ZERO.has(operator)) return left;
    if (operator === 'mul' && constant > 0n && (constant & (constant - 1n)) === 0n) {
      return this.binary('shl', left, constant.toString(2).length - 1);
    }
    if (operator === 'and' && constant === -1n) return left;
    if (operator === 'and' && constant === 0xffffffffn) {
      return this.convert(this.convert(left, 'i32', false), 'i64', false);
    }
    return undefined;
  }

  private compute(computation: Computation, type: ScalarType, operands: Scalar[]): Node {
    const args = operands as Node[];
    const key = `${type} ${Object.values(computation)} ${args.map((arg) => arg.id)}`;
    const earlier = this.known.get(key);
    if (earlier?.block && this.isAvailable(earlier.block)) return earlier;
    const node = this.append(computation, type, args);
    this.known.set(key, node);
    return node;
  }
}
