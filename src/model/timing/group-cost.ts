import { maxOf, sumOf } from '../../support/collections.js';
import type { BlockDesign, KernelDesign, LoopDesign } from '../design/types.js';
import type { GroupCost } from './addon.js';

/** What an average work-group costs a compute unit, in cycles. */
export class GroupCosts {
  private readonly ownBlocks = new Map<LoopDesign | undefined, BlockDesign[]>();

  constructor(
    private readonly kernel: KernelDesign,
    private readonly blockCounts: Float64Array,
    private readonly workItems: number,
    private readonly bundles: number,
    /** How many times more iterations of a loop the group's slowest work-item runs than its average one. */
    private readonly imbalanceOf: (loop: LoopDesign) => number,
  ) {
    for (const loop of [undefined, ...kernel.loops]) this.ownBlocks.set(loop, []);
    for (const block of kernel.blocks) this.ownBlocks.get(block.loop)?.push(block);
  }

  /** How often an average work-item enters a block. */
  visits({ block }: BlockDesign): number {
    return this.blockCounts[block.index] / this.workItems;
  }

  /** How long one bundle holds a block. */
  interval(block: BlockDesign): number {
    return Math.max(block.issueCycles, block.loop?.header === block.block ? block.loop.ii : 1);
  }

  blockCycles(block: BlockDesign): number {
    return this.bundles * this.visits(block) * this.interval(block);
  }

  /** All blocks work at once on different work-items, so the busiest one sets the pace. */
  issue(): GroupCost {
    const busiest = (inLoop: boolean): number =>
      maxOf(this.kernel.blocks, (block) => (Boolean(block.loop) === inLoop ? this.blockCycles(block) : 0));
    return { fixed: busiest(false), loops: busiest(true) };
  }

  itemLatency(): GroupCost {
    return { fixed: this.ownLatency(undefined), loops: sumOf(this.inner(undefined), (loop) => this.latency(loop)) };
  }

  residency(): GroupCost {
    const fixed = this.ownLatency(undefined) + this.barrierWaits(undefined) + this.bundles;
    const loops = this.inner(undefined);
    const inTurn = sumOf(loops, (loop) => this.loopResidency(loop));
    if (this.kernel.hasBarrier) return { fixed, loops: inTurn };
    return { fixed, loops: this.itemLatency().loops };
  }

  private inner(loop: LoopDesign | undefined): LoopDesign[] {
    return loop?.children ?? this.kernel.loops.filter((candidate) => !candidate.parent);
  }

  /** The slowest work-item's time in a loop's own blocks, or in those outside all loops. Both arms of a branch take as long. */
  private ownLatency(loop: LoopDesign | undefined): number {
    const once =
      (loop?.latencyCycles ?? this.kernel.depthCycles) - sumOf(this.inner(loop), (child) => child.latencyCycles);
    return Math.max(0, once) * (loop ? this.visits(this.kernel.blocks[loop.header.index]) * this.imbalanceOf(loop) : 1);
  }

  private latency(loop: LoopDesign): number {
    return this.ownLatency(loop) + sumOf(loop.children, (child) => this.latency(child));
  }

  /** At a barrier the first bundle waits until the last has come through the slowest block before it. */
  private barrierWaits(loop: LoopDesign | undefined): number {
    const blocks = this.ownBlocks.get(loop) ?? [];
    const barriers = sumOf(blocks, (block) => block.barriers * this.visits(block));
    return barriers * (this.bundles - 1) * maxOf(blocks, (block) => block.issueCycles);
  }

  private loopResidency(loop: LoopDesign): number {
    const blocks = loop.blocks.map((block) => this.kernel.blocks[block.index]);
    const issue = maxOf(blocks, (block) => this.blockCycles(block));
    if (blocks.every((block) => block.barriers === 0)) return Math.max(issue, this.latency(loop));
    const inner = sumOf(loop.children, (child) => this.loopResidency(child));
    return Math.max(issue, this.ownLatency(loop) + this.barrierWaits(loop) + inner);
  }
}
