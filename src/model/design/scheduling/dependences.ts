import { type BlockLoop, constantOf, type Phi } from '../../../compiler/analysis/graph.js';
import { elementType } from '../../../compiler/ir/layout.js';
import type { Instruction } from '../../../compiler/ir/types.js';
import type { KernelContext } from '../context.js';
import { isMultiplyAdd, SELECT_LATENCY } from '../operators.js';
import type { Latencies } from './latencies.js';
import type { MemoryOrder } from './memory-order.js';
import type { Edge } from './recurrence.js';

export interface Dependence extends Edge<Instruction> {
  /** Present when it goes through memory. */
  memory?: MemoryOrder;
}

/** What must wait for what, within an iteration of the loop and from one iteration to later ones. */
export function findDependences(
  context: KernelContext,
  latencies: Latencies,
  loop: BlockLoop,
  orders: MemoryOrder[],
): Dependence[] {
  const { graph, rules } = context;
  const edges = orders.map((memory): Dependence => {
    const { from, to, distance } = memory;
    return { from: from.leader, to: to.leader, latency: latencies.after(from, to), distance, memory };
  });
  for (const to of graph.instructions.slice(...graph.spanOf(loop))) {
    const carrier = graph.carryingLoop(to);
    if (carrier === loop && to.op === 'phi' && isHardAccumulator(context, latencies, to, loop)) continue;
    const guarded = !carrier && (to.op === 'phi' || to.op === 'store') && to.block !== loop.header;
    const isFloatFeedback = carrier === loop && elementType(to.type).kind === 'float';
    for (const from of [...to.operands, ...(guarded ? choosersOf(context, to) : [])]) {
      if (from.kind !== 'instruction' || !loop.blocks.has(from.block)) continue;
      if (carrier !== loop && !graph.precedes(from, to)) continue;
      const latency = isFloatFeedback && from.op !== 'phi' ? rules.floatFeedbackCycles : latencies.from(from, to);
      edges.push({ from, to, latency, distance: carrier === loop ? 1 : 0 });
    }
  }
  return inPipelineOrder(context, edges);
}

/** The next iteration cannot start before this one has decided that there is one, but for `speculated` of them. */
export function withExits(
  context: KernelContext,
  loop: BlockLoop,
  edges: Dependence[],
  speculated: number,
): Dependence[] {
  const phis = loop.header.instructions.filter(({ op }) => op === 'phi');
  const exits = context.graph
    .exitsOf(loop)
    .flatMap((from) => phis.map((to) => ({ from, to, latency: SELECT_LATENCY, distance: 1 + speculated })));
  return inPipelineOrder(context, [...edges, ...exits]);
}

function inPipelineOrder({ graph }: KernelContext, edges: Dependence[]): Dependence[] {
  return edges.sort((a, b) => graph.positions[a.to.index] - graph.positions[b.to.index]);
}

/** The only exit of an inner loop is always taken in the end, so it chooses nothing that comes after that loop. */
function choosersOf({ graph }: KernelContext, { block }: Instruction): Instruction[] {
  return graph.controllersOf(block).filter((branch) => {
    const loop = graph.loopOf(branch);
    return !loop || loop.blocks.has(block) || graph.exitsOf(loop).length > 1;
  });
}

/** A hard floating-point block adds into its own register, or subtracts from it, if the sum starts at 0 and takes every value. */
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
    const subtracts = user?.op === 'fsub' && user.operands[0] === sum;
    const adds = subtracts || user?.op === 'fadd' || (user && isMultiplyAdd(user) && user.operands[2] === sum);
    if (!adds || others.length > 0 || (sum !== phi && latencies.from(sum, user) > 0)) return false;
    sum = user;
  }
  return true;
}
