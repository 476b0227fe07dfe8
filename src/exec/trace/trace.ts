import type { Instruction } from '../../compiler/ir/types.js';
import type { TraceLayout } from '../../compiler/lower/trace-layout.js';
import type { Chunking } from './windows.js';

/** The records of a run of work-items, which are numbered in issue order: group after group, and x fastest in each. */
export interface TracedItems {
  firstItem: number;
  items: number;
  words: Uint32Array;
}

/** What work-items did, in order: all of a short launch, or windows spread over a long one. It can take megabytes. */
export interface Trace extends Chunking {
  layout: TraceLayout;
  /** The first is at the start of the range. */
  windows: TracedItems[];
}

/** Some of the addresses at which one instruction touched global or constant memory, in the order it did so. */
export interface AccessSample {
  instruction: Instruction;
  /** A `copy` between two buffers has a sample for each direction. */
  direction: 'read' | 'write';
  /** The size of one access; for copies and fills, of the first one. */
  bytes: number;
  /** The kernel argument that each access went through, or -1 for a program-scope table. */
  arguments: Int32Array;
  /** Each access's byte offset within that argument. */
  offsets: Uint32Array;
  items: Float64Array;
}

/**
 * The exact counts of a launch, and a small sample of its addresses. It is the same whichever code path and however
 * many threads ran the launch.
 *
 * When a launch does exactly what a recent launch of its kernel did, the same object comes back, so whatever is worked
 * out from a profile or its trace can be kept by identity.
 */
export interface WorkProfile {
  /** How often work-items entered each block, by `Block.index`. */
  blockCounts: Float64Array;
  /** The steps taken in loops, in each of at most 1,024 buckets: runs of `bucketItems` work-items in issue order. */
  loopWork: Float64Array;
  /** For each bucket, the steps on its longest path: those of a group's longest work-item from barrier to barrier. */
  loopSpan: Float64Array;
  bucketItems: number;
  accesses: AccessSample[];
}
