import type { Instruction, Parameter, Value, Variable } from '../ir/types.js';
import { constantOf, type KernelGraph } from './graph.js';

/** A value that is not taken apart any further. */
export type Atom = Instruction | Parameter | Variable;

/** `offset` plus each atom times its coefficient. Like the vendor's compiler, this assumes that indices never wrap. */
export interface AffineExpr {
  offset: number;
  terms: ReadonlyMap<Atom, number>;
}

const MAX_TERMS = 12;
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

function scaled(form: AffineExpr, scale: number): AffineExpr {
  return combine({ offset: 0, terms: NO_TERMS }, form, scale);
}

/** Every integer and pointer of a kernel as an affine expression. */
export class AffineExprs {
  private readonly forms: AffineExpr[] = [];
  private readonly atomNumbers = new Map<Atom, number>();
  private readonly named = new Map<string, Instruction>();

  constructor(graph: KernelGraph) {
    for (const instruction of graph.instructions) {
      if (instruction.type.kind !== 'int' && instruction.type.kind !== 'pointer') continue;
      const form = this.derive(instruction);
      if (form && form.terms.size <= MAX_TERMS && Number.isFinite(form.offset)) this.forms[instruction.index] = form;
    }
  }

  of(value: Value): AffineExpr {
    if (value.kind === 'variable') return { offset: value.offset, terms: new Map([[value.variable, 1]]) };
    if (value.kind === 'instruction' && this.forms[value.index]) return this.forms[value.index];
    if (value.kind === 'instruction' || value.kind === 'parameter') return { offset: 0, terms: new Map([[value, 1]]) };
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
        return instruction.disjoint ? combine(this.of(first), this.of(second), 1) : undefined;
      case 'sub':
        return combine(this.of(first), this.of(second), -1);
      case 'xor':
        return constant === -1 ? combine(this.of(second), this.of(first), -1) : undefined;
      case 'mul':
        return constant === undefined ? this.sameProduct(instruction) : scaled(this.of(first), constant);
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
        return new Set(instruction.operands.map((operand) => this.nameOf(operand))).size === 1
          ? this.of(first)
          : undefined;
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

  /** Two calls of `get_global_id(0)` are one atom. */
  private sameQuery(instruction: Instruction & { op: 'workItem' }): AffineExpr | undefined {
    const dimensions = instruction.operands.map(constantOf);
    if (dimensions.includes(undefined)) return undefined;
    return this.earlierTwin(`${instruction.query} ${dimensions}`, instruction);
  }

  /** So are two products of the same factors, which LLVM leaves on the two sides of a branch. */
  private sameProduct(instruction: Instruction): AffineExpr | undefined {
    const factors = instruction.operands.map((operand) => this.nameOf(operand));
    return this.earlierTwin(factors.sort().join(' times '), instruction);
  }

  private earlierTwin(name: string, instruction: Instruction): AffineExpr | undefined {
    const earlier = this.named.get(name);
    if (!earlier) this.named.set(name, instruction);
    return earlier && this.of(earlier);
  }

  private nameOf(value: Value): string {
    const form = this.of(value);
    return `${this.keyOf(form)}+${form.offset}`;
  }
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
