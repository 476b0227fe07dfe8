import type { Instruction, Triple } from '../compiler/ir/types.js';
import type { Storage } from './memory/storage.js';

export type Argument =
  /** A buffer or sub-buffer. A NULL buffer has no storage and size 0. */
  | { kind: 'buffer'; storage: Storage | undefined; offset: number; size: number }
  | { kind: 'local'; size: number }
  | { kind: 'value'; bytes: Uint8Array };

/** Unused dimensions have size 1 and offset 0. Each global size is a multiple of the local size. */
export interface Range {
  dimensions: number;
  global: Triple;
  local: Triple;
  offset: Triple;
}

export interface Launch {
  range: Range;
  arguments: Argument[];
}

export interface ExecutionSettings {
  /** The most steps (instructions in loops) that one work-group, or 256 work-items of a very large one, may take. */
  budget: number;
  /** The most threads to use, the caller's included. */
  threads: number;
  /** Runs work-items one at a time, for comparing the two code paths. */
  scalarOnly?: boolean;
}

export const DEFAULT_BUDGET = 2 ** 35;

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
  /** Each access's work-item, numbered in issue order: group after group, and x fastest inside a group. */
  items: Float64Array;
}

/**
 * What a launch did. It is the same whichever code path and however many threads ran the launch.
 *
 * Addresses are sampled in two windows, at the start and in the middle of the range, each of whole groups that cover
 * 256 work-items. An instruction gives at most 2,048 accesses a window, and at most 32 in a row from one work-item
 * unless the launch has fewer than 64 work-items.
 *
 * When a kernel's launch does exactly what one of its recent launches did, the same object comes back, so whatever is
 * worked out from a profile can be kept by identity.
 */
export interface WorkProfile {
  /** How often work-items entered each block, by `Block.index`. */
  blockCounts: Float64Array;
  /** The steps taken in loops, over at most 1,024 equal runs of consecutive work-items in issue order. */
  loopWork: Float64Array;
  /**
   * By the `Block.index` of each loop's header: how many times more iterations the slowest work-item of a group ran than
   * the average one, from barrier to barrier. It is measured in the first window, and is 1 for a kernel with channels.
   */
  loopImbalance: Map<number, number>;
  accesses: AccessSample[];
}

export interface LaunchResult {
  profile: WorkProfile;
  /** What `printf` wrote. */
  output: string;
}
