import { accessSize, elementCount, sizeOf } from '../../../compiler/ir/layout.js';
import type { AddressSpace, Block, Instruction, Value } from '../../../compiler/ir/types.js';
import type { AffineExpr, AffineExprs } from './affine.js';
import { constantOf, type KernelGraph } from './graph.js';
import { isAllocation, mayAlias, type UnderlyingObject, type UnderlyingObjects } from './pointers.js';

export type Direction = 'read' | 'write';

/** Reads or writes of one run of bytes that the compiler serves through one port. */
export interface Access {
  /** Lowest address first. */
  instructions: Instruction[];
  /** The first of them in the pipeline. */
  leader: Instruction;
  /** Entered at least as often as any of them runs. */
  block: Block;
  direction: Direction;
  space: AddressSpace;
  roots: UnderlyingObject[];
  pointer: Value;
  address: AffineExpr;
  /** The same for accesses whose addresses differ by a constant. */
  key: string;
  bytes: number;
}

/** A copy or fill of unknown length moves this much at a time. */
const UNKNOWN_LENGTH_BYTES = 4;
/** Assumed: the widest port that the compiler builds by merging. */
const MAX_MERGE_BYTES = 256;

export function conflicts(first: Access, second: Access): boolean {
  return first.space === second.space && mayAlias(first.roots, second.roots);
}

function touches(instruction: Instruction, roots: UnderlyingObjects): [Direction, Value, number][] {
  const [first, second, third] = instruction.operands;
  const moved = (bytes: number): [Direction, Value, number][] => [
    ['read', second, bytes],
    ['write', first, bytes],
  ];
  switch (instruction.op) {
    case 'load':
      return [['read', first, accessSize(instruction.type)]];
    case 'store':
    case 'atomic':
      return [['write', first, accessSize(second.type)]];
    case 'fill':
      return [['write', first, constantOf(third) || UNKNOWN_LENGTH_BYTES]];
    case 'copy':
      return moved(constantOf(third) || UNKNOWN_LENGTH_BYTES);
    case 'groupCopy':
      return moved(instruction.elementBytes);
    case 'channel': {
      const [item] = roots.of(second).filter(isAllocation);
      return [[instruction.direction === 'read' ? 'write' : 'read', second, item ? sizeOf(item.allocated) : 1]];
    }
    case 'call': {
      const pointer = instruction.operands.find(({ type }) => type.kind === 'pointer');
      if (!pointer || !/^(vload|vstore|fract|frexp|modf|remquo|sincos|lgamma_r)/.test(instruction.name)) return [];
      const loads = instruction.name.startsWith('vload');
      const elementBytes = instruction.name.includes('half') ? 2 : 4;
      return [[loads ? 'read' : 'write', pointer, elementBytes * elementCount((loads ? instruction : first).type)]];
    }
    default:
      return [];
  }
}

/** One access for each pointer that an instruction goes through, in pipeline order. */
export function findAccesses(graph: KernelGraph, roots: UnderlyingObjects, forms: AffineExprs): Access[] {
  return graph.instructions.flatMap((leader) =>
    touches(leader, roots).map(([direction, pointer, bytes]): Access => {
      const address = forms.of(pointer);
      return {
        instructions: [leader],
        leader,
        block: leader.block,
        direction,
        space: pointer.type.kind === 'pointer' ? pointer.type.space : 'global',
        roots: roots.of(pointer),
        pointer,
        address,
        key: forms.keyOf(address),
        bytes,
      };
    }),
  );
}

/** Merges neighbouring addresses into wide accesses, where no access in between forbids moving them together. */
export function mergeAccesses(graph: KernelGraph, accesses: Access[]): Access[] {
  const families: Access[][] = [];
  const open = new Map<string, Access[]>();
  let region = -1;
  for (const access of accesses) {
    const { leader, direction } = access;
    if (graph.regions[leader.index] !== region) open.clear();
    region = graph.regions[leader.index];
    const name = `${direction} ${access.space} ${access.key}`;
    for (const [otherName, family] of open) {
      if (otherName !== name && blocksMerging(family, access)) open.delete(otherName);
    }
    const family = open.get(name);
    const mergeable = (leader.op === 'load' || leader.op === 'store') && !leader.volatile;
    if (mergeable && family && runsTogether(graph, family[0].leader, leader)) {
      family.push(access);
    } else {
      families.push([access]);
      if (mergeable) open.set(name, families[families.length - 1]);
    }
  }
  const position = ({ leader }: Access): number => graph.positions[leader.index];
  return families.flatMap((family) => joinRuns(graph, family)).sort((a, b) => position(a) - position(b));
}

function blocksMerging(family: Access[], access: Access): boolean {
  const [first] = family;
  if (first.direction === 'read' && access.direction === 'read') return false;
  if (first.key !== access.key) return conflicts(first, access);
  // Later reads move up past this write, and earlier writes move down past this read.
  const overlaps = ({ address, bytes }: Access): boolean =>
    address.offset < access.address.offset + access.bytes && access.address.offset < address.offset + bytes;
  return first.direction === 'read' ? !family.some(overlaps) : family.some(overlaps);
}

/** Guarded copies of one unrolled line merge too, since a wide port has an enable for each byte. */
function runsTogether(graph: KernelGraph, first: Instruction, second: Instruction): boolean {
  if (graph.flow.dominates(first.block, second.block)) return true;
  const [here, there] = [first.location, second.location];
  return here !== undefined && here.line === there?.line && here.column === there.column;
}

function joinRuns(graph: KernelGraph, family: Access[]): Access[] {
  const runs: Access[] = [];
  for (const access of family.toSorted((a, b) => a.address.offset - b.address.offset)) {
    const run = runs.at(-1);
    const start = access.address.offset - (run?.address.offset ?? 0);
    if (!run || start > run.bytes || start + access.bytes > MAX_MERGE_BYTES) {
      runs.push({ ...access, instructions: [access.leader] });
      continue;
    }
    run.instructions.push(access.leader);
    run.bytes = Math.max(run.bytes, start + access.bytes);
    if (graph.precedes(access.leader, run.leader)) run.leader = access.leader;
    while (!graph.flow.dominates(run.block, access.block)) {
      run.block = graph.flow.immediateDominator(run.block) ?? run.block;
    }
  }
  return runs;
}
