import { integerOf, type Node } from '../../compiler/lower/scalar-ir.js';

/** Clang writes the sign extension of an index as a left shift by 32 and a right shift by about as much. */
const MIN_EXTENDING_SHIFT = 24n;
const MAX_DEPTH = 8;

/** An offset as a constant plus multiples of values that are not looked into. Wrapping is ignored. */
export interface LinearForm {
  terms: Map<Node, bigint>;
  constant: bigint;
}

export function isExtendingShift(node: Node): boolean {
  const isShift = node.op === 'binary' && node.operator === 'shr_s' && node.type === 'i64';
  return isShift && (integerOf(node.args[1]) ?? 0n) >= MIN_EXTENDING_SHIFT;
}

export function linearForm(node: Node, depth = 0): LinearForm {
  const constant = integerOf(node);
  if (constant !== undefined) return { terms: new Map(), constant };
  const opaque = { terms: new Map([[node, 1n]]), constant: 0n };
  const operand = (index: number): LinearForm => linearForm(node.args[index], depth + 1);
  if (depth > MAX_DEPTH) return opaque;
  if (node.op === 'convert' && node.args[0].type.startsWith('i')) return operand(0);
  if (node.op !== 'binary') return opaque;
  if (node.operator === 'add') return sum(operand(0), operand(1));
  if (node.operator === 'sub')
    return sum(
      operand(0),
      mapped(operand(1), (value) => -value),
    );
  const factor = integerOf(node.args[1]);
  if (factor === undefined) return opaque;
  if (node.operator === 'mul') return mapped(operand(0), (value) => value * factor);
  if (node.operator === 'shl') return mapped(operand(0), (value) => value << (factor & 63n));
  if (!isExtendingShift(node)) return opaque;
  const shifted = operand(0);
  const divisor = 1n << (factor & 63n);
  return strideOf(shifted) % divisor === 0n ? mapped(shifted, (value) => value / divisor) : opaque;
}

/** The step between the offsets that the form can take. */
export function strideOf({ terms }: LinearForm): bigint {
  const greatestDivisor = (a: bigint, b: bigint): bigint => (b === 0n ? a : greatestDivisor(b, a % b));
  return [...terms.values()].map((factor) => (factor < 0n ? -factor : factor)).reduce(greatestDivisor, 0n);
}

export function haveSameTerms(first: LinearForm, second: LinearForm): boolean {
  return (
    first.terms.size === second.terms.size &&
    [...first.terms].every(([node, factor]) => second.terms.get(node) === factor)
  );
}

function mapped({ terms, constant }: LinearForm, change: (value: bigint) => bigint): LinearForm {
  return { terms: new Map([...terms].map(([node, factor]) => [node, change(factor)])), constant: change(constant) };
}

function sum(first: LinearForm, second: LinearForm): LinearForm {
  const terms = new Map(first.terms);
  for (const [node, factor] of second.terms) terms.set(node, (terms.get(node) ?? 0n) + factor);
  return { terms, constant: first.constant + second.constant };
}
