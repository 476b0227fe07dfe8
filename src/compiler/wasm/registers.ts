import type { ControlFlow } from '../ir/control-flow.js';
import { alignUp } from '../ir/layout.js';
import { type Node, phiInputs, type ScalarBlock, type ScalarKernel } from '../lower/scalar-ir.js';
import type { Code, ValueType } from './code.js';
import { liveRanges } from './live-ranges.js';
import type { ProgramPoint } from './structure.js';

const SIZES: Record<ValueType, number> = { i32: 4, f32: 4, i64: 8, f64: 8, v128: 16 };

export interface Representation {
  /** The locals that hold a node's value. */
  typesOf(node: Node): ValueType[];
  /** The nodes whose locals are read when a block uses a node. */
  readThrough(node: Node, block: ScalarBlock): Node[];
  /** What a block's outgoing edges read besides the inputs of phis. */
  readOnLeaving?(block: ScalarBlock): Node[];
}

/** Gives nodes their WebAssembly locals, and saves the live ones in the frame while a work-item waits. */
export class Registers {
  /** The most bytes that any resume point saves. */
  savedBytes = 0;
  private readonly assigned = new Map<Node, number[]>();
  private readonly spare = new Map<ValueType, number[]>();
  /** By node, the nodes whose last use it is. Reusing their locals keeps long kernels quick to compile. */
  private readonly dying = new Map<Node, Node[]>();
  /** The blocks, other than its own, that use each node. */
  private readonly distantUses = new Map<Node, Set<ScalarBlock>>();
  private readonly liveAt = new Map<ScalarBlock, Node[]>();

  constructor(
    private readonly code: Code,
    private readonly kernel: ScalarKernel,
    private readonly representation: Representation,
  ) {
    const lastUsers = new Map<Node, Node | undefined>();
    for (const block of kernel.blocks) {
      for (const node of block.nodes) {
        lastUsers.set(node, node);
        for (const arg of node.args) this.noteUse(arg, block, node, lastUsers);
      }
      const leaving = [...leavingValues(block), ...(representation.readOnLeaving?.(block) ?? [])];
      for (const value of leaving) this.noteUse(value, block, undefined, lastUsers);
    }
    for (const [node, user] of lastUsers) {
      if (user && node.op !== 'phi' && !this.distantUses.has(node)) append(this.dying, user, node);
    }
    for (const block of kernel.resumeBlocks) this.liveAt.set(block, [...block.phis]);
    if (kernel.resumeBlocks.length > 1) this.findLiveValues();
  }

  /**
   * Lets values that outlive their block share locals, by linear scan. The engine copies the state of every local at
   * every branch, so without this its time grows with the square of an unrolled conditional's length.
   */
  shareLocals(places: readonly ProgramPoint[], flow: ControlFlow<ScalarBlock>): void {
    const shortLived = new Set([...this.dying.values()].flat());
    const nodes = this.kernel.blocks
      .flatMap(({ phis, nodes }) => [...phis, ...nodes])
      .filter((node) => !shortLived.has(node));
    const uses = new Map(nodes.map((node) => [node, this.distantUses.get(node) ?? []]));
    const free = new Map<ValueType, number[]>();
    const ending = new Map<number, Node[]>();
    let reached = 0;
    for (const { node, start, end } of liveRanges(uses, places, flow)) {
      for (; reached < start; reached++) for (const ended of ending.get(reached) ?? []) this.giveBack(ended, free);
      this.assigned.set(
        node,
        this.representation.typesOf(node).map((type) => free.get(type)?.pop() ?? this.code.local(type)),
      );
      append(ending, end, node);
    }
  }

  of(node: Node): number[] {
    let locals = this.assigned.get(node);
    if (!locals) {
      const isShortLived = node.op !== 'phi' && !this.distantUses.has(node);
      locals = this.representation
        .typesOf(node)
        .map((type) => (isShortLived ? this.spare.get(type)?.pop() : undefined) ?? this.code.local(type));
      this.assigned.set(node, locals);
    }
    return locals;
  }

  /** Call once a node's code is written. */
  release(user: Node): void {
    for (const node of this.dying.get(user) ?? []) this.giveBack(node, this.spare);
  }

  save(block: ScalarBlock, frame: number, start: number): void {
    this.forEachSaved(block, (local, type, offset) =>
      this.code
        .get(frame)
        .get(local)
        .access(`${type}.store`, start + offset),
    );
  }

  restore(block: ScalarBlock, frame: number, start: number): void {
    this.forEachSaved(block, (local, type, offset) =>
      this.code
        .get(frame)
        .access(`${type}.load`, start + offset)
        .set(local),
    );
  }

  private giveBack(node: Node, pool: Map<ValueType, number[]>): void {
    const types = this.representation.typesOf(node);
    for (const [part, local] of (this.assigned.get(node) ?? []).entries()) append(pool, types[part], local);
  }

  private forEachSaved(block: ScalarBlock, visit: (local: number, type: ValueType, offset: number) => void): void {
    let end = 0;
    for (const node of this.liveAt.get(block) ?? []) {
      for (const [part, type] of this.representation.typesOf(node).entries()) {
        const offset = alignUp(end, SIZES[type]);
        visit(this.of(node)[part], type, offset);
        end = offset + SIZES[type];
      }
    }
    this.savedBytes = Math.max(this.savedBytes, end);
  }

  private noteUse(
    used: Node,
    block: ScalarBlock,
    user: Node | undefined,
    lastUsers: Map<Node, Node | undefined>,
  ): void {
    for (const node of this.representation.readThrough(used, block)) {
      if (node.block === block) lastUsers.set(node, user);
      else if (node.block) this.distantUses.set(node, (this.distantUses.get(node) ?? new Set()).add(block));
    }
  }

  /** A node is live on entry to every block between its own and a use. */
  private findLiveValues(): void {
    for (const [node, uses] of this.distantUses) {
      const live = new Set(uses);
      for (const block of live) {
        this.liveAt.get(block)?.push(node);
        for (const source of block.predecessors) if (source !== node.block) live.add(source);
      }
    }
  }
}

/** The values that a block's terminator and outgoing edges read. */
export function leavingValues(block: ScalarBlock): Node[] {
  const inputs = block.successors.flatMap((successor) => phiInputs(block, successor));
  return block.terminator.kind === 'branch' ? [block.terminator.condition, ...inputs] : inputs;
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
