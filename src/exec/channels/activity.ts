import type { Kernel, SourceLocation } from '../../compiler/ir/types.js';
import type { KernelFault } from '../errors.js';
import type { LaunchResult } from '../launch.js';

/** How fast a kernel's hardware goes when no channel holds it up. */
export interface KernelPace {
  /** The issue cycles that a work-item spends on each entry to a block, by `Block.index`. */
  blockCycles: Float64Array;
  /** From the last issue until the pipeline is empty. */
  latencyCycles: number;
}

export interface NetworkTiming {
  clockMhz: number;
  /** When the image was loaded, which is when its autorun kernels start. */
  loadedAtNs: number;
  paceOf(kernel: Kernel): KernelPace;
}

/** One channel over the time of one launch. */
export interface ChannelActivity {
  /** With its indices, such as `rows[2][0]`. */
  channel: string;
  depth: number;
  items: number;
  peakFill: number;
  writer: string | undefined;
  reader: string | undefined;
  writerStallNs: number;
  readerStallNs: number;
}

/** One kernel, or one copy of an autorun kernel, over the time of one launch. */
export interface StageActivity {
  kernel: string;
  autorun: boolean;
  busyNs: number;
  stalledNs: number;
}

export interface ChannelOutcome {
  /** When the pipeline was empty, or the fault happened. Not rounded. */
  endNs: number;
  result: LaunchResult | KernelFault;
  /** This launch's own issue time, its waits on channels, and its drain. They sum to its time in the network. */
  busyNs: number;
  stalledNs: number;
  drainNs: number;
  /** Everything that channels join to this kernel, directly or through others. */
  channels: ChannelActivity[];
  stages: StageActivity[];
  /** The stage that was busy for longest. */
  paceSetter: string;
}

/** One launch of a kernel that uses channels. */
export interface ChannelRun {
  readonly kernel: Kernel;
  readonly outcome: ChannelOutcome | undefined;
}

/** A kernel that polls several channels has one of these for each. */
export interface BlockedKernel {
  kernel: string;
  /** Undefined for an autorun kernel. */
  run: ChannelRun | undefined;
  location: SourceLocation | undefined;
  /** `poll` is a loop of non-blocking calls that keep failing. */
  action: 'read' | 'write' | 'poll';
  direction: 'read' | 'write';
  channel: string;
  fill: number;
  depth: number;
  /** The kernel at the channel's other end, if the program has one. */
  peer: string | undefined;
  /** What `printf` has written so far. */
  output: string;
}
