import { alignUp } from '../ir/layout.js';
import type { Block } from '../ir/types.js';

/**
 * Byte offsets in the workspace: the block of memory through which one thread and one kernel's code talk. Fields are
 * 32-bit integers unless marked.
 */
export const HEADER = {
  /** f64: the steps left before the code stops to ask for more. */
  fuel: 0,
  /** The local id of the next work-item to run, or of the one that paused or faulted: x, y, z. */
  localId: 8,
  /** That work-item's number, and the number at which to stop. */
  item: 20,
  end: 24,
  /** The resume point from which work-items start in this call. */
  phase: 28,
  /** Where this call's earlier work-items stopped, or `STATUS.none`. */
  reached: 32,
  /** The address of that work-item's private memory and saved values. */
  frame: 36,
  faultSite: 40,
  faultSlot: 44,
  /** f64 */
  faultOffset: 48,
  /** f64 */
  faultBytes: 56,
  sampleCursor: 64,
  sampleRunLimit: 68,
  /** The index plus 1 of the kernel in its program. */
  kernel: 72,
  /** The total size of the `__local` arguments. */
  localArgumentBytes: 76,
  /** 64-bit integers from here on, in triples after the first. */
  work_dim: 80,
  /** The global id of the group's first work-item. */
  global_id: 88,
  group_id: 112,
  global_size: 136,
  local_size: 160,
  num_groups: 184,
  global_offset: 208,
  compute_id: 232,
  /** f64s, for a kernel with channels: its clock, the cycle past which it makes no call, and its totals. */
  cycle: 256,
  horizon: 264,
  stallCycles: 272,
  transfers: 280,
  /** The call that could not go through, plus 1, and its channel's index in the array. */
  channelSite: 288,
  channelIndex: 292,
  /** The address of a blocked call's item, and 1 once the kernel at the other end has made that call for it. */
  channelItem: 296,
  isServed: 300,
} as const;
const HEADER_BYTES = 304;

/** What a work-group function returns. A positive number is the resume point at which it stopped. */
export const STATUS = { done: 0, outOfBounds: -1, unreachable: -2, diverged: -3, noSuchChannel: -4, none: -5 } as const;

/** A slot describes one allocation: 32-bit base, size and anchor. */
export const SLOT = { base: 0, size: 4, anchor: 8, bytes: 16 } as const;
/** What a slot's base is counted from. */
export const ANCHOR = { heap: 0, workspace: 1, frame: 2 } as const;
/** A pointer's value is its slot shifted this far, plus a signed byte offset. */
export const SLOT_SHIFT = 40n;

/** An access site's sampling state: 32-bit fields. */
export const SAMPLER = { room: 0, lastItem: 4, run: 8, size: 12 } as const;
/** One sampled access: 32-bit fields. */
export const SAMPLE = { site: 0, slot: 4, offset: 8, item: 12, bytes: 16, size: 20 } as const;

/** 64-bit fields: a loop's count when the last work-item stopped, and the most that one work-item has added to it. */
export const TRIPS = { seen: 0, most: 8, size: 16 } as const;

/** Room for `printf`'s arguments, and for the lanes of an access that goes lane by lane. */
export const SCRATCH_BYTES = 8192;

/** The most entries in a profile's `loopWork`. */
export const MAX_BUCKETS = 1024;

/** Hands out the parts of the workspace that depend on the kernel. */
export class WorkspaceLayout {
  private bytes = HEADER_BYTES;
  privateBytes = 0;
  /** A 64-bit count for each IR block. */
  readonly counters: number;
  /** An f64 for each IR block: the cycles that it takes, for kernels with channels. */
  readonly pace: number;
  /** For each loop: its header's index, and where that block's counter and its `TRIPS` lie. */
  readonly loops: { header: number; counter: number; trips: number }[];
  readonly scratch: number;
  /** By parameter: its bytes, or the 64-bit value of its pointer. */
  parameters: number[] = [];
  slots = 0;
  /** The kernel's own `__local` arrays lie here. They are cleared for each group. */
  local = { start: 0, end: 0 };
  /** For each buffer and access size: the 64-bit offset from which an access no longer fits. */
  readonly limits: { slot: number; bytes: number; offset: number }[] = [];

  constructor(blocks: readonly Block[]) {
    this.counters = this.reserve(blocks.length * 8);
    this.pace = this.reserve(blocks.length * 8);
    this.loops = blocks
      .filter((block) => block.loop)
      .map(({ index }) => ({ header: index, counter: this.counters + index * 8, trips: this.reserve(TRIPS.size) }));
    this.scratch = this.reserve(SCRATCH_BYTES);
  }

  /** An f64 for each bucket follows all that was reserved, and the `__local` arguments come last. */
  get loopWork(): number {
    return this.bytes;
  }

  get localArguments(): number {
    return this.loopWork + MAX_BUCKETS * 8;
  }

  /** Where the next reservation will start. */
  get end(): number {
    return this.bytes;
  }

  reserve(bytes: number): number {
    const offset = this.bytes;
    this.bytes = alignUp(offset + bytes, 16);
    return offset;
  }

  reservePrivate(bytes: number): number {
    const offset = this.privateBytes;
    this.privateBytes = alignUp(offset + bytes, 8);
    return offset;
  }

  slotOffset(slot: number): number {
    return this.slots + slot * SLOT.bytes;
  }

  limitOffset(slot: number, bytes: number): number {
    let limit = this.limits.find((known) => known.slot === slot && known.bytes === bytes);
    if (!limit) {
      limit = { slot, bytes, offset: this.reserve(8) };
      this.limits.push(limit);
    }
    return limit.offset;
  }
}
