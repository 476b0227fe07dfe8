import type { BlockLoop, KernelGraph } from '../../../compiler/analysis/graph.js';
import type { UnderlyingObject } from '../../../compiler/analysis/pointers.js';
import type { Block, Instruction, Value } from '../../../compiler/ir/types.js';
import { groupBy, maxOf } from '../../../support/collections.js';
import type { KernelContext } from '../context.js';
import { findStoreOrder } from '../memory/store-order.js';
import { isMultiplyAdd } from '../operators.js';
import type { Latencies } from './latencies.js';

/** When each result is ready if every operation starts as early as it can, in cycles from the kernel's entry. */
export interface Schedule {
  /** By `Instruction.index`. */
  ready: number[];
  starts: Map<Block, number>;
  ends: Map<Block, number>;
  depth: number;
}

/** The registers that merge a region's inputs and steer its outputs. An empty block has these in the vendor's reports. */
const REGION_CYCLES = 2;
/** A region with less work than this gets no queue at its end. */
const MIN_CLUSTER_CYCLES = 2;

export function schedulePipeline(context: KernelContext, latencies: Latencies): Schedule {
  const { graph, accesses, forms, rules } = context;
  const schedule: Schedule = { ready: [], starts: new Map(), ends: new Map(), depth: 0 };
  const accessesOf = groupBy(accesses, ({ leader }) => leader);
  const storeOrder = findStoreOrder(context);
  const trees = new Trees(graph, latencies);
  const written = new Map<UnderlyingObject, { time: number; key: string; offset: number }>();
  let region = -1;
  let regionStart = 0;
  for (const block of graph.blocks) {
    schedule.starts.set(block, schedule.depth);
    for (const instruction of graph.isRemainder(block) ? [] : block.instructions) {
      if (graph.regions[instruction.index] !== region) regionStart = Math.ceil(schedule.depth) + REGION_CYCLES;
      region = graph.regions[instruction.index];
      const own = latencies.of(instruction);
      const readyOf = (input: Value): number =>
        Math.max(
          regionStart,
          input.kind === 'instruction' && !forms.isMovedUp(input) ? (schedule.ready[input.index] ?? 0) : 0,
        );
      const choosers = instruction.op === 'phi' && !graph.carryingLoop(instruction) ? graph.controllersOf(block) : [];
      let time =
        trees.readyOf(instruction, readyOf) ??
        maxOf(
          [...instruction.operands, ...choosers],
          (input) => readyOf(input) + latencies.from(input, instruction),
          regionStart + own,
        );
      const earlierStore = storeOrder.get(instruction);
      if (earlierStore) time = Math.max(time, readyOf(earlierStore) + own);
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
      const next = graph.instructions[graph.positions[instruction.index] + 1];
      const endsCluster = graph.regions[next?.index] !== region && schedule.depth >= regionStart + MIN_CLUSTER_CYCLES;
      if (endsCluster) schedule.depth += rules.clusterExitCycles;
    }
    schedule.ends.set(block, schedule.depth);
  }
  return schedule;
}

/** Times the chains that are built as trees. */
class Trees {
  /** For the last link of each chain so far: when each of the chain's terms is ready. */
  private readonly terms = new Map<Value, number[]>();

  constructor(
    private readonly graph: KernelGraph,
    private readonly latencies: Latencies,
  ) {}

  /** Undefined for an instruction that is no link of such a chain. */
  readyOf(instruction: Instruction, readyOf: (input: Value) => number): number | undefined {
    const { latencies } = this;
    const [user] = this.graph.usersOf(instruction);
    const goesOn = user !== undefined && latencies.joinsTree(instruction, user) && user.block === instruction.block;
    if (!goesOn && !instruction.operands.some((operand) => this.terms.has(operand))) return undefined;
    const step = latencies.treeStepOf(instruction);
    const [factors, addends] = isMultiplyAdd(instruction)
      ? [instruction.operands.slice(0, 2), instruction.operands.slice(2)]
      : [[], instruction.operands];
    const [terms, ...others] = addends
      .map((addend) => this.terms.get(addend) ?? [readyOf(addend)])
      .sort((a, b) => b.length - a.length);
    terms.push(...others.flat());
    if (factors.length > 0) terms.push(maxOf(factors, readyOf) + latencies.of(instruction) - step);
    if (goesOn) {
      this.terms.set(instruction, terms);
      return maxOf(instruction.operands, readyOf);
    }
    // Huffman's order, which ends soonest: always join the two terms that are ready first.
    terms.sort((a, b) => b - a);
    const sums: number[] = [];
    const takeFirst = (): number =>
      ((terms.at(-1) ?? Infinity) <= (sums[0] ?? Infinity) ? terms.pop() : sums.shift()) ?? 0;
    while (terms.length + sums.length > 1) sums.push(Math.max(takeFirst(), takeFirst()) + step);
    return takeFirst();
  }
}

/** The cycles that the blocks add to the pipeline's depth. */
export function latencyOf({ starts, ends }: Schedule, part: Block | BlockLoop): number {
  const [first, blocks] = 'header' in part ? [part.header, part.blocks] : [part, [part]];
  return Math.ceil(maxOf(blocks, (block) => ends.get(block) ?? 0)) - Math.ceil(starts.get(first) ?? 0);
}
