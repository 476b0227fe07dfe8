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
  /** Where the next trace record goes, and where the room for records ends. They are equal while nothing is traced. */
  traceCursor: 64,
  traceEnd: 68,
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
  /** 64-bit: the steps of the paused work-item since its last barrier, and the most that any has taken since then. */
  itemSteps: 304,
  longestSteps: 312,
  /** Up to this address every iteration is recorded. */
  traceExtraEnd: 320,
  /** The base-2 logarithms of a chunk's iterations and of the least number of strata. */
  traceChunkShift: 324,
  traceStrataShift: 328,
} as const;
const HEADER_BYTES = 336;

/** What a work-group function returns. A positive number is the resume point at which it stopped. */
export const STATUS = { done: 0, outOfBounds: -1, unreachable: -2, diverged: -3, noSuchChannel: -4, none: -5 } as const;

/** A slot describes one allocation: 32-bit base, size and anchor. */
export const SLOT = { base: 0, size: 4, anchor: 8, bytes: 16 } as const;
/** What a slot's base is counted from. */
export const ANCHOR = { heap: 0, workspace: 1, frame: 2 } as const;
/** A pointer's value is its slot shifted this far, plus a signed byte offset. */
export const SLOT_SHIFT = 40n;

/**
 * In a frame of scalar code, for each level of the trace: its open record or 0, and the iteration `due` at which the
 * countdown `left` ends. So the level's iterations so far are `due - left`.
 */
export const TRACE_STATE = { record: 0, left: 4, due: 8, bytes: 16 } as const;

const MAX_LANES = 16;

/** Room for `printf`'s arguments, and for the lanes of an access that goes lane by lane. */
export const SCRATCH_BYTES = 8192;

/** The most buckets in a profile. */
export const MAX_BUCKETS = 1024;

/** Hands out the parts of the workspace that depend on the kernel. */
export class WorkspaceLayout {
  private bytes = HEADER_BYTES;
  privateBytes = 0;
  /** A 64-bit count for each IR block. */
  readonly counters: number;
  /** An f64 for each IR block: the cycles that it takes, for kernels with channels. */
  readonly blockCycles: number;
  /** A 64-bit count of steps for each lane of a bundle. */
  readonly laneSteps: number;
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
    this.blockCycles = this.reserve(blocks.length * 8);
    this.laneSteps = this.reserve(MAX_LANES * 8);
    this.scratch = this.reserve(SCRATCH_BYTES);
  }

  /** Two f64s for each bucket, its work and its span, follow all that was reserved, and the `__local` arguments come last. */
  get buckets(): number {
    return this.bytes;
  }

  get localArguments(): number {
    return this.buckets + MAX_BUCKETS * 16;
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
