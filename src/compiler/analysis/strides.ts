import type { Instruction, IntegerPredicate } from '../ir/types.js';
import { type AffineExpr, type AffineExprs, type Atom, atomic, combine, isInstruction } from './affine.js';
import { type BlockLoop, constantOf, type KernelGraph } from './graph.js';
import type { IdDependences } from './id-dependence.js';

/** How far a value moves in one step: a number, `Infinity` if evenly but by a run-time amount, `NaN` if unevenly. */
export type Stride = number;

interface Induction {
  loop: BlockLoop;
  initial: AffineExpr;
  step: AffineExpr;
}

/** Buffers start on a multiple of this many bytes, and no coarser alignment matters. */
const BEST_ALIGNMENT = 1024;
/** How deep products and counters are followed into one another. */
const MAX_DEPTH = 6;

function powerOfTwoFactor(value: number): number {
  const low = Math.abs(value) % BEST_ALIGNMENT;
  return low === 0 ? BEST_ALIGNMENT : low & -low;
}

/** Whether a comparison is true, given its left side less its right. */
function holds(predicate: IntegerPredicate, gap: number): boolean {
  const relation = predicate.slice(-2);
  if (gap === 0) return ['eq', 'le', 'ge'].includes(relation);
  return relation === 'ne' || relation.startsWith(gap < 0 ? 'l' : 'g');
}

function isLaneId(atom: Instruction): boolean {
  return atom.op === 'workItem' && (atom.query === 'global_id' || atom.query === 'local_id');
}

/** How affine expressions move from lane to lane and from iteration to iteration. */
export class Strides {
  private readonly inductions = new Map<Instruction, Induction>();

  constructor(
    private readonly graph: KernelGraph,
    private readonly forms: AffineExprs,
    private readonly idDependences: IdDependences,
  ) {
    const constant = (offset: number): AffineExpr => ({ offset, terms: new Map() });
    for (const loop of graph.flow.loops) {
      this.inductions.set(forms.iterationOf(loop), { loop, initial: constant(0), step: constant(1) });
    }
    for (const phi of graph.instructions) {
      const loop = graph.carryingLoop(phi);
      if (!loop || phi.op !== 'phi') continue;
      const { initial, next } = graph.splitPhi(phi, loop);
      if (new Set(initial).size !== 1 || new Set(next).size !== 1) continue;
      const step = combine(forms.of(next[0]), forms.of(phi), -1);
      const varies = (atom: Atom): boolean =>
        isInstruction(atom) && loop.blocks.has(atom.block) && idDependences.of(atom) !== 0;
      if (![...step.terms.keys()].some(varies)) this.inductions.set(phi, { loop, initial: forms.of(initial[0]), step });
    }
  }

  /** From one work-item to its neighbour in x. */
  acrossLanes(form: AffineExpr): Stride {
    return this.strideOf(form, 0, (atom) => {
      if (!this.idDependences.differsByLane(atom)) return 0;
      return isLaneId(atom) ? 1 : undefined;
    });
  }

  /** From one iteration to the next. The counters of inner loops are taken at their start. */
  acrossIterations(form: AffineExpr, loop: BlockLoop): Stride {
    return this.strideOf(form, 0, (atom) => {
      if (!loop.blocks.has(atom.block) || atom.op === 'workItem' || this.idDependences.of(atom) === 0) return 0;
      const induction = this.inductions.get(atom);
      if (induction?.loop !== loop) return undefined;
      return induction.step.terms.size > 0 ? Infinity : induction.step.offset;
    });
  }

