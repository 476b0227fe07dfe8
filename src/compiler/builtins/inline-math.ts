/**
 * The `float` functions that kernels lean on most, as arithmetic without branches, which runs across work-items in
 * SIMD. A call into the math library takes one work-item at a time.
 */
import { fractionBits, isFiniteNumber, polynomial, powerOfTwo, smallestNormal } from './floats.js';
import type { Formula } from './shapes.js';
import { DOUBLE, FLOAT, INT, type Term } from './term.js';

/** ln 2 in two parts, the first so short that its product with any exponent is exact. */
const LN2_HIGH = Math.round(Math.LN2 * 2 ** 12) / 2 ** 12;
const LN2_LOW = Math.LN2 - LN2_HIGH;

/** pi / 2 likewise, with the part that `Math.PI` lacks. */
const QUARTER_TURN_HIGH = Math.round((Math.PI / 2) * 2 ** 32) / 2 ** 32;
const QUARTER_TURN_LOW = Math.PI / 2 - QUARTER_TURN_HIGH + 6.123233995736766e-17;
/** Up to here a float counts quarter turns well enough. */
const MAX_INLINE_ANGLE = 2 ** 17;

/** Taylor series, each to well below a float's last place over its reduced range. `pow` needs the longer forms. */
const LONG_EXP_SERIES = [1, 1, 1 / 2, 1 / 6, 1 / 24, 1 / 120, 1 / 720, 1 / 5040, 1 / 40320];
const EXP_SERIES = LONG_EXP_SERIES.slice(0, 8);
/** (2 atanh(s) - 2s) / s^3, in s^2. */
const LONG_ATANH_SERIES = [2 / 3, 2 / 5, 2 / 7, 2 / 9, 2 / 11, 2 / 13];
const ATANH_SERIES = LONG_ATANH_SERIES.slice(0, 4);
/** (sin(x) - x) / x^3 and cos(x), in x^2. */
const SINE_SERIES = [-1 / 6, 1 / 120, -1 / 5040, 1 / 362880];
const COSINE_SERIES = [1, -1 / 2, 1 / 24, -1 / 720, 1 / 40320, -1 / 3628800];

/** 2 to this power is infinity as a float, and 2 to its negative is 0. */
const EXPONENT_BOUND = 160;

/** NaN passes through. */
function limited(x: Term, bound: number): Term {
  return x.unless(x.is('>', bound), bound).unless(x.is('<', -bound), -bound);
}

function isWhole(x: Term): Term {
  return x.unary('trunc').is('==', x);
}

/** Two factors reach the subnormal numbers and infinity, which one could not. */
function timesPowerOfTwo(x: Term, exponent: Term): Term {
  const whole = exponent.to(INT);
  const half = whole.shr(1);
  const [first, second] = [powerOfTwo(half, FLOAT), powerOfTwo(whole.sub(half), FLOAT)];
  return x.mul(first).mul(second);
}

function exp(x: Term): Term {
  const bounded = limited(x, EXPONENT_BOUND * Math.LN2);
  const exponent = bounded.mul(Math.LOG2E).unary('nearest');
  const remainder = bounded.sub(exponent.mul(LN2_HIGH)).sub(exponent.mul(LN2_LOW));
  return timesPowerOfTwo(polynomial(remainder, EXP_SERIES), exponent);
}

function exp2(x: Term): Term {
  const bounded = limited(x, EXPONENT_BOUND);
  const exponent = bounded.unary('nearest');
  return timesPowerOfTwo(polynomial(bounded.sub(exponent).mul(Math.LN2), EXP_SERIES), exponent);
}

/** A positive, finite x as `(1 + excess) * 2 ** exponent`, with the first factor between sqrt(1/2) and sqrt(2). */
function split(x: Term): { exponent: Term; excess: Term } {
  const places = fractionBits(FLOAT);
  const subnormal = x.is('<', smallestNormal(FLOAT));
  const bits = x.unless(subnormal, x.mul(2 ** places)).asSigned();
  const exponent = bits.sub(x.constant(Math.SQRT1_2).asSigned()).shr(places);
  const excess = bits.sub(exponent.shl(places)).as(FLOAT).sub(1);
  return { exponent: exponent.unless(subnormal, exponent.sub(places)), excess };
}

/** ln(1 + f) = 2 atanh(s) for s = f / (2 + f). As 2s = f - sf, the exact f can lead the sum. */
function logOfOnePlus(excess: Term, series: number[]): Term {
  const s = excess.div(excess.add(2));
  const square = s.mul(s);
  return excess.sub(s.mul(excess.sub(square.mul(polynomial(square, series)))));
}

