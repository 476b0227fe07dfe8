import { ControlFlow, type Loop } from '../../ir/control-flow.js';
import type { ScalarBlock } from '../../lower/scalar-ir.js';

interface Reversed {
  block: ScalarBlock | undefined;
  successors: Reversed[];
}

/** Divergence analysis: where a bundle's lanes may be apart, given the branches on which they disagree. */
export class Divergence {
  /** Blocks that only some of a bundle's lanes may reach. */
  readonly partial = new Set<ScalarBlock>();
  /** Blocks that lanes may reach by different edges, so that their phis differ from lane to lane. */
  readonly joins = new Set<ScalarBlock>();
  /** Loops that lanes may leave in different iterations. */
  private readonly loops = new Set<Loop<ScalarBlock>>();
  private readonly branches = new Set<ScalarBlock>();
  private readonly reconvergence: Map<ScalarBlock, ScalarBlock | undefined>;

  constructor(private readonly flow: ControlFlow<ScalarBlock>) {
    this.reconvergence = postDominators(flow.order);
  }

  /** Returns whether anything changed. */
  addBranch(branch: ScalarBlock): boolean {
    if (this.branches.has(branch)) return false;
    this.branches.add(branch);
    const meeting = this.reconvergence.get(branch);
    const reached = new Set(branch.successors);
    for (const block of reached) {
      if (block === meeting) continue;
      this.partial.add(block);
      for (const successor of block.successors) reached.add(successor);
    }
    for (let loop = this.flow.loopOf(branch); loop; loop = loop.parent) {
      const { header, blocks } = loop;
      if (!meeting || !blocks.has(meeting) || (reached.has(header) && header !== meeting)) this.addLoop(loop);
    }
    for (const block of reached) if (this.canJoin(block, branch)) this.joins.add(block);
    return true;
  }

  splits(loop: Loop<ScalarBlock>): boolean {
    return this.loops.has(loop);
  }

  /** Whether the lanes at `use` may last have run `definition` in different iterations of a loop. */
  separates(definition: ScalarBlock, use: ScalarBlock): boolean {
    for (let loop = this.flow.loopOf(definition); loop && !loop.blocks.has(use); loop = loop.parent) {
      if (this.loops.has(loop)) return true;
    }
    return false;
  }

  private addLoop(loop: Loop<ScalarBlock>): void {
    this.loops.add(loop);
    for (const block of loop.blocks) {
      this.partial.add(block);
      for (const successor of block.successors) if (!loop.blocks.has(successor)) this.joins.add(successor);
    }
  }

  private canJoin(block: ScalarBlock, branch: ScalarBlock): boolean {
    // Lanes go round a loop in step, so a plain header gets them all from outside or all from the latch.
    const isHeader = this.flow.loopOf(block)?.header === block;
    if (block.predecessors.length <= (isHeader ? 2 : 1)) return false;
    const dominator = this.flow.immediateDominator(block) as ScalarBlock;
    return this.flow.dominates(dominator, branch) || this.separates(dominator, block);
  }
}

function postDominators(blocks: ScalarBlock[]): Map<ScalarBlock, ScalarBlock | undefined> {
  const mirrors = new Map(blocks.map((block): [ScalarBlock, Reversed] => [block, { block, successors: [] }]));
  const exit: Reversed = { block: undefined, successors: [] };
  for (const [block, mirror] of mirrors) {
    if (block.successors.length === 0) exit.successors.push(mirror);
    for (const successor of block.successors) mirrors.get(successor)?.successors.push(mirror);
  }
  const reversed = new ControlFlow(exit);
  // Lanes that enter an endless loop never reconverge.
  const allEnd = reversed.order.length > blocks.length;
  return new Map(
    [...mirrors].map(([block, mirror]) => [block, allEnd ? reversed.immediateDominator(mirror)?.block : undefined]),
  );
}
