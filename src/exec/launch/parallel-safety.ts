/**
 * Work-items that race on a buffer have no defined result, but here they must still give the same one every time.
 * So a launch runs in step, or on several threads, only when its addresses suggest that work-items keep apart.
 */
import { type AffineExpr, isInstruction, stepOf } from '../../compiler/analysis/affine.js';
import { analyseKernel, type KernelAnalysis } from '../../compiler/analysis/analyse.js';
import { constantOf } from '../../compiler/analysis/graph.js';
import { ANY_ID, GROUP_X, type IdDependence, LOCAL_X } from '../../compiler/analysis/id-dependence.js';
import { isParameter } from '../../compiler/analysis/pointers.js';
import { sizeOf } from '../../compiler/ir/layout.js';
import type { Instruction, Kernel } from '../../compiler/ir/types.js';
import { sharesAtomics } from '../../compiler/lower/shared-atomics.js';
import type { Argument } from '../launch.js';
import type { RangePartition } from './range-partition.js';

const MIN_EXTENDING_SHIFT = 24;

export interface Parallelism {
  /** Neighbouring work-items may run in step. */
  canVectorise: boolean;
  /** Groups may run at the same time. */
  canThread: boolean;
}

interface BufferAccess {
  argument: number;
  writes: boolean;
  atomic: 'shared' | 'plain' | undefined;
  /** The ids that the offset is made from, or undefined if two work-items can make the same offset of theirs. */
  ids: IdDependence | undefined;
  offset: AffineExpr;
  /** The same for offsets that differ by a constant. */
  key: string;
  bytes: number;
}

export class ParallelSafety {
  private readonly accesses: BufferAccess[] = [];
  private hasUnknownTarget = false;
  private readonly prints: boolean;

  constructor(kernel: Kernel) {
    const analysis = analyseKernel(kernel);
    const atomic = sharesAtomics(kernel) ? 'shared' : 'plain';
    this.prints = analysis.graph.instructions.some(({ op }) => op === 'printf');
    for (const { space, pointer, address, direction, leader, bytes } of analysis.accesses) {
      if (space !== 'global' && space !== 'generic') continue;
      const buffer = analysis.objects.soleObjectOf(pointer);
      if (!buffer || !isParameter(buffer)) {
        this.hasUnknownTarget = true;
        continue;
      }
      const offset = { ...address, terms: new Map([...address.terms].filter(([atom]) => atom !== buffer)) };
      this.accesses.push({
        argument: buffer.index,
        writes: direction === 'write',
        atomic: leader.op === 'atomic' ? atomic : undefined,
        ids: separatingIds(analysis, offset),
        offset,
        key: analysis.forms.keyOf(offset),
        bytes,
      });
    }
  }

  parallelismOf(args: Argument[], partition: RangePartition): Parallelism {
    if (this.prints || this.hasUnknownTarget) return { canVectorise: false, canThread: false };
    const parallelism = { canVectorise: true, canThread: true };
    for (const written of new Set(this.accesses.filter(({ writes }) => writes).map(({ argument }) => argument))) {
      const aliases = this.accesses.filter((other) => overlaps(args[written], args[other.argument]));
      const { canVectorise, canThread } = parallelismOfBuffer(aliases, args, distinguishingIds(partition));
      parallelism.canVectorise &&= canVectorise;
      parallelism.canThread &&= canThread;
    }
    return parallelism;
  }
}

/** The ids in which two slices of the launch can differ. An address must depend on them all to be a slice's own. */
function distinguishingIds({ groups, local, groupItems, sliceItems }: RangePartition): number {
  let ids = 0;
  for (let dimension = 0; dimension < 3; dimension++) {
    if (groups[dimension] > 1) ids |= GROUP_X << dimension;
    if (local[dimension] > 1 && sliceItems < groupItems) ids |= LOCAL_X << dimension;
  }
  return ids;
}

function parallelismOfBuffer(accesses: BufferAccess[], args: Argument[], ids: number): Parallelism {
  if (accesses.some(({ atomic }) => atomic))
    return { canVectorise: false, canThread: accesses.every(({ atomic }) => atomic === 'shared') };
  const areOwn = accesses.every((access) => access.ids !== undefined && (access.ids & ids) === ids);
  // With one store, the last lane wins, as the last work-item would.
  if (accesses.every(({ writes }) => writes))
    return { canVectorise: areOwn || accesses.length <= 1, canThread: areOwn };
  const keepApart = areOwn && stayInOneElement(accesses, args);
  return { canVectorise: keepApart, canThread: keepApart };
}

/** Whether all of a work-item's accesses fall within one step of the index that they share. */
function stayInOneElement(accesses: BufferAccess[], args: Argument[]): boolean {
  const [first] = accesses;
  const starts = accesses.map(({ offset, argument }) => offset.offset + startOf(args[argument]));
  const ends = accesses.map(({ bytes }, index) => starts[index] + bytes);
  const span = Math.max(...ends) - Math.min(...starts);
  return accesses.every(({ key }) => key === first.key) && span <= stepOf(first.offset);
}

function startOf(argument: Argument): number {
  return argument.kind === 'buffer' ? (argument.storage?.address ?? 0) + argument.offset : 0;
}

function overlaps(first: Argument, second: Argument): boolean {
  if (first.kind !== 'buffer' || second.kind !== 'buffer') return false;
  return startOf(first) < startOf(second) + second.size && startOf(second) < startOf(first) + first.size;
}

/** Sums, products and loop counters keep ids apart. A load, a division or a mask can give two ids one value. */
function separatingIds({ forms, idDependences }: KernelAnalysis, offset: AffineExpr): IdDependence | undefined {
  const idAtomsOf = ({ terms }: AffineExpr): Instruction[] =>
    [...terms.keys()].filter(isInstruction).filter((atom) => (idDependences.of(atom) & ANY_ID) !== 0);
  const atoms = new Set(idAtomsOf(offset));
  let ids = 0;
  for (const atom of atoms) {
    if (atom.op === 'workItem' && constantOf(atom.operands[0]) !== undefined) ids |= idDependences.of(atom);
    else if (!keepsIdsApart(atom)) return undefined;
    else for (const source of atom.operands.flatMap((operand) => idAtomsOf(forms.of(operand)))) atoms.add(source);
  }
  return ids;
}

function keepsIdsApart(atom: Instruction): boolean {
  // LLVM writes the sign extension of an index as a left shift by 32 and a right shift by about as much.
  if (atom.op === 'ashr') return (constantOf(atom.operands[1]) ?? 0) >= MIN_EXTENDING_SHIFT && sizeOf(atom.type) === 8;
  return ['add', 'sub', 'mul', 'shl', 'address', 'phi'].includes(atom.op);
}
