import type { Kernel, SourceLocation } from '../../compiler/ir/types.js';
import type { KernelFault } from '../errors.js';
import type { LaunchResult } from '../launch.js';
import type { Trace, WorkProfile } from '../trace/trace.js';

/** How fast a kernel's hardware goes when no channel holds it up. */
export interface KernelPace {
  /** The issue cycles that a work-item spends on each entry to a block, by `Block.index`. */
  blockCycles: Float64Array;
  /** From the last issue until the pipeline is empty. */
  latencyCycles: number;
  /** It has no global memory and no loops that could overlap, so a simulation would find nothing new. */
  isExact: boolean;
}

/** What a simulation of a kernel's run has found. `Load` is what it takes of memory, which only the model looks into. */
export interface Measurement<Load = unknown> {
  blockCycles: Float64Array;
  load: Load;
}

/** Simulates a launch from its trace. Before it is over, the profile is that of the whole range if it went on alike. */
export interface Simulator<Load = unknown> {
  measure(profile: WorkProfile, trace: Trace, isOver: boolean): Measurement<Load>;
}

/** A kernel's load, and the share of its full speed at which it would go if memory were its own. */
export interface OfferedLoad<Load = unknown> {
  load: Load;
  share: number;
}

export interface NetworkTiming {
  clockMhz: number;
  /** When the image was loaded, which is when its autorun kernels start. */
  loadedAtNs: number;
  paceOf(kernel: Kernel): KernelPace;
  /** How much of what each kernel wants it gets, beside the others and the device's other commands. */
  rates(offered: OfferedLoad[]): number[];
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

export interface ChannelOutcome extends ChannelTimes {
  result: LaunchResult | KernelFault;
}

export interface ChannelTimes {
  /** When the pipeline was empty, or the fault happened. Not rounded. */
  endNs: number;
  /** This launch's own issue time, its waits on channels, and its drain. They sum to its time in the network. */
  busyNs: number;
  stalledNs: number;
  drainNs: number;
  /** The part of `busyNs` that it lost to other users of memory. */
  contentionNs: number;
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
  /** Why the file or host at the other end does not go on. Undefined for a channel between kernels. */
  outsideCause: string | undefined;
  /** What `printf` has written so far. */
  output: string;
}
