import type { Block, Instruction } from '../../../compiler/ir/types.js';
import { groupBy, maxOf } from '../../../support/collections.js';
import type { KernelContext } from '../context.js';
import { isOffChip } from '../memory/load-store-units.js';
import type { BuiltMemory } from '../memory/memories.js';
import type { BlockDesign, LoopDesign, OperationCounts } from '../types.js';
import type { Latencies } from './latencies.js';
import { linesOf } from './loop-limits.js';
import { type PortStall, paceOf } from './loops.js';
import { channelEndOf } from './nests.js';
import { latencyOf, type Schedule } from './schedule.js';

/** Finds the blocks that need one port several times for one entry: a memory's, or a channel's. */
export function findPortStalls(context: KernelContext, memories: BuiltMemory[]): Map<Block, PortStall> {
  const { graph } = context;
  const stalls = new Map<Block, PortStall>();
  const note = (users: Instruction[], cycles: number, description: string, advice: string): void => {
    const { block } = users[0];
    if (cycles <= (stalls.get(block)?.cycles ?? 1)) return;
    stalls.set(block, { cycles, limit: { kind: 'ports', description, locations: linesOf(users), advice } });
  };
  for (const { memory, stalls: waiting } of memories) {
    for (const users of groupBy(waiting.keys(), ({ block }) => block).values()) {
      const cycles = maxOf(users, (user) => waiting.get(user) ?? 1);
      const description = `the accesses to ${memory.name} need ${cycles} cycles to get through its ports`;
      note(
        users,
        cycles,
        description,
        'Make the accesses neighbours in memory, or split the array with numbanks and bankwidth.',
      );
    }
  }
  const calls = graph.instructions.filter((instruction) => instruction.op === 'channel');
  const endOf = (call: (typeof calls)[number]): string => `${call.block.index} ${channelEndOf(context, call)}`;
  for (const users of groupBy(calls, endOf).values()) {
    const description = `one channel is called ${users.length} times, and it moves one item a cycle`;
    note(users, users.length, description, 'Send a vector or a struct, or use an array of channels.');
  }
  return stalls;
}

/** With SIMD, whatever is the same in every lane is built once. */
export function isShared({ idDependences, simd }: KernelContext, instruction: Instruction): boolean {
  return simd > 1 && !idDependences.differsByLane(instruction);
}

/** A cycle that a `goto` enters at two points is no loop, and is not pipelined. The jump back pays for the whole turn. */
function irreducibleLoopCycles(
  { graph: { flow }, shape }: KernelContext,
  { starts, ends }: Schedule,
  block: Block,
): number {
  const target = block.successors.find(
    (next) => flow.position(next) <= flow.position(block) && !flow.dominates(next, block),
  );
  if (!target) return 0;
  const turn = Math.ceil((ends.get(block) ?? 0) - (starts.get(target) ?? 0));
  return shape.style === 'ndrange' ? 1 : Math.max(turn, 1);
}

export function buildBlocks(
  context: KernelContext,
  loops: LoopDesign[],
  stalls: Map<Block, PortStall>,
  schedule: Schedule,
  latencies: Latencies,
): BlockDesign[] {
  const { graph, operators, shape } = context;
  const byHeader = new Map<Block | undefined, LoopDesign>(loops.map((loop) => [loop.header, loop]));
  const offChip = new Set(context.accesses.filter(isOffChip).map(({ leader }) => leader));
  const isTimed = (one: Instruction): boolean => offChip.has(one) || one.op === 'channel' || one.op === 'barrier';
  return graph.kernel.blocks.map((block): BlockDesign => {
    const perLane: OperationCounts = {};
    const shared: OperationCounts = {};
    for (const instruction of block.instructions) {
      const { operationClass, operations } = operators.of(instruction);
      if (!operationClass || instruction.op === 'phi') continue;
      const counts = isShared(context, instruction) ? shared : perLane;
      counts[operationClass] = (counts[operationClass] ?? 0) + operations;
    }
    const loop = byHeader.get(graph.flow.loopOf(block)?.header);
    const issueCycles = stalls.get(block)?.cycles ?? 1;
    let paceCycles = 0;
    if (loop?.header === block) {
      paceCycles = paceOf(loop);
    } else if (block.index === 0 && (loops.length === 0 || shape.style === 'single-work-item')) {
      paceCycles = loops.length === 0 ? maxOf(stalls.values(), ({ cycles }) => cycles, 1) : issueCycles;
    }
    paceCycles = Math.max(paceCycles, irreducibleLoopCycles(context, schedule, block));
    const barriers = block.instructions.filter(({ op }) => op === 'barrier').length;
    const offsetCycles = Math.ceil(schedule.starts.get(block) ?? 0);
    const startOf = (one: Instruction): number =>
      graph.isRemainder(block) ? 0 : Math.floor(schedule.ready[one.index] - latencies.of(one)) - offsetCycles;
    return {
      block,
      loop,
      issueCycles,
      paceCycles,
      latencyCycles: latencyOf(schedule, block),
      offsetCycles,
      startCycles: new Map(block.instructions.filter(isTimed).map((one) => [one, startOf(one)])),
      barriers,
      perLane,
      shared,
    };
  });
}
