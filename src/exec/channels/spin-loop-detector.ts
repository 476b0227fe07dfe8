import type { ScalarKernel } from '../../compiler/lower/scalar-ir.js';
import { HEADER } from '../../compiler/lower/workspace-layout.js';
import type { MemoryBlock } from '../memory/memory-block.js';
import type { End } from './fifo.js';

const FAILURES_BEFORE_FIRST_LOOK = 16;
const MAX_CALLS_A_TURN = 256;

interface Snapshot {
  site: number;
  cycle: number;
  state: Buffer;
  visibleWork: number;
}

/**
 * Recognises a loop of failing non-blocking calls that changes nothing: the same call is reached again with the same
 * variables, and nothing but private memory was touched. Whole turns of such a loop can be skipped exactly.
 */
export class SpinLoopDetector {
  /** The ends whose calls have failed since the last snapshot. */
  readonly polled = new Set<End>();
  failures = 0;
  private nextLook = FAILURES_BEFORE_FIRST_LOOK;
  private snapshot: Snapshot | undefined;
  /** The IR blocks that print, or touch memory which the frame does not hold. */
  private readonly visibleBlocks: number[];

  constructor(private readonly kernel: ScalarKernel) {
    const touching = kernel.accessSites.filter(({ space }) => space !== 'private' && space !== 'constant');
    this.visibleBlocks = kernel.source.blocks
      .filter(
        (block) =>
          block.instructions.some(({ op }) => op === 'printf') ||
          touching.some(({ instruction }) => instruction.block === block),
      )
      .map(({ index }) => index);
  }

  reset(): void {
    this.failures = 0;
    this.nextLook = FAILURES_BEFORE_FIRST_LOOK;
    this.snapshot = undefined;
  }

  noteFailure(end: End): void {
    this.failures++;
    if (!this.snapshot) return;
    this.polled.add(end);
    // The call of the snapshot may never come again.
    if (this.failures >= 2 * this.nextLook) this.giveUp();
  }

  /** The first cycle at which one of the loop's calls would go through. */
  firstChange(): number {
    let first = Infinity;
    for (const end of this.polled) first = Math.min(first, end.readyAt());
    return first;
  }

  /** Whether the kernel should pause at a failing call, so that its variables are in the frame. */
  wantsLook(site: number): boolean {
    return this.snapshot ? this.snapshot.site === site : this.failures >= this.nextLook;
  }

  /** Gives the cycles of one turn, once the loop is known to repeat. */
  look(site: number, cycle: number, workspace: MemoryBlock, state: Buffer): number | undefined {
    const { counters } = this.kernel.layout;
    const visibleWork = this.visibleBlocks.reduce(
      (sum, block) => sum + workspace.long(counters + block * 8),
      workspace.word(HEADER.item),
    );
    const earlier = this.snapshot;
    if (!earlier) {
      this.snapshot = { site, cycle, state, visibleWork };
      this.polled.clear();
    } else if (earlier.visibleWork !== visibleWork) this.giveUp();
    else if (earlier.state.equals(state)) return cycle - earlier.cycle;
    // A loop that polls several channels through one call comes round only after a few of them.
    else if (this.failures >= this.nextLook + MAX_CALLS_A_TURN) this.giveUp();
    return undefined;
  }

  /** Looks ever more rarely at a loop that keeps changing. */
  private giveUp(): void {
    this.snapshot = undefined;
    this.nextLook = this.failures * 2;
  }
}
