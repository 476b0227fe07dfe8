import { type Access, conflicts } from '../../../compiler/analysis/accesses.js';
import type { KernelGraph } from '../../../compiler/analysis/graph.js';
import type { Instruction } from '../../../compiler/ir/types.js';

/** Assumed: the widest port that the compiler builds by merging. */
const MAX_MERGE_BYTES = 256;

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
