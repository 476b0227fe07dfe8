import type { BlockLoop } from '../../../compiler/analysis/graph.js';
import type { UnderlyingObject } from '../../../compiler/analysis/pointers.js';
import type { Block } from '../../../compiler/ir/types.js';
import { groupBy, maxOf } from '../../../support/collections.js';
import type { KernelContext } from '../context.js';
import type { Latencies } from './latencies.js';

/** When each result is ready if every operation starts as early as it can, in cycles from the kernel's entry. */
export interface Schedule {
  /** By `Instruction.index`. */
  ready: number[];
  starts: Map<Block, number>;
  ends: Map<Block, number>;
  depth: number;
}

/** Assumed: the registers that merge a region's inputs and steer its outputs. */
const REGION_CYCLES = 2;

export function schedulePipeline({ graph, accesses }: KernelContext, latencies: Latencies): Schedule {
  const schedule: Schedule = { ready: [], starts: new Map(), ends: new Map(), depth: 0 };
  const accessesOf = groupBy(accesses, ({ leader }) => leader);
  const written = new Map<UnderlyingObject, { time: number; key: string; offset: number }>();
  let region = -1;
  let regionStart = 0;
  for (const block of graph.blocks) {
    schedule.starts.set(block, schedule.depth);
    for (const instruction of graph.isRemainder(block) ? [] : block.instructions) {
      if (graph.regions[instruction.index] !== region) regionStart = Math.ceil(schedule.depth) + REGION_CYCLES;
      region = graph.regions[instruction.index];
      const own = latencies.of(instruction);
      const choosers = instruction.op === 'phi' && !graph.carryingLoop(instruction) ? graph.controllersOf(block) : [];
      let time = regionStart + own;
      for (const input of [...instruction.operands, ...choosers]) {
        const ready = input.kind === 'instruction' ? schedule.ready[input.index] : undefined;
        if (ready !== undefined) time = Math.max(time, ready + latencies.from(input, instruction));
      }
      for (const { roots, direction, key, address } of accessesOf.get(instruction) ?? []) {
        for (const root of roots) {
          const last = written.get(root);
          const mayOverlap = last && (last.key !== key || last.offset === address.offset);
          if (direction === 'write') written.set(root, { time, key, offset: address.offset });
          else if (mayOverlap) time = Math.max(time, last.time + own);
        }
      }
      schedule.ready[instruction.index] = time;
      schedule.depth = Math.max(schedule.depth, time);
    }
    schedule.ends.set(block, schedule.depth);
  }
  return schedule;
}

/** The cycles that the blocks add to the pipeline's depth. */
export function latencyOf({ starts, ends }: Schedule, part: Block | BlockLoop): number {
  const [first, blocks] = 'header' in part ? [part.header, part.blocks] : [part, [part]];
  return Math.ceil(maxOf(blocks, (block) => ends.get(block) ?? 0)) - Math.ceil(starts.get(first) ?? 0);
}
