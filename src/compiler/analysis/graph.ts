import { ControlFlow, type Loop } from '../ir/control-flow.js';
import type { Block, Instruction, Kernel, Value } from '../ir/types.js';
import { findRemainders } from './remainders.js';

export type BlockLoop = Loop<Block>;
export type Phi = Instruction & { op: 'phi' };

function terminatorOf(block: Block): Instruction {
  return block.instructions[block.instructions.length - 1];
}

/** The signed value of an integer constant, or of a vector whose elements all have it. */
export function constantOf(value: Value): number | undefined {
  if (value.kind === 'zero') return 0;
  if (value.kind === 'int' && value.type.kind === 'int') return Number(BigInt.asIntN(value.type.bits, value.value));
  if (value.kind !== 'aggregate') return undefined;
  const [first, ...rest] = value.elements.map(constantOf);
  return rest.every((element) => element === first) ? first : undefined;
}

/** A kernel's instructions in pipeline order, with their users and loops. */
export class KernelGraph {
  readonly flow: ControlFlow<Block>;
  /** Each block comes after those that feed it, and the blocks of a loop stay together. */
  readonly blocks: Block[];
  readonly instructions: Instruction[];
  /** By `Instruction.index`: the place in `instructions`. */
  readonly positions: number[] = [];
  /**
   * By `Instruction.index`. The compiler flattens forward branches, so everything between two loop boundaries or
   * barriers is one stretch of pipeline, a region.
   */
  readonly regions: number[] = [];
  private readonly remainders: Set<Block>;
  private readonly users: Instruction[][] = [];
  private readonly spans = new Map<BlockLoop, [number, number]>();
  private readonly guards = new Map<Block, Instruction[]>();
  private readonly controllers = new Map<Block, Instruction[]>();

  constructor(readonly kernel: Kernel) {
    this.flow = new ControlFlow(kernel.blocks[0]);
    this.remainders = findRemainders(kernel, this.flow);
    this.blocks = this.orderBlocks();
    this.instructions = this.blocks.flatMap((block) => block.instructions);
    let region = 0;
    for (const [position, instruction] of this.instructions.entries()) {
      const previous = this.instructions[position - 1];
      const loop = this.loopOf(instruction);
      if (previous && (previous.op === 'barrier' || this.loopOf(previous) !== loop)) region++;
      this.positions[instruction.index] = position;
      this.regions[instruction.index] = region;
      this.users[instruction.index] = [];
      for (let outer = loop; outer; outer = outer.parent) {
        this.spans.set(outer, [this.spans.get(outer)?.[0] ?? position, position + 1]);
      }
    }
    for (const instruction of this.instructions) {
      for (const operand of instruction.operands) {
        if (operand.kind === 'instruction') this.users[operand.index]?.push(instruction);
      }
    }
  }

  usersOf(instruction: Instruction): Instruction[] {
    return this.users[instruction.index];
  }

  loopOf(instruction: Instruction): BlockLoop | undefined {
    return this.flow.loopOf(instruction.block);
  }

  /**
   * Whether the block is in the code that LLVM leaves beside an unrolled loop, for the last few iterations. Hardware
   * switches off copies of the body instead, so these blocks take no room.
   */
  isRemainder(block: Block): boolean {
    return this.remainders.has(block);
  }

  /** The loop's first position and the one after its last. */
  spanOf(loop: BlockLoop): [number, number] {
    return this.spans.get(loop) ?? [0, 0];
  }

  precedes(first: Instruction, second: Instruction): boolean {
    return this.positions[first.index] < this.positions[second.index];
  }

  /** The loop whose iterations hand this value on, if it is a phi in a header. */
  carryingLoop(instruction: Instruction): BlockLoop | undefined {
    const loop = this.loopOf(instruction);
    return instruction.op === 'phi' && loop?.header === instruction.block ? loop : undefined;
  }

  /** A header phi's operands: those that come from before the loop, and those from the last iteration. */
  splitPhi(phi: Phi, loop: BlockLoop): { initial: Value[]; next: Value[] } {
    const fromInside = (_: Value, at: number): boolean => loop.blocks.has(phi.incoming[at]);
    return {
      initial: phi.operands.filter((operand, at) => !fromInside(operand, at)),
      next: phi.operands.filter(fromInside),
    };
  }

  /** The branches that decide whether the loop goes on. */
  exitsOf(loop: BlockLoop): Instruction[] {
    const leaves = (block: Block): boolean => block.successors.some((successor) => !loop.blocks.has(successor));
    return [...loop.blocks].filter(leaves).map(terminatorOf);
  }

  /** The branches that choose among a block's predecessors, and so among the operands of its phis. */
  controllersOf(block: Block): Instruction[] {
    let branches = this.controllers.get(block);
    if (!branches) {
      const top = this.flow.immediateDominator(block);
      const between = new Set(this.flow.predecessors(block));
      for (const source of between) {
        const above = source === top ? undefined : this.flow.immediateDominator(source);
        if (above) between.add(above);
      }
      branches = [...between].map(terminatorOf).filter((branch) => branch.operands.length > 0);
      this.controllers.set(block, branches);
    }
    return branches;
  }

  /** The forward branches on which it depends whether a block runs: its control dependences, followed to the entry. */
  guardsOf(block: Block): Instruction[] {
    let guards = this.guards.get(block);
    if (!guards) {
      const above = this.flow.immediateDominator(block);
      const own = above && this.canBypass(above, block) ? this.controllersOf(block) : [];
      guards = [...(above ? this.guardsOf(above) : []), ...own];
      this.guards.set(block, guards);
    }
    return guards;
  }

  /** Whether some path from `top` reaches the kernel's end, or the next iteration of its loop, without `block`. */
  private canBypass(top: Block, block: Block): boolean {
    const loop = this.flow.loopOf(block);
    const reached = new Set([top]);
    for (const { successors } of reached) {
      if (successors.length === 0) return true;
      for (const next of successors.filter((successor) => successor !== block)) {
        if (next === loop?.header) return true;
        reached.add(next);
      }
    }
    return false;
  }

  private orderBlocks(): Block[] {
    const members = new Map<BlockLoop | undefined, (Block | BlockLoop)[]>([[undefined, []]]);
    for (const block of this.flow.order) {
      const loop = this.flow.loopOf(block);
      if (loop?.header === block) {
        members.get(loop.parent)?.push(loop);
        members.set(loop, []);
      }
      members.get(loop)?.push(block);
    }
    const flatten = (loop: BlockLoop | undefined): Block[] =>
      (members.get(loop) ?? []).flatMap((member) => ('header' in member ? flatten(member) : member));
    return flatten(undefined);
  }
}
