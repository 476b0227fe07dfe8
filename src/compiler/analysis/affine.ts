import type { Instruction, Parameter, Type, Value, Variable } from '../ir/types.js';
import { type BlockLoop, constantOf, type KernelGraph, type Phi } from './graph.js';

/** A value that is not taken apart any further. */
export type Atom = Instruction | Parameter | Variable;

/** `offset` plus each atom times its coefficient. Like the vendor's compiler, this assumes that indices never wrap. */
export interface AffineExpr {
  offset: number;
  terms: ReadonlyMap<Atom, number>;
}

const MAX_TERMS = 12;
const MAX_PASSES = 4;
const COUNTER_TYPE: Type = { kind: 'int', bits: 32 };
const NO_TERMS = new Map<Atom, number>();
const WORD = 2 ** 32;

export function isInstruction(atom: Atom): atom is Instruction {
  return 'op' in atom;
}

/** `first` plus `scale` times `second`. */
export function combine(first: AffineExpr, second: AffineExpr, scale: number): AffineExpr {
  const offset = first.offset + scale * second.offset;
  if (second.terms.size === 0) return { offset, terms: first.terms };
  const terms = new Map(first.terms);
  for (const [atom, coefficient] of second.terms) {
    const sum = (terms.get(atom) ?? 0) + scale * coefficient;
    if (sum === 0) terms.delete(atom);
    else terms.set(atom, sum);
  }
  return { offset, terms };
}

/** Whether the atom is the start of a buffer, an array or a variable. */
export function isObject(atom: Atom): boolean {
  return isInstruction(atom) ? atom.op === 'alloca' : 'space' in atom || atom.type.kind === 'pointer';
}

/** The bytes by which each variable part of an address moves it. */
export function scalesOf({ terms }: AffineExpr): number[] {
  return [...terms].flatMap(([atom, scale]) => (isObject(atom) ? [] : Math.abs(scale)));
}

/** The step between the places that an address can take, or 0 if it is fixed. */
export function stepOf(form: AffineExpr): number {
  const greatestDivisor = (a: number, b: number): number => (b === 0 ? a : greatestDivisor(b, a % b));
  return scalesOf(form).reduce(greatestDivisor, 0);
}

export function atomic(atom: Atom): AffineExpr {
  return { offset: 0, terms: new Map([[atom, 1]]) };
}

function scaled(form: AffineExpr, scale: number): AffineExpr {
  return combine({ offset: 0, terms: NO_TERMS }, form, scale);
}

/** Every integer and pointer of a kernel as an affine expression. */
export class AffineExprs {
  private readonly forms: AffineExpr[] = [];
  private readonly atomNumbers = new Map<Atom, number>();
  private readonly named = new Map<string, Instruction>();
  /** What each counter adds in an iteration, where that is a constant. */
  private readonly steps = new Map<Instruction, number>();
  private readonly trailing = new Set<Value>();
  private readonly counters = new Map<BlockLoop, Instruction>();

