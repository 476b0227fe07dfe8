import { sumOf } from '../../support/collections.js';
import type { KernelDesign, LoadStoreUnit, LoopDesign } from '../design/types.js';
import type { Part } from './demand.js';
import type { PortContext } from './ports.js';
import type { CauseId, TimedLaunch, UnitActivity } from './types.js';
import { amount, onLine } from './wording.js';

/** How a launch goes through an FPGA kernel's pipelines if memory always keeps up. */
export interface PipelineRun {
  /** Filling and draining the pipeline. Memory does not lengthen it. */
  fill: Part;
  /** These follow one another. */
  stages: Stage[];
  groups: number;
  groupItems: number;
  busyUnits: number;
  /** The share of the work that the busiest compute unit does. */
  busiestShare: number;
  /** How many times the driver starts the kernel. */
  starts: number;
  turnsAt(unit: LoadStoreUnit): Turns;
  /** The groups of each unit, laid out between two times. */
  units(fromNs: number, toNs: number): UnitActivity[];
}

/** Who takes turns at a port. */
export type Turns = Pick<PortContext, 'interleavedItems' | 'groupsTogether'>;

/** Parts of the pipeline, and the ports among them, that work at the same time. */
export interface Stage {
  parts: Part[];
  units: Set<LoadStoreUnit>;
}

/**
 * How often the hardware enters each block. The emulator runs what is left after an unrolled loop's whole iterations
 * in a loop of its own, but the hardware does it in one more iteration with some copies switched off.
 */
export function hardwareCounts({ kernel, profile }: TimedLaunch): Float64Array {
  const counts = profile.blockCounts.slice();
  for (const rest of kernel.loops.filter((loop) => loop.remainder)) {
    const unrolled = unrolledLoopOf(rest, kernel);
    if (!unrolled) continue;
    const outside = rest.header.predecessors.filter((block) => !rest.latches.includes(block));
    const entries = Math.min(
      counts[rest.header.index],
      sumOf(outside, (block) => counts[block.index]),
    );
    counts[unrolled.header.index] += entries;
    for (const block of rest.blocks) if (kernel.blocks[block.index].loop === rest) counts[block.index] = 0;
  }
  return counts;
}

/** The unrolled loop whose leftover iterations a remainder loop runs. */
export function unrolledLoopOf(rest: LoopDesign, { loops }: KernelDesign): LoopDesign | undefined {
  return loops.find(
    ({ remainder, parent, location }) => !remainder && parent === rest.parent && location?.line === rest.location?.line,
  );
}

export function slowLoopCause(loop: LoopDesign | undefined): CauseId {
  return !loop?.limit || loop.limit.kind === 'ports' ? 'local-memory' : 'loop-dependence';
}

export function describeSlowLoop(loop: LoopDesign | undefined, cycles: number): string {
  if (!loop) return `waiting for ports of on-chip memory, each work-item takes ${amount(cycles, 'cycle')}`;
  const reason = loop.limit?.description ?? 'it waits for ports of on-chip memory';
  return `the loop${onLine(loop.location)} starts an iteration every ${amount(cycles, 'cycle')}: ${reason}`;
}
