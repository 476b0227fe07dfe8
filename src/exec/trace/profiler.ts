import type { ScalarKernel } from '../../compiler/lower/scalar-ir.js';
import { HEADER, SAMPLE, SAMPLER } from '../../compiler/lower/workspace-layout.js';
import type { RangePartition } from '../launch/range-partition.js';
import type { AccessSample, WorkProfile } from '../launch.js';
import type { MemoryBlock } from '../memory/memory-block.js';
import type { TripCountProfiler } from './trip-count-profiler.js';

const SAMPLES_A_SITE = 2048;
/** A heavily unrolled kernel has so many sites that each gets fewer. */
const SAMPLES_A_WINDOW = 2 ** 19;
const RUN_LIMIT = 32;
/** With fewer work-items than this, the order within a work-item is what the hardware sees, so runs are not cut. */
const FEW_ITEMS = 64;
const REMEMBERED_PROFILES = 4;
const SAMPLE_WORDS = SAMPLE.size / 4;

/** Where one window's sampled accesses go. Plain data, since worker threads get a copy. */
export interface SampleWindow {
  /** The log's address. */
  log: number;
  samplerOffsets: number[];
  samplesASite: number;
  runLimit: number;
}

export function openWindow(workspace: MemoryBlock, window: SampleWindow): void {
  workspace.setWord(HEADER.sampleCursor, window.log);
  workspace.setWord(HEADER.sampleRunLimit, window.runLimit);
  for (const sampler of window.samplerOffsets) {
    workspace.setWord(sampler + SAMPLER.room, window.samplesASite);
    workspace.setWord(sampler + SAMPLER.lastItem, -1);
  }
}

/** Gives the bytes that the log now has. */
export function closeWindow(workspace: MemoryBlock, window: SampleWindow): number {
  for (const sampler of window.samplerOffsets) workspace.setWord(sampler + SAMPLER.room, 0);
  return workspace.word(HEADER.sampleCursor) - window.log;
}

/** Turns the counters and logs that a kernel's code leaves into profiles. */
export class Profiler {
  /** The size of one window's log. */
  readonly logBytes: number;
  private readonly samplerOffsets: number[];
  private readonly samplesASite: number;
  private readonly recent: { record: Float64Array; profile: WorkProfile }[] = [];
  private record = new Float64Array(64);

  constructor(
    private readonly kernel: ScalarKernel,
    private readonly tripCounts: TripCountProfiler,
  ) {
    this.samplerOffsets = kernel.accessSites.flatMap(({ samplerOffset }) => samplerOffset ?? []);
    this.samplesASite = Math.min(SAMPLES_A_SITE, Math.ceil(SAMPLES_A_WINDOW / this.samplerOffsets.length));
    this.logBytes = this.samplerOffsets.length * this.samplesASite * SAMPLE.size;
  }

  window(log: number, partition: RangePartition): SampleWindow {
    return {
      log,
      samplerOffsets: this.samplerOffsets,
      samplesASite: this.samplesASite,
      runLimit: partition.items < FEW_ITEMS ? SAMPLES_A_SITE : RUN_LIMIT,
    };
  }

  /** `logs` holds both windows' logs, and `logLengths` their lengths in bytes. */
  collect(workspaces: MemoryBlock[], partition: RangePartition, logs: MemoryBlock, logLengths: number[]): WorkProfile {
    const length = this.writeRecord(workspaces, partition, logs, logLengths);
    const known = this.recent.find(({ record }) => record.length === length && startsWith(this.record, record));
    if (known) return known.profile;
    const record = this.record.slice(0, length);
    const profile = this.readRecord(record, partition);
    this.recent.unshift({ record, profile });
    this.recent.splice(REMEMBERED_PROFILES);
    return profile;
  }

  /** All that a profile holds as one list of numbers, which is quick to compare with earlier launches. */
  private writeRecord(
    workspaces: MemoryBlock[],
    partition: RangePartition,
    logs: MemoryBlock,
    logLengths: number[],
  ): number {
    const { layout, source } = this.kernel;
    const most =
      1 + source.blocks.length + partition.buckets + layout.loops.length + (logLengths[0] + logLengths[1]) / 4;
    if (this.record.length < most) this.record = new Float64Array(most);
    const { record } = this;
    let length = 0;
    record[length++] = partition.buckets;
    for (let block = 0; block < source.blocks.length; block++, length++) {
      record[length] = 0;
      for (const workspace of workspaces) record[length] += workspace.long(layout.counters + block * 8);
    }
    for (let bucket = 0; bucket < partition.buckets; bucket++, length++) {
      record[length] = 0;
      for (const workspace of workspaces) record[length] += workspace.float(layout.loopWork + bucket * 8);
    }
    const lastBucketItems = partition.items - (partition.buckets - 1) * partition.bucketItems;
    record[length - 1] *= partition.bucketItems / lastBucketItems;
    for (let loop = 0; loop < layout.loops.length; loop++) record[length++] = this.tripCounts.imbalanceOf(loop);
    for (let window = 0; window < 2; window++) {
      const start = window * this.logBytes;
      for (let sample = start; sample < start + logLengths[window]; sample += SAMPLE.size) {
        for (let field = 0; field < SAMPLE_WORDS; field++) record[length + field] = logs.word(sample + field * 4);
        record[length + SAMPLE.item / 4] += window * partition.middle;
        length += SAMPLE_WORDS;
      }
    }
    return length;
  }

  private readRecord(record: Float64Array, partition: RangePartition): WorkProfile {
    const { source, accessSites, allocations, layout } = this.kernel;
    const bucketsStart = 1 + source.blocks.length;
    const loopsStart = bucketsStart + partition.buckets;
    const samplesStart = loopsStart + layout.loops.length;
    const positions = accessSites.map((): number[] => []);
    for (let sample = samplesStart; sample < record.length; sample += SAMPLE_WORDS) {
      positions[record[sample + SAMPLE.site / 4]].push(sample);
    }
    const accesses = accessSites.flatMap(({ index, instruction, direction }): AccessSample[] => {
      const column = (field: number): number[] => positions[index].map((sample) => record[sample + field / 4]);
      if (positions[index].length === 0) return [];
      return [
        {
          instruction,
          direction,
          bytes: record[positions[index][0] + SAMPLE.bytes / 4],
          arguments: new Int32Array(column(SAMPLE.slot).map((slot) => allocations[slot].parameter?.index ?? -1)),
          offsets: new Uint32Array(column(SAMPLE.offset)),
          items: new Float64Array(column(SAMPLE.item)),
        },
      ];
    });
    return {
      blockCounts: record.slice(1, bucketsStart),
      loopWork: record.slice(bucketsStart, loopsStart),
      loopImbalance: new Map(layout.loops.map(({ header }, loop) => [header, record[loopsStart + loop]])),
      accesses,
    };
  }
}

function startsWith(numbers: Float64Array, start: Float64Array): boolean {
  for (let index = 0; index < start.length; index++) if (numbers[index] !== start[index]) return false;
  return true;
}