function logarithm(x: Term, combine: (exponent: Term, logOfRest: Term) => Term): Term {
  const { exponent, excess } = split(x);
  return combine(exponent.to(FLOAT), logOfOnePlus(excess, ATANH_SERIES))
    .unless(x.is('==', Infinity), Infinity)
    .unless(x.is('>', 0).not(), NaN)
    .unless(x.is('==', 0), -Infinity);
}

function log(x: Term): Term {
  return logarithm(x, (exponent, rest) => exponent.mul(LN2_LOW).add(rest).add(exponent.mul(LN2_HIGH)));
}

function log2(x: Term): Term {
  return logarithm(x, (exponent, rest) => rest.mul(Math.LOG2E).add(exponent));
}

/** Works in doubles, since y magnifies the error of the logarithm. Zeros, infinities and NaN go to the library. */
function pow(x: Term, y: Term): Term {
  const { exponent, excess } = split(x.abs());
  const logOfBase = logOfOnePlus(excess.to(DOUBLE), LONG_ATANH_SERIES).mul(Math.LOG2E).add(exponent.to(DOUBLE));
  const power = logOfBase.mul(y.to(DOUBLE));
  const whole = limited(power.to(FLOAT), EXPONENT_BOUND).unary('nearest');
  const remainder = limited(power.sub(whole.to(DOUBLE)), 1).mul(Math.LN2);
  const magnitude = timesPowerOfTwo(polynomial(remainder, LONG_EXP_SERIES).to(FLOAT), whole);
  const ofNegative = magnitude
    .unary('neg')
    .unless(isWhole(y.mul(0.5)), magnitude)
    .unless(isWhole(y).not(), NaN);
  const ordinary = x.is('!=', 0).and(isFiniteNumber(x)).and(isFiniteNumber(y));
  return magnitude.unless(x.is('<', 0), ofNegative).unlessCall(ordinary.not(), 'powf', [x, y]);
}

/** Takes whole quarter turns off x, and lets `combine` work from their count and the sine and cosine of the rest. */
function circular(name: string, x: Term, combine: (quarters: Term, sine: Term, cosine: Term) => Term): Term {
  const quarters = x.mul(2 / Math.PI).unary('nearest');
  const count = quarters.to(DOUBLE);
  const rest = x.to(DOUBLE).sub(count.mul(QUARTER_TURN_HIGH)).sub(count.mul(QUARTER_TURN_LOW)).to(FLOAT);
  const square = rest.mul(rest);
  const sine = rest.add(rest.mul(square).mul(polynomial(square, SINE_SERIES))).unless(x.is('==', 0), x);
  const result = combine(quarters.to(INT), sine, polynomial(square, COSINE_SERIES));
  return result.unlessCall(x.abs().is('>', MAX_INLINE_ANGLE), name, [x]);
}

function turnedSine(quarters: Term, sine: Term, cosine: Term): Term {
  const result = sine.unless(quarters.and(1).is('!=', 0), cosine);
  return result.unless(quarters.and(2).is('!=', 0), result.unary('neg'));
}

function sin(x: Term): Term {
  return circular('sinf', x, turnedSine);
}

function cos(x: Term): Term {
  return circular('cosf', x, (quarters, sine, cosine) => turnedSine(quarters.add(1), sine, cosine));
}

function tan(x: Term): Term {
  return circular('tanf', x, (quarters, sine, cosine) => {
    const odd = quarters.and(1).is('!=', 0);
    return sine.unless(odd, cosine.unary('neg')).div(cosine.unless(odd, sine));
  });
}

/**
 * The product is exact as a double. The sum is rounded to odd, which keeps a trace of any lost bits, so that the
 * second rounding gives what a single one would (Boldo and Melquiond, 2008).
 */
function fma(x: Term, y: Term, z: Term): Term {
  const product = x.to(DOUBLE).mul(y.to(DOUBLE));
  const addend = z.to(DOUBLE);
  const sum = product.add(addend);
  const addendShare = sum.sub(product);
  const lost = product.sub(sum.sub(addendShare)).add(addend.sub(addendShare));
  const bits = sum.asSigned();
  const towardZero = bits.add(bits.xor(lost.asSigned()).shr(63));
  const inexact = lost.is('!=', 0).and(isFiniteNumber(sum));
  return sum.unless(inexact, towardZero.or(1).as(DOUBLE)).to(FLOAT);
}

export const INLINE_FLOAT_MATH: Partial<Record<string, Formula>> = { exp, exp2, log, log2, pow, sin, cos, tan, fma };
