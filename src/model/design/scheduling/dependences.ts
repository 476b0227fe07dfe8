import { type Access, conflicts } from '../../../compiler/analysis/accesses.js';
import { type BlockLoop, constantOf, type Phi } from '../../../compiler/analysis/graph.js';
import { asShift } from '../../../compiler/analysis/shift-registers.js';
import { elementType } from '../../../compiler/ir/layout.js';
import type { Instruction } from '../../../compiler/ir/types.js';
import type { KernelContext } from '../context.js';
import { isOffChip } from '../memory/load-store-units.js';
import { isShiftedBy, tapDistance } from '../memory/shift-registers.js';
import { isMultiplyAdd, SELECT_LATENCY } from '../operators.js';
import { numberAttribute } from '../shape.js';
import type { Latencies } from './latencies.js';
import type { Edge } from './recurrence.js';

export interface Dependence extends Edge<Instruction> {
  /** Present when it goes through memory. */
  memory?: { write: Access; read: Access };
}

/** Bounds the pairs that are compared. Accesses past it repeat the pattern of an unrolled body. */
const MAX_ACCESSES = 128;

/** What must wait for what, within an iteration of the loop and from one iteration to later ones. */
export function findDependences(context: KernelContext, latencies: Latencies, loop: BlockLoop): Dependence[] {
  const { graph } = context;
  const exits = graph.exitsOf(loop);
  const edges = memoryDependences(context, latencies, loop);
  for (const to of graph.instructions.slice(...graph.spanOf(loop))) {
    const carrier = graph.carryingLoop(to);
    if (carrier === loop) {
      // The next iteration cannot start before this one has decided that there is one.
      for (const from of exits) edges.push({ from, to, latency: SELECT_LATENCY, distance: 1 });
      if (to.op === 'phi' && isHardAccumulator(context, latencies, to, loop)) continue;
    }
    const guarded = !carrier && (to.op === 'phi' || to.op === 'store') && to.block !== loop.header;
    for (const from of [...to.operands, ...(guarded ? graph.controllersOf(to.block) : [])]) {
      if (from.kind !== 'instruction' || !loop.blocks.has(from.block)) continue;
      if (carrier !== loop && !graph.precedes(from, to)) continue;
      edges.push({ from, to, latency: latencies.from(from, to), distance: carrier === loop ? 1 : 0 });
    }
  }
  return edges.sort((a, b) => graph.positions[a.to.index] - graph.positions[b.to.index]);
}

/** A hard floating-point block adds into its own register, if the sum starts at 0 and takes every value. */
function isHardAccumulator(
  { graph, technology }: KernelContext,
  latencies: Latencies,
  phi: Phi,
  loop: BlockLoop,
): boolean {
  const type = elementType(phi.type);
  if (!technology.hardFloat || type.kind !== 'float' || type.bits !== 32) return false;
  const { initial, next } = graph.splitPhi(phi, loop);
  if (!initial.every((value) => constantOf(value) === 0 || (value.kind === 'float' && value.bits === 0n))) return false;
  let sum: Instruction = phi;
  while (sum === phi || !next.every((value) => value === sum)) {
    const [user, ...others] = graph.usersOf(sum).filter(({ block }) => loop.blocks.has(block));
    const adds = user?.op === 'fadd' || (user && isMultiplyAdd(user) && user.operands[2] === sum);
    if (!adds || others.length > 0 || (sum !== phi && latencies.from(sum, user) > 0)) return false;
    sum = user;
  }
  return true;
}

function memoryDependences(context: KernelContext, latencies: Latencies, loop: BlockLoop): Dependence[] {
  const { graph } = context;
  const inside = context.accesses.filter(({ block }) => loop.blocks.has(block));
  // An atomic unit orders its own operations.
  const writes = inside.filter(({ direction, leader }) => direction === 'write' && leader.op !== 'atomic');
  const reads = inside.filter(({ direction }) => direction === 'read');
  const shifts = writes.filter(({ leader }) => asShift(leader));
  const scratch = new Set(reads.filter((read) => isScratch(context, read, writes)));
  const edges: Dependence[] = [];
  for (const write of writes.slice(0, MAX_ACCESSES)) {
    if (shifts.includes(write)) continue;
    const shift = shifts.find((copy) => isShiftedBy(copy, write));
    for (const read of reads.filter((access) => conflicts(access, write)).slice(0, MAX_ACCESSES)) {
      if (read.leader === write.leader || asShift(read.leader)) continue;
      const memory = { write, read };
      const flow = { from: write.leader, to: read.leader, latency: latencies.of(read.leader), memory };
      if (shift && isShiftedBy(shift, read)) {
        const distance = tapDistance(graph, shift, write, read, writes);
        if (distance < Infinity) edges.push({ ...flow, distance });
        continue;
      }
      const order = { from: read.leader, to: write.leader, latency: latencies.of(write.leader), memory };
      const writesFirst = graph.precedes(write.leader, read.leader);
      const overlapNow = write.key !== read.key || overlaps(write, read, 0);
      if (scratch.has(read)) {
        if (overlapNow && writesFirst) edges.push({ ...flow, distance: 0 });
        continue;
      }
      if (overlapNow) edges.push({ ...(writesFirst ? flow : order), distance: 0 });
      const stride = context.strides.acrossIterations(read.address, loop);
      const distance = carriedDistance(write, read, stride, loop);
      if (distance === Infinity) continue;
      // On the chip, what one iteration writes and then reads back gets a copy of its own.
      if (!writesFirst || !overlapNow) edges.push({ ...flow, distance });
      else if (isOffChip(write)) edges.push({ ...order, distance });
    }
  }
  return edges;
}

/** Whether the read is of a private variable that this iteration has just set, such as a channel call's item. */
function isScratch({ graph }: KernelContext, read: Access, writes: Access[]): boolean {
  if (read.space !== 'private' || read.address.terms.size > 1) return false;
  const covers = ({ key, address, bytes, leader, block }: Access): boolean =>
    key === read.key &&
    address.offset <= read.address.offset &&
    address.offset + bytes >= read.address.offset + read.bytes &&
    graph.precedes(leader, read.leader) &&
    graph.flow.dominates(block, read.block);
  return read.leader.op === 'channel' || writes.some(covers);
}

function overlaps(write: Access, read: Access, moved: number): boolean {
  const gap = read.address.offset + moved - write.address.offset;
  return gap < write.bytes && -gap < read.bytes;
}

/** The fewest iterations after which the read may get what the write stored. */
function carriedDistance(write: Access, read: Access, stride: number, loop: BlockLoop): number {
  const pragmas = loop.header.loop?.pragmas;
  const arrays = pragmas?.get('ivdep')?.filter((argument) => typeof argument === 'string');
  const named = [...write.roots, ...read.roots].some(({ name }) => arrays?.includes(name));
  const promised = named || arrays?.length === 0;
  const least = pragmas && promised ? (numberAttribute(pragmas, 'ivdep') ?? Infinity) : 1;
  return Math.max(least, provenDistance(write, read, stride));
}

function provenDistance(write: Access, read: Access, stride: number): number {
  if (write.key !== read.key || Number.isNaN(stride)) return 1;
  if (stride === 0) return overlaps(write, read, 0) ? 1 : Infinity;
  // A stride that is known only at run time is taken to be a row, longer than the offsets within it.
  if (stride === Infinity) return Infinity;
  const iterations = (write.address.offset - read.address.offset) / stride;
  const candidates = [1, Math.floor(iterations), Math.ceil(iterations)];
  return candidates.find((distance) => distance >= 1 && overlaps(write, read, distance * stride)) ?? Infinity;
}
