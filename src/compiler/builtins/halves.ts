/** `cl_khr_fp16`. A `half` is held as its 16 bits, and is computed with as a wider float that is then rounded. */
import { elementType } from '../ir/layout.js';
import { DOUBLE_TYPE, FLOAT_TYPE, I16, shapedLike } from '../ir/text/type-reader.js';
import type { Type } from '../ir/types.js';
import type { Arithmetic, Scalar } from '../lower/arithmetic.js';
import type { Builtin, BuiltinCall } from './builtin.js';
import { floatToHalf, HALF, halfToFloat, type Rounding } from './conversions.js';
import { exponentBias, isNan } from './floats.js';
import { type BuiltinTable, elementwise, formatOf } from './shapes.js';
import { DOUBLE, FLOAT, INT, integerFormat, Term } from './term.js';

/** These only move bits. */
const BITWISE = /^(?:select|bitselect|shuffle2?)$/;
/** These tell subnormal numbers from normal ones. */
const CLASSIFYING = /^(?:isnormal|llvm\.is\.fpclass)$/;
/** A float holds the exact product of two halves, but not its sum with a third. */
const FUSED = /^(?:llvm\.)?fma$/;

const ON_BITS: BuiltinTable = {
  nan: elementwise((code) => code.or(HALF.nan)),
  nextafter: elementwise((x, y) => {
    const [from, to] = [x, y].map(halfToFloat);
    const isOutward = from.is('<', to).to(INT).is('==', from.is('>', 0).to(INT));
    return x
      .sub(1)
      .unless(isOutward, x.add(1))
      .unless(from.is('==', 0), y.and(HALF.sign).or(1))
      .unless(from.is('==', to), y)
      .unless(isNan(from).or(isNan(to)), HALF.nan);
  }),
};

export function isHalf(type: Type): boolean {
  const element = elementType(type);
  return element.kind === 'float' && element.bits === 16;
}

export function widenHalf(build: Arithmetic, half: Scalar): Scalar {
  return halfToFloat(new Term(build, half, integerFormat(16, false))).scalar;
}

/** Takes a float or a double. */
export function roundToHalf(build: Arithmetic, value: Scalar, rounding: Rounding = 'rte'): Scalar {
  return floatToHalf(new Term(build, value, value.type === 'f64' ? DOUBLE : FLOAT), rounding).wrap().scalar;
}

/** The built-in with its `half` overloads. */
export function withHalves(builtin: Builtin): Builtin {
  return (call) => {
    if (![call.resultType, ...call.operands.map(({ type }) => type)].some(isHalf)) return builtin(call);
    const { name, build } = call;
    if (BITWISE.test(name) || name in ON_BITS) return (ON_BITS[name] ?? builtin)(retyped(call, I16, (bits) => bits));
    const wide = FUSED.test(name) || name.startsWith('convert_half') ? DOUBLE_TYPE : FLOAT_TYPE;
    const scale = CLASSIFYING.test(name) ? 2 ** (HALF.bias - exponentBias(FLOAT)) : 1;
    const widened = retyped(call, wide, (half) => {
      const value = build.convert(widenHalf(build, half), formatOf(wide, true).scalar, true);
      return scale === 1 ? value : build.binary('mul', value, scale);
    });
    // The result of `fract` stays below 1.
    const rounding = (/_(rt[ezpn])$/.exec(name)?.[1] ?? (name === 'fract' ? 'rtz' : 'rte')) as Rounding;
    const narrow = (value: Scalar): Scalar =>
      value.type.startsWith('f') ? roundToHalf(build, value, rounding) : value;
    const results = builtin({
      ...widened,
      storeThrough: (index, type, elements) =>
        call.storeThrough(index, elementType(type) === wide ? shapedLike(type, I16) : type, elements.map(narrow)),
    });
    return isHalf(call.resultType) || call.resultType.kind === 'struct' ? results.map(narrow) : results;
  };
}

/** The call with another type in place of `half`. */
function retyped(call: BuiltinCall, element: Type, convert: (half: Scalar) => Scalar): BuiltinCall {
  const replaced = (type: Type): Type => {
    if (type.kind === 'struct') return { ...type, fields: type.fields.map(replaced) };
    return isHalf(type) ? shapedLike(type, element) : type;
  };
  const operands = call.operands.map((operand) =>
    isHalf(operand.type)
      ? { ...operand, type: replaced(operand.type), elements: operand.elements.map(convert) }
      : operand,
  );
  return { ...call, operands, resultType: replaced(call.resultType) };
}
