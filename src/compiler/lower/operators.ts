/** LLVM's arithmetic, comparisons and casts on one scalar at a time. */
import type { CastOp, FloatOp, FloatPredicate, IntegerOp, IntegerPredicate, Type } from '../ir/types.js';
import type { BinaryOp, CompareOp, ScalarType } from './arithmetic.js';
import type { Builder } from './builder.js';
import { scalarType, significantBits } from './fields.js';
import type { Node } from './scalar-ir.js';

/** `signed` operations need their operands sign-extended; `spills` ones can set bits above a narrow type's width. */
const INTEGER_OPS: Record<IntegerOp, { operator: BinaryOp; signed?: true; spills?: true }> = {
  add: { operator: 'add', spills: true },
  sub: { operator: 'sub', spills: true },
  mul: { operator: 'mul', spills: true },
  udiv: { operator: 'div_u' },
  urem: { operator: 'rem_u' },
  sdiv: { operator: 'div_s', signed: true, spills: true },
  srem: { operator: 'rem_s', signed: true, spills: true },
  shl: { operator: 'shl', spills: true },
  lshr: { operator: 'shr_u' },
  ashr: { operator: 'shr_s', signed: true, spills: true },
  and: { operator: 'and' },
  or: { operator: 'or' },
  xor: { operator: 'xor' },
};

export function asNumber(build: Builder, value: Node): Node {
  return value.type === 'bool' ? build.convert(value, 'i32', false) : value;
}

/** An integer of `bits` bits as one of type `to`, keeping its signed or unsigned value. */
export function extend(build: Builder, value: Node, bits: number, to: ScalarType, signed: boolean): Node {
  const number = asNumber(build, value);
  return build.convert(signed ? build.signExtend(number, bits) : number, to, signed);
}

function truncate(build: Builder, value: Node, to: Type): Node {
  const type = scalarType(to);
  const low = build.zeroExtend(build.convert(value, type === 'bool' ? 'i32' : type, false), significantBits(to));
  return build.convert(low, type, false);
}

export function integerOperation(build: Builder, op: IntegerOp, type: Type, left: Node, right: Node): Node {
  const { operator, signed, spills } = INTEGER_OPS[op];
  if (op === 'and' || op === 'or' || op === 'xor') return build.binary(operator, left, right);
  const [first, second] = [left, right].map((operand) => {
    const number = asNumber(build, operand);
    return signed ? build.signExtend(number, significantBits(type)) : number;
  });
  const result = build.binary(operator, first, second);
  return spills || left.type === 'bool' ? truncate(build, result, type) : result;
}

export function floatOperation(build: Builder, op: FloatOp, left: Node, right: Node): Node {
  if (op === 'frem') return build.callMath(left.type === 'f32' ? 'fmodf' : 'fmod', left.type, [left, right]);
  return build.binary(op.slice(1) as BinaryOp, left, right);
}

const MIN_NORMAL_FLOAT = 2 ** -126;

/** What `-cl-denorms-are-zero` asks for. Doubles keep their denormals, as on the boards. */
export function flushDenormal(build: Builder, value: Node): Node {
  if (value.type !== 'f32') return value;
  const isDenormal = build.compare('lt', build.unary('abs', value), MIN_NORMAL_FLOAT);
  return build.select(isDenormal, build.binary('copysign', build.constant('f32', 0), value), value);
}

export function compareIntegers(build: Builder, predicate: IntegerPredicate, type: Type, operands: Node[]): Node {
  if (predicate === 'eq' || predicate === 'ne') return build.compare(predicate, operands[0], operands[1]);
  const [sign, ordering] = [predicate[0], predicate.slice(1)];
  const [left, right] = operands.map((operand) =>
    sign === 's' ? build.signExtend(asNumber(build, operand), significantBits(type)) : operand,
  );
  return build.compare(`${ordering}_${sign}` as CompareOp, left, right);
}

const OPPOSITES = { ueq: 'one', ugt: 'ole', uge: 'olt', ult: 'oge', ule: 'ogt', uno: 'ord' } as const;

export function compareFloats(build: Builder, predicate: FloatPredicate, left: Node, right: Node): Node {
  switch (predicate) {
    case 'true':
    case 'false':
      return build.constant('bool', Number(predicate === 'true'));
    case 'ord':
      return build.binary('and', build.compare('eq', left, left), build.compare('eq', right, right));
    case 'one':
      return build.binary('or', build.compare('lt', left, right), build.compare('gt', left, right));
    case 'ueq':
    case 'ugt':
    case 'uge':
    case 'ult':
    case 'ule':
    case 'uno':
      return build.not(compareFloats(build, OPPOSITES[predicate], left, right));
    default:
      return build.compare(predicate.slice(1) as CompareOp, left, right);
  }
}

export function cast(build: Builder, op: Exclude<CastOp, 'bitcast'>, from: Type, to: Type, value: Node): Node {
  const type = scalarType(to);
  const working = type === 'bool' ? 'i32' : type;
  switch (op) {
    case 'addrspacecast':
      return value;
    case 'fptrunc':
    case 'fpext':
      return build.convert(value, type, true);
    case 'uitofp':
    case 'sitofp':
    case 'zext':
    case 'inttoptr':
      return extend(build, value, significantBits(from), type, op === 'sitofp');
    case 'sext':
      return truncate(build, extend(build, value, significantBits(from), type, true), to);
    case 'fptoui':
    case 'fptosi':
      return truncate(build, build.convert(value, working, op === 'fptosi'), to);
    case 'trunc':
    case 'ptrtoint':
      return truncate(build, value, to);
  }
}
