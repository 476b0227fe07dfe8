import { TRIPS, type WorkspaceLayout } from '../../compiler/lower/workspace-layout.js';
import type { MemoryBlock } from '../memory/memory-block.js';

/** Compares the iterations that work-items ran with those they would have run had each kept up with the slowest. */
export class TripCountProfiler {
  private readonly ran: Float64Array;
  private readonly inStep: Float64Array;

  constructor(private readonly layout: WorkspaceLayout) {
    this.ran = new Float64Array(layout.loops.length);
    this.inStep = new Float64Array(layout.loops.length);
  }

  reset(workspace: MemoryBlock): void {
    const { loops } = this.layout;
    for (let loop = 0; loop < loops.length; loop++) {
      workspace.setLong(loops[loop].trips + TRIPS.seen, 0);
      workspace.setLong(loops[loop].trips + TRIPS.most, 0);
      this.inStep[loop] = 0;
    }
  }

  /** Scalar code has taken these work-items of one group to a barrier, or to their end. */
  endPhase(workspace: MemoryBlock, workItems: number): void {
    const { loops } = this.layout;
    for (let loop = 0; loop < loops.length; loop++) {
      const { counter, trips } = loops[loop];
      this.ran[loop] = workspace.long(counter);
      this.inStep[loop] += workspace.long(trips + TRIPS.most) * workItems;
      workspace.setLong(trips + TRIPS.most, 0);
    }
  }

  /** By the loop's position in the layout. */
  imbalanceOf(loop: number): number {
    return this.inStep[loop] > 0 ? this.inStep[loop] / this.ran[loop] : 1;
  }
}
