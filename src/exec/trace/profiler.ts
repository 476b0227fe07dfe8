import { traceInputsOf } from '../../compiler/analysis/trace-inputs.js';
import type { Parameter } from '../../compiler/ir/types.js';
import type { ScalarKernel } from '../../compiler/lower/scalar-ir.js';
import type { TraceLayout } from '../../compiler/lower/trace-layout.js';
import { sumOf } from '../../support/collections.js';
import type { RangePartition } from '../launch/range-partition.js';
import type { Launch } from '../launch.js';
import { heap } from '../memory/heap.js';
import type { MemoryBlock } from '../memory/memory-block.js';
import { sampleAccesses } from './access-samples.js';
import type { Trace, WorkProfile } from './trace.js';
import type { Pilot, TraceWindow } from './windows.js';

const REMEMBERED_LAUNCHES = 4;

/** A window that has been run, with the size of its records. */
export interface FilledWindow extends TraceWindow {
  usedBytes: number;
}

export interface Recording {
  profile: WorkProfile;
  trace: Trace;
  /** The steps that the first window took, from which the way to run the rest was chosen. */
  pilotSteps: number;
}

interface Remembered extends Recording {
  /** The counts as one list, which is quick to compare. */
  counts: number[];
  /** The launch's range and arguments, if those alone decide what it does. */
  inputs: number[] | undefined;
}

/** Turns the counters and records that a kernel's code leaves into profiles and traces, and recognises repeats. */
export class Profiler {
  private readonly inputs: Parameter[] | undefined;
  private readonly recent: Remembered[] = [];

  constructor(
    private readonly kernel: ScalarKernel,
    private readonly layout: TraceLayout,
  ) {
    this.inputs = traceInputsOf(kernel.source);
  }

  /** What a launch is sure to do, if that is known without tracing it again. `workspace` holds its arguments. */
  foresee(launch: Launch, workspace: MemoryBlock): Recording | undefined {
    const inputs = this.inputsOf(launch, workspace);
    return inputs && this.recent.find((known) => areEqual(known.inputs as number[], inputs));
  }

  pilotOf(workspace: MemoryBlock, { to, usedBytes }: FilledWindow): Pilot {
    const passes = sumOf(this.layout.levels, ({ header }) =>
      workspace.long(this.kernel.layout.counters + (header?.index ?? 0) * 8),
    );
    return { bytes: usedBytes / to, passes: passes / to };
  }

  /** `workspaces` are those of the threads that ran the launch, the main one first. */
  collect(
    launch: Launch,
    partition: RangePartition,
    workspaces: MemoryBlock[],
    windows: FilledWindow[],
    pilotSteps: number,
  ): Recording {
    const counts = this.countsOf(workspaces, partition);
    const inputs = this.inputsOf(launch, workspaces[0]);
    const known = this.recent.find((other) => areEqual(other.counts, counts) && hasRecords(other.trace, windows));
    const { profile, trace } = known ?? this.read(counts, partition, windows);
    if (!known || inputs) {
      this.recent.unshift({ profile, trace, pilotSteps, counts, inputs });
      this.recent.splice(REMEMBERED_LAUNCHES);
    }
    return { profile, trace, pilotSteps };
  }

  /** What a paused launch has done so far. It is not remembered. */
  peek(partition: RangePartition, workspace: MemoryBlock, windows: FilledWindow[]): Omit<Recording, 'pilotSteps'> {
    return this.read(this.countsOf([workspace], partition), partition, windows);
  }

  private inputsOf({ range }: Launch, workspace: MemoryBlock): number[] | undefined {
    if (!this.inputs) return undefined;
    const numbers = [range.dimensions, ...range.global, ...range.local, ...range.offset];
    for (const { index, bytes } of this.inputs) {
      const start = this.kernel.layout.parameters[index];
      for (let offset = 0; offset < bytes; offset += 4) numbers.push(workspace.word(start + offset));
    }
    return numbers;
  }

  private countsOf(workspaces: MemoryBlock[], { buckets }: RangePartition): number[] {
    const { layout, source } = this.kernel;
    const blocks = source.blocks.length;
    const counts = new Array<number>(blocks + 2 * buckets).fill(0);
    for (const workspace of workspaces) {
      for (let block = 0; block < blocks; block++) counts[block] += workspace.long(layout.counters + block * 8);
      for (let bucket = 0, at = blocks; bucket < buckets; bucket++, at += 2) {
        counts[at] += workspace.float(layout.buckets + bucket * 16);
        counts[at + 1] = Math.max(counts[at + 1], workspace.float(layout.buckets + bucket * 16 + 8));
      }
    }
    return counts;
  }

  private read(counts: number[], partition: RangePartition, windows: FilledWindow[]): Omit<Recording, 'pilotSteps'> {
    const blocks = this.kernel.source.blocks.length;
    const column = (offset: number): Float64Array =>
      Float64Array.from({ length: partition.buckets }, (_, bucket) => counts[blocks + 2 * bucket + offset]);
    const trace: Trace = {
      layout: this.layout,
      ...windows[0].chunking,
      windows: windows.map((window) => {
        const words = new Uint32Array(window.usedBytes / 4);
        recordsOf(window).copy(new Uint8Array(words.buffer));
        return { firstItem: window.from, items: window.to - window.from, words };
      }),
    };
    const profile: WorkProfile = {
      blockCounts: new Float64Array(counts.slice(0, blocks)),
      loopWork: column(0),
      loopSpan: column(1),
      bucketItems: partition.bucketItems,
      accesses: sampleAccesses(trace),
    };
    return { profile, trace };
  }
}

function recordsOf({ address, usedBytes }: FilledWindow): Buffer {
  return Buffer.from(heap().memory.buffer, address, usedBytes);
}

function hasRecords({ windows: known }: Trace, windows: FilledWindow[]): boolean {
  return (
    known.length === windows.length &&
    windows.every(
      (window, index) =>
        known[index].firstItem === window.from && recordsOf(window).equals(new Uint8Array(known[index].words.buffer)),
    )
  );
}

function areEqual(first: number[], second: number[]): boolean {
  if (first.length !== second.length) return false;
  for (let index = 0; index < first.length; index++) if (first[index] !== second[index]) return false;
  return true;
}
