/** OpenCL C 1.2, section 6.2.3, and the conversions behind `vload_half` and `vstore_half`. */
import type { Builtin } from './builtin.js';
import { exponentBias, fractionBits, isInfinite, isNan, powerOfTwo, signBit, stepOutward } from './floats.js';
import { clampToRange } from './integer.js';
import { type BuiltinTable, elementwise, formatOf } from './shapes.js';
import { FLOAT, type Format, INT, integerFormat, integerRange, isFloat, type Term } from './term.js';

const ROUND_TO_INTEGRAL = { rte: 'nearest', rtz: 'trunc', rtp: 'ceil', rtn: 'floor' } as const;
export type Rounding = keyof typeof ROUND_TO_INTEGRAL;

const CONVERSION_NAME = /^convert_(u?)(?:char|short|int|long|half|float|double)\d*(_sat)?(?:_(rt[ezpn]))?$/;

export const HALF = { fractionBits: 10, bias: 15, sign: 0x8000, infinity: 0x7c00, nan: 0x7e00 };

/** Saturates with or without `_sat`, where the specification leaves the result open. */
function floatToInteger(x: Term, target: Format, rounding: Rounding): Term {
  const integral = rounding === 'rtz' ? x : x.unary(ROUND_TO_INTEGRAL[rounding]);
  return target.bits < 32 ? clampToRange(integral.to(INT), target) : integral.to(target);
}

/** Rounds to nearest, then steps to the neighbour if that went the wrong way. */
function toFloat(x: Term, target: Format, rounding: Rounding): Term {
  const nearest = x.to(target);
  if (rounding === 'rte' || x.format.bits < target.bits || x.format === target) return nearest;
  const back = nearest.to(x.format);
  const wentDown = back.is('<', x);
  let wentUp = back.is('>', x);
  // The way back saturates, which hides that the largest integer went up.
  if (!isFloat(x.format)) wentUp = wentUp.or(x.is('==', integerRange(x.format).max));

  const negative = signBit(nearest);
  const [inward, outward] = [stepOutward(nearest, -1), stepOutward(nearest, 1)];
  if (rounding === 'rtp') return nearest.unless(wentDown, outward.unless(negative, inward));
  if (rounding === 'rtn') return nearest.unless(wentUp, inward.unless(negative, outward));
  return nearest.unless(wentDown.and(negative).or(wentUp.and(negative.not())), inward);
}

export function findConversion(name: string): Builtin | undefined {
  const match = CONVERSION_NAME.exec(name);
  if (!match) return undefined;
  const [, unsigned, saturate] = match;
  const rounding = match[3] as Rounding | undefined;
  return (call) => {
    const target = formatOf(call.resultType, !unsigned);
    return elementwise((x) => {
      if (isFloat(target)) return toFloat(x, target, rounding ?? 'rte');
      if (isFloat(x.format)) return floatToInteger(x, target, rounding ?? 'rtz');
      return saturate ? clampToRange(x, target) : x;
    })(call);
  };
}

export function halfToFloat(half: Term): Term {
  const magnitude = half.and(HALF.sign - 1).to(INT);
  const aligned = magnitude.shl(fractionBits(FLOAT) - HALF.fractionBits);
  const finite = aligned.as(FLOAT).mul(2 ** (exponentBias(FLOAT) - HALF.bias));
  const special = aligned.or(half.constant(Infinity, FLOAT).asSigned());
  const sign = half.and(HALF.sign).shl(16);
  return finite.asSigned().unless(magnitude.is('>=', HALF.infinity), special).or(sign).as(FLOAT);
}

/** Scales until the half's last place is 1, and rounds there. A carry out of the fraction lands in the exponent. */
export function floatToHalf(x: Term, rounding: Rounding): Term {
  // Every larger number rounds as this one does: to the largest half, or to infinity.
  const magnitude = x.abs().min(2 ** (HALF.bias + 1) - 1);
  const biased = magnitude.asSigned().shr(fractionBits(x.format)).to(INT);
  const exponent = biased.sub(exponentBias(x.format)).max(1 - HALF.bias);
  const scale = powerOfTwo(exponent.constant(HALF.fractionBits).sub(exponent), x.format);
  const significand = magnitude.mul(scale).withSignOf(x).unary(ROUND_TO_INTEGRAL[rounding]).abs().to(INT);
  const encoded = exponent
    .add(HALF.bias - 1)
    .shl(HALF.fractionBits)
    .add(significand)
    .unless(isInfinite(x), HALF.infinity);
  return encoded.unless(signBit(x), encoded.or(HALF.sign)).unless(isNan(x), HALF.nan).to(integerFormat(16, false));
}

export const HALF_BUILTINS: BuiltinTable = {
  half_to_float: elementwise(halfToFloat),
  float_to_half_rte: elementwise((x) => floatToHalf(x, 'rte')),
  float_to_half_rtz: elementwise((x) => floatToHalf(x, 'rtz')),
  float_to_half_rtp: elementwise((x) => floatToHalf(x, 'rtp')),
  float_to_half_rtn: elementwise((x) => floatToHalf(x, 'rtn')),
};
