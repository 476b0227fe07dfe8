/**
 * Work-items that race on a buffer have no defined result, but here they must still give the same one every time.
 * So a launch runs in step, or on several threads, only when its addresses suggest that work-items keep apart.
 */
import { integerOf, type Node, type NodeOf, type ScalarKernel } from '../../compiler/lower/scalar-ir.js';
import { HEADER } from '../../compiler/lower/workspace-layout.js';
import type { Argument } from '../launch.js';
import { haveSameTerms, isExtendingShift, type LinearForm, linearForm, strideOf } from './linear-form.js';
import type { RangePartition } from './range-partition.js';

export interface Parallelism {
  /** Neighbouring work-items may run in step. */
  canVectorise: boolean;
  /** Groups may run at the same time. */
  canThread: boolean;
}

/** What a value depends on, as bits. The first two are for dimension 0, and are shifted left for the others. */
const ON_GROUP = 1;
const ON_ITEM = 8;
/** Made from ids by something that can give two work-items the same value: a load, a division, a mask. */
const IRREGULAR = 64;

interface Access {
  argument: number;
  writes: boolean;
  atomic: 'shared' | 'plain' | undefined;
  dependence: number;
  offset: LinearForm;
  bytes: bigint;
}

export class ParallelSafety {
  private readonly accesses: Access[] = [];
  private hasUnknownTarget = false;
  private readonly prints: boolean;

  constructor(kernel: ScalarKernel) {
    const nodes = kernel.blocks.flatMap((block) => [...block.phis, ...block.nodes]);
    const dependence = traceDependence(nodes);
    const atomics = new Map(nodes.flatMap((node) => (node.op === 'atomic' ? [[node.args[0], node.shared]] : [])));
    this.prints = kernel.printSites.length > 0;
    for (const node of nodes) {
      if (node.op === 'checkedAddress') this.add(node, dependence.get(node.args[0]) ?? 0, atomics.get(node));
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

  private add(checkedAddress: NodeOf<'checkedAddress'>, dependence: number, sharedAtomic: boolean | undefined): void {
    const { allocation, space, direction } = checkedAddress.site;
    if (space !== 'global' && space !== 'generic') return;
    if (!allocation?.parameter) {
      this.hasUnknownTarget = true;
      return;
    }
    const [offset, , , , bytes] = checkedAddress.args;
    this.accesses.push({
      argument: allocation.parameter.index,
      writes: direction === 'write',
      atomic: sharedAtomic === undefined ? undefined : sharedAtomic ? 'shared' : 'plain',
      dependence,
      offset: linearForm(offset),
      bytes: integerOf(bytes) ?? 0n,
    });
  }
}

/** The ids in which two slices of the launch can differ. An address must depend on them all to be a slice's own. */
function distinguishingIds({ groups, local, groupItems, sliceItems }: RangePartition): number {
  let ids = 0;
  for (let dimension = 0; dimension < 3; dimension++) {
    if (groups[dimension] > 1) ids |= ON_GROUP << dimension;
    if (local[dimension] > 1 && sliceItems < groupItems) ids |= ON_ITEM << dimension;
  }
  return ids;
}

function parallelismOfBuffer(accesses: Access[], args: Argument[], ids: number): Parallelism {
  if (accesses.some(({ atomic }) => atomic))
    return { canVectorise: false, canThread: accesses.every(({ atomic }) => atomic === 'shared') };
  const areOwn = accesses.every(({ dependence }) => (dependence & (ids | IRREGULAR)) === ids);
  // With one store, the last lane wins, as the last work-item would.
  if (accesses.every(({ writes }) => writes))
    return { canVectorise: areOwn || accesses.length <= 1, canThread: areOwn };
  const keepApart = areOwn && stayInOneElement(accesses, args);
  return { canVectorise: keepApart, canThread: keepApart };
}

/** Whether all of a work-item's accesses fall within one step of the index that they share. */
function stayInOneElement(accesses: Access[], args: Argument[]): boolean {
  const [first] = accesses;
  const starts = accesses.map(({ offset, argument }) => Number(offset.constant) + startOf(args[argument]));
  const ends = accesses.map(({ bytes }, index) => starts[index] + Number(bytes));
  const span = Math.max(...ends) - Math.min(...starts);
  return accesses.every(({ offset }) => haveSameTerms(offset, first.offset)) && span <= strideOf(first.offset);
}

function startOf(argument: Argument): number {
  return argument.kind === 'buffer' ? (argument.storage?.address ?? 0) + argument.offset : 0;
}

function overlaps(first: Argument, second: Argument): boolean {
  if (first.kind !== 'buffer' || second.kind !== 'buffer') return false;
  return startOf(first) < startOf(second) + second.size && startOf(second) < startOf(first) + first.size;
}

function traceDependence(nodes: Node[]): Map<Node, number> {
  const dependence = new Map<Node, number>();
  for (let changed = true; changed; ) {
    changed = false;
    for (const node of nodes) {
      let bits = 0;
      for (const arg of node.args) bits |= arg.block ? (dependence.get(arg) ?? 0) : leafDependence(arg);
      if (bits !== 0 && !keepsIdsApart(node)) bits |= IRREGULAR;
      changed ||= bits !== (dependence.get(node) ?? 0);
      dependence.set(node, bits);
    }
  }
  return dependence;
}

function leafDependence(leaf: Node): number {
  if (leaf.op === 'localId') return ON_ITEM << leaf.dimension;
  if (leaf.op === 'frame') return IRREGULAR;
  const isId = leaf.op === 'launchConstant' && leaf.offset >= HEADER.global_id && leaf.offset < HEADER.global_size;
  return isId ? ON_GROUP << (((leaf.offset - HEADER.global_id) / 8) % 3) : 0;
}

function keepsIdsApart(node: Node): boolean {
  if (node.op !== 'binary') return node.op === 'phi' || (node.op === 'convert' && node.args[0].type.startsWith('i'));
  if (node.operator === 'xor') return integerOf(node.args[1]) === -1n;
  return isExtendingShift(node) || ['add', 'sub', 'mul', 'shl'].includes(node.operator);
}