  constructor(private readonly graph: KernelGraph) {
    // Counters show once the loop's body is known, and what trails a counter shows once the counters are.
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      this.forms.length = 0;
      for (const instruction of graph.instructions) {
        if (instruction.type.kind !== 'int' && instruction.type.kind !== 'pointer') continue;
        const form = this.derive(instruction);
        if (form && form.terms.size <= MAX_TERMS && Number.isFinite(form.offset)) this.forms[instruction.index] = form;
      }
      if (!this.findSteps()) break;
    }
  }

  /** The atom that stands for the number of the loop's iteration, from 0. Every counter is written in terms of it. */
  iterationOf(loop: BlockLoop): Instruction {
    let counter = this.counters.get(loop);
    if (!counter) {
      const { index, block } =
        loop.header.instructions.find((phi) => this.steps.has(phi)) ?? loop.header.instructions[0];
      counter = { kind: 'instruction', op: 'phi', incoming: [], operands: [], type: COUNTER_TYPE, index, block };
      this.counters.set(loop, counter);
    }
    return counter;
  }

  isIteration(atom: Instruction): boolean {
    return atom.op === 'phi' && atom.operands.length === 0;
  }

  /** Whether the source has this load at the end of the iteration before, and LLVM has moved it to the top. */
  isMovedUp({ op, operands: [pointer] }: Instruction): boolean {
    if (op !== 'load') return false;
    const parts = pointer.kind === 'instruction' && pointer.op === 'address' ? pointer.operands : [pointer];
    const uncast = (part: Value): Value =>
      part.kind === 'instruction' && part.op === 'sext' ? part.operands[0] : part;
    return parts.some((part) => this.trailing.has(uncast(part)));
  }

  of(value: Value): AffineExpr {
    if (value.kind === 'variable') return { offset: value.offset, terms: new Map([[value.variable, 1]]) };
    if (value.kind === 'instruction' && this.forms[value.index]) return this.forms[value.index];
    if (value.kind === 'instruction' || value.kind === 'parameter') return atomic(value);
    return { offset: constantOf(value) ?? 0, terms: NO_TERMS };
  }

  /** The same for two forms exactly when they differ by a constant. */
  keyOf({ terms }: AffineExpr): string {
    const named = [...terms].map(([atom, coefficient]) => {
      if (!this.atomNumbers.has(atom)) this.atomNumbers.set(atom, this.atomNumbers.size);
      return `${coefficient}*${this.atomNumbers.get(atom)}`;
    });
    return named.sort().join();
  }

  private derive(instruction: Instruction): AffineExpr | undefined {
    const [first, second] = instruction.operands;
    const constant = second && constantOf(second);
    switch (instruction.op) {
      case 'add':
        return combine(this.of(first), this.of(second), 1);
      case 'or':
        return instruction.disjoint || this.joinsFields(first, second) || this.joinsFields(second, first)
          ? combine(this.of(first), this.of(second), 1)
          : undefined;
      case 'sub':
        return combine(this.of(first), this.of(second), -1);
      case 'xor':
        return constant === -1 ? combine(this.of(second), this.of(first), -1) : undefined;
      case 'mul':
        return this.product(instruction);
      case 'call':
        if (instruction.name === 'mul24') return this.product(instruction);
        return instruction.name === 'mad24'
          ? combine(this.product(instruction), this.of(instruction.operands[2]), 1)
          : undefined;
      case 'shl':
        return constant === undefined ? undefined : scaled(this.of(first), 2 ** constant);
      case 'ashr':
      case 'lshr':
        return constant === undefined ? undefined : exactQuotient(this.of(first), 2 ** constant);
      case 'and':
        return constant === undefined ? undefined : masked(this.of(first), constant);
      case 'trunc':
        return instruction.type.kind === 'int' && instruction.type.bits >= 32 ? this.of(first) : undefined;
      case 'sext':
      case 'zext':
      case 'freeze':
      case 'addrspacecast':
        return this.of(first);
      case 'phi':
        return this.derivePhi(instruction);
      case 'address': {
        const base = this.of(first);
        return instruction.scales.reduce(
          (sum, scale, at) => combine(sum, this.of(instruction.operands[at + 1]), scale),
          {
            offset: base.offset + instruction.offset,
            terms: base.terms,
          },
        );
      }
      case 'workItem':
        return this.sameQuery(instruction);
      default:
        return undefined;
    }
  }

  private derivePhi(phi: Phi): AffineExpr | undefined {
    const loop = this.graph.carryingLoop(phi);
    if (!loop)
      return (
        this.commonForm(phi.operands.filter((operand) => !this.isFromRemainder(operand))) ??
        this.commonForm(phi.operands)
      );
    const step = this.steps.get(phi);
    const initial = this.commonForm(this.graph.splitPhi(phi, loop).initial);
    return step === undefined || !initial ? undefined : combine(initial, atomic(this.iterationOf(loop)), step);
  }

  /** Hardware has no remainder, so an unrolled loop starts where the source's does, even if LLVM ran one first. */
  private isFromRemainder(value: Value): boolean {
    if (value.kind !== 'instruction') return false;
    const passesOn = value.op === 'phi' && value.operands.length === 1;
    return this.graph.isRemainder(value.block) || (passesOn && this.isFromRemainder(value.operands[0]));
  }

  private commonForm(values: Value[]): AffineExpr | undefined {
    return new Set(values.map((value) => this.nameOf(value))).size === 1 ? this.of(values[0]) : undefined;
  }

  /**
   * Finds counters, and values that trail one by an iteration. LLVM makes those when it folds a load before the loop
   * and one at the end of its body into one at the top.
   */
  private findSteps(): boolean {
    const known = this.steps.size;
    for (const loop of this.graph.flow.loops) {
      for (const phi of loop.header.instructions) {
        if (phi.op !== 'phi' || this.steps.has(phi) || !['int', 'pointer'].includes(phi.type.kind)) continue;
        const operands = this.graph.splitPhi(phi, loop);
        const [initial, next] = [this.commonForm(operands.initial), this.commonForm(operands.next)];
        if (!initial || !next) continue;
        const [added, gained] = [combine(next, atomic(phi), -1), combine(next, initial, -1)];
        const counter = this.counters.get(loop);
        if (added.terms.size === 0) this.steps.set(phi, added.offset);
        else if (counter && gained.terms.size === 1 && gained.terms.get(counter) === gained.offset) {
          this.steps.set(phi, gained.offset);
          this.trailing.add(phi);
        }
      }
    }
    return this.steps.size > known;
  }

  /** Two calls of `get_global_id(0)` are one atom. */
  private sameQuery(instruction: Instruction & { op: 'workItem' }): AffineExpr | undefined {
    const dimensions = instruction.operands.map(constantOf);
    if (dimensions.includes(undefined)) return undefined;
    return this.sharedAtom(`${instruction.query} ${dimensions}`, instruction);
  }

  /** So are two products of the same factors, which LLVM leaves on the two sides of a branch. */
  private product(instruction: Instruction): AffineExpr {
    const { kind, index, type, block } = instruction;
    const operands = instruction.operands.slice(0, 2);
    const [left, right] = operands.map((operand) => this.of(operand));
    if (right.terms.size === 0) return scaled(left, right.offset);
    if (left.terms.size === 0) return scaled(right, left.offset);
    const name = operands.map((operand) => this.nameOf(operand)).sort();
    return this.sharedAtom(name.join(' times '), { kind, op: 'mul', index, type, block, operands });
  }

  /** In `row << 10 | column`, a counter or an id is taken to fit in the low bits that the shift has cleared. */
  private joinsFields(high: Value, low: Value): boolean {
    const [upper, lower] = [this.of(high), this.of(low)];
    const counts = (atom: Atom): boolean =>
      isInstruction(atom) && (atom.op === 'workItem' || this.graph.carryingLoop(atom) !== undefined);
    const field = Math.min(...[upper.offset, ...upper.terms.values()].filter(Boolean).map(lowestBitOf));
    const fits =
      lower.offset >= 0 &&
      lower.offset < field &&
      [...lower.terms].every(([atom, scale]) => counts(atom) && scale > 0 && scale < field);
    return upper.terms.size > 0 && lower.terms.size > 0 && fits;
  }

  private sharedAtom(name: string, atom: Instruction): AffineExpr {
    const earliest = this.named.get(name) ?? atom;
    this.named.set(name, earliest);
    return atomic(earliest);
  }

  private nameOf(value: Value): string {
    const form = this.of(value);
    return `${this.keyOf(form)}+${form.offset}`;
  }
}

function lowestBitOf(value: number): number {
  return Number(BigInt(value) & -BigInt(value));
}

function isMultiple({ offset, terms }: AffineExpr, divisor: number): boolean {
  return [offset, ...terms.values()].every((number) => number % divisor === 0);
}

/** LLVM writes a sign extension as a shift up and a shift down. */
function exactQuotient(form: AffineExpr, divisor: number): AffineExpr | undefined {
  return isMultiple(form, divisor) ? scaled(form, 1 / divisor) : undefined;
}

/** LLVM writes a zero extension as a mask, which may also clear low bits that are zero anyway. */
function masked(form: AffineExpr, mask: number): AffineExpr | undefined {
  const lowestBit = WORD - mask;
  return lowestBit > 0 && Number.isInteger(Math.log2(lowestBit)) && isMultiple(form, lowestBit) ? form : undefined;
}
