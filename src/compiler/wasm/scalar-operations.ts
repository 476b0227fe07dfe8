/** The instructions for one scalar of a computation, load or store. */
import type { BinaryOp, ScalarType, UnaryOp } from '../lower/arithmetic.js';
import { UnsupportedCodeError } from '../lower/fields.js';
import { bitWidth, type Field, integerOf, isFloat, type Node } from '../lower/scalar-ir.js';
import type { Code, Push, ValueType } from './code.js';
import type { Imports } from './module.js';

export function valueType(type: ScalarType): ValueType {
  return type === 'bool' ? 'i32' : type;
}

function widthSuffix({ type, bytes }: Field): string {
  if (bytes * 8 === bitWidth(type)) return '';
  if (bytes > 2) throw new UnsupportedCodeError(`an integer of ${bytes} bytes in memory`);
  return String(bytes * 8);
}

export function loadInstruction(field: Field): string {
  const suffix = widthSuffix(field);
  return `${field.type}.load${suffix && `${suffix}_u`}`;
}

export function storeInstruction(field: Field): string {
  return `${field.type}.store${widthSuffix(field)}`;
}

const MAX_UNROLLED_COPY = 256;
const MOVES = [
  [16, 'v128.load', 'v128.store'],
  [8, 'i64.load', 'i64.store'],
  [4, 'i32.load', 'i32.store'],
  [1, 'i32.load8_u', 'i32.store8'],
] as const;

/** Copies between two places that do not overlap. */
export function emitCopy(code: Code, bytes: number, pushTarget: Push, pushSource: Push): void {
  const pushBoth = (): void => {
    pushTarget();
    pushSource();
  };
  if (bytes > MAX_UNROLLED_COPY) {
    pushBoth();
    code.i32(bytes).op('memory.copy', 0, 0);
    return;
  }
  let done = 0;
  for (const [size, load, store] of MOVES) {
    for (; done + size <= bytes; done += size) {
      pushBoth();
      code.access(load, done).access(store, done);
    }
  }
}

/** Leaves the node's result on the stack. An operand may be pushed more than once. */
export function emitComputation(code: Code, imports: Imports, node: Node, operands: Push[]): void {
  const type = valueType(node.type);
  const source = valueType(node.args[0].type);
  const apply = (instruction: string, order: Push[] = operands): void => {
    for (const push of order) push();
    code.op(instruction);
  };
  switch (node.op) {
    case 'binary':
      emitBinary(code, node.operator, node.type, operands, integerOf(node.args[1]));
      break;
    case 'unary':
      emitUnary(code, node.operator, node.type, operands[0]);
      break;
    case 'compare':
      apply(`${source}.${node.operator}`);
      break;
    case 'select':
      apply('select', [operands[1], operands[2], operands[0]]);
      break;
    case 'reinterpret':
      apply(`${type}.reinterpret_${source}`);
      break;
    case 'convert':
      apply(conversion(node.args[0].type, node.type, node.signed));
      break;
    case 'math': {
      const parameters = node.args.slice(1).map((arg) => valueType(arg.type));
      for (const push of operands.slice(1)) push();
      code.call(imports.indexOf('math', node.name, parameters, [type]));
      break;
    }
    default:
      throw new Error(`${node.op} is no computation`);
  }
}

function conversion(from: ScalarType, to: ScalarType, signed: boolean): string {
  const sign = signed ? 's' : 'u';
  if (isFloat(from) && isFloat(to)) return to === 'f32' ? 'f32.demote_f64' : 'f64.promote_f32';
  if (isFloat(from)) return `${to}.trunc_sat_${from}_${sign}`;
  if (isFloat(to)) return `${to}.convert_${from}_${sign}`;
  return to === 'i32' ? 'i32.wrap_i64' : `i64.extend_i32_${sign}`;
}

export function emitBinary(code: Code, operator: BinaryOp, scalar: ScalarType, operands: Push[], fixed?: bigint): void {
  const type = valueType(scalar);
  const [left, right] = operands;
  const [name, sign] = operator.split('_');
  left();
  if (sign && (name === 'min' || name === 'max')) {
    right();
    left();
    right();
    code.op(`${type}.${name === 'min' ? 'lt' : 'gt'}_${sign}`).op('select');
  } else if (sign && (name === 'div' || name === 'rem') && (fixed === undefined || fixed === 0n || fixed === -1n)) {
    emitGuardedDivision(code, operator, type, right);
  } else {
    right();
    code.op(`${type}.${operator}`);
  }
}

/**
 * OpenCL leaves the result of a division by 0, or of the least integer by -1, open but allows no trap. Such divisors
 * become 1, and a quotient is then multiplied by the true divisor.
 */
function emitGuardedDivision(code: Code, operator: BinaryOp, type: ValueType, divisor: Push): void {
  const pushIsSafe = (): void => {
    divisor();
    if (operator.endsWith('_s')) code.constant(type, 1n).op(`${type}.add`).constant(type, 1n).op(`${type}.gt_u`);
    else code.constant(type, 0n).op(`${type}.ne`);
  };
  divisor();
  code.constant(type, 1n);
  pushIsSafe();
  code.op('select').op(`${type}.${operator}`);
  if (operator !== 'div_s') return;
  code.constant(type, 1n);
  divisor();
  pushIsSafe();
  code.op('select').op(`${type}.mul`);
}

function emitUnary(code: Code, operator: UnaryOp, scalar: ScalarType, operand: Push): void {
  const type = valueType(scalar);
  const negated = (): void => {
    code.constant(type, 0n);
    operand();
    code.op(`${type}.sub`);
  };
  if (!isFloat(scalar) && operator === 'neg') negated();
  else if (!isFloat(scalar) && operator === 'abs') emitBinary(code, 'max_s', scalar, [operand, negated]);
  else {
    operand();
    code.op(`${type}.${operator}`);
  }
}
