import type { AccessSample, WorkProfile } from '../../exec/trace/trace.js';
import type { BufferAccess, LaunchRecord } from '../../runtime/observer.js';

/** Where one instruction touched one argument. Offsets are from the start of that argument. */
export interface Footprint {
  sample: AccessSample;
  /** The sampled offsets, in rising order. */
  offsets: Uint32Array;
  /** Where its accesses would end if those that were not sampled went on in the same way. */
  estimatedEnd: number;
}

const known = new WeakMap<WorkProfile, Map<number, Footprint[]>>();

function footprintOf(sample: AccessSample, argument: number, launch: LaunchRecord, executions: number): Footprint {
  const offsets = sample.offsets.filter((_, position) => sample.arguments[position] === argument).sort();
  const [x, y, z] = launch.range.global;
  const lastItem = sample.items.reduce((last, item) => Math.max(last, item), 0);
  const growth = x * y * z > 1 ? (x * y * z) / (lastItem + 1) : executions / sample.offsets.length;
  const sampledBytes = offsets[offsets.length - 1] + sample.bytes - offsets[0];
  return { sample, offsets, estimatedEnd: offsets[0] + sampledBytes * Math.max(1, growth) };
}

/** Empty for a stand-in, and for an argument that no sampled work-item touched. */
export function footprints(launch: LaunchRecord, { argument = -1 }: BufferAccess): Footprint[] {
  const { profile } = launch;
  if (!profile) return [];
  const byArgument = known.get(profile) ?? new Map<number, Footprint[]>();
  known.set(profile, byArgument);
  const found =
    byArgument.get(argument) ??
    profile.accesses
      .filter((sample) => sample.arguments.includes(argument))
      .map((sample) => footprintOf(sample, argument, launch, profile.blockCounts[sample.instruction.block.index]));
  byArgument.set(argument, found);
  return found;
}

export function isAtomic({ sample }: Footprint): boolean {
  return sample.instruction.op === 'atomic';
}

export function isWrite(footprint: Footprint): boolean {
  return footprint.sample.direction === 'write' || isAtomic(footprint);
}

/** Kernels that channels join can order their accesses among themselves. */
export function usesChannels({ design }: LaunchRecord): boolean {
  return design?.kernel.usesChannels ?? false;
}