  /** How many iterations each invocation of the loop runs, if that is a constant. */
  tripCountOf(loop: BlockLoop): number | undefined {
    const [exit, ...others] = this.graph.exitsOf(loop);
    const test = exit?.operands[0];
    if (others.length > 0 || exit?.op !== 'br' || test?.kind !== 'instruction') return undefined;
    // LLVM replaces the counter of a loop that runs twice by a flag.
    if (this.graph.carryingLoop(test) === loop && test.operands.every((flag) => constantOf(flag) !== undefined))
      return 2;
    if (test.op !== 'icmp') return undefined;
    const gap = combine(this.forms.of(test.operands[0]), this.forms.of(test.operands[1]), -1);
    const step = this.acrossIterations(gap, loop);
    const { offset, terms } = this.inFirstIteration(gap, loop);
    if (terms.size > 0 || step === 0 || !Number.isFinite(step)) return undefined;
    // The test can change its answer only where the gap passes zero.
    const staysIf = loop.blocks.has(exit.block.successors[0]);
    const leaves = (trip: number): boolean => holds(test.predicate, offset + trip * step) !== staysIf;
    const crossing = Math.max(0, Math.floor(-offset / step));
    const last = [0, crossing, crossing + 1].find(leaves);
    return last === undefined ? undefined : last + 1;
  }

  /** The form with the loop's counters at their starting values. */
  inFirstIteration(form: AffineExpr, loop: BlockLoop): AffineExpr {
    let first = form;
    for (const [atom, coefficient] of form.terms) {
      const induction = isInstruction(atom) ? this.inductions.get(atom) : undefined;
      if (induction?.loop !== loop) continue;
      first = combine(first, combine(induction.initial, atomic(atom), -1), coefficient);
    }
    return first;
  }

  /** The greatest power of two known to divide the form's value in the first of `simd` lanes. */
  alignmentOf({ offset, terms }: AffineExpr, simd: number, depth = 0): number {
    const factors = [...terms].map(([atom, scale]) => powerOfTwoFactor(scale) * this.atomAlignment(atom, simd, depth));
    return Math.min(powerOfTwoFactor(offset), ...factors);
  }

  private atomAlignment(atom: Atom, simd: number, depth: number): number {
    if (atom.type.kind === 'pointer' && !isInstruction(atom)) return BEST_ALIGNMENT;
    if (!isInstruction(atom) || depth > MAX_DEPTH) return 1;
    if (isLaneId(atom)) return this.idDependences.differsByLane(atom) ? simd : 1;
    // The lanes divide the work-group's first size, and so the range's.
    if (atom.op === 'workItem' && atom.query.endsWith('_size')) return constantOf(atom.operands[0]) === 0 ? simd : 1;
    const alignment = (form: AffineExpr): number => this.alignmentOf(form, simd, depth + 1);
    const induction = this.inductions.get(atom);
    if (induction) return Math.min(alignment(induction.initial), alignment(induction.step));
    if (atom.op !== 'mul' && atom.op !== 'and') return 1;
    const [first, second] = atom.operands.map((operand) => alignment(this.forms.of(operand)));
    return atom.op === 'mul' ? first * second : Math.max(first, second);
  }

  /** `known` gives the stride of the atoms that it can speak for. The others are worked out from their operands. */
  private strideOf(form: AffineExpr, depth: number, known: (atom: Instruction) => Stride | undefined): Stride {
    const inner = (operand: AffineExpr): Stride => (depth > MAX_DEPTH ? NaN : this.strideOf(operand, depth + 1, known));
    let total = 0;
    for (const [atom, coefficient] of form.terms) {
      if (!isInstruction(atom)) continue;
      const stride = known(atom) ?? this.derivedStride(atom, inner);
      total += stride === Infinity ? stride : stride * coefficient;
    }
    return total;
  }

  private derivedStride(atom: Instruction, strideOf: (form: AffineExpr) => Stride): Stride {
    const induction = this.inductions.get(atom);
    if (induction) return strideOf(induction.step) === 0 ? strideOf(induction.initial) : NaN;
    if (atom.op === 'phi' || atom.op === 'load' || atom.operands.length !== 2) return NaN;
    const strides = atom.operands.map((operand) => strideOf(this.forms.of(operand)));
    const moving = strides.filter((stride) => stride !== 0);
    if (moving.length === 0) return 0;
    return atom.op === 'mul' && moving.length === 1 && !Number.isNaN(moving[0]) ? Infinity : NaN;
  }
}
