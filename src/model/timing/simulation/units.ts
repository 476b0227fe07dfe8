/** The figures of load and store units are those of Intel's hardware library, releases 14.1 and 18.1. */
import type { FpgaBoard } from '../../../boards/board.js';
import { ceilPowerOfTwo } from '../../../compiler/ir/layout.js';
import type { TraceSite } from '../../../compiler/lower/trace-layout.js';
import { waitsForMemory } from '../../design/memory/load-store-units.js';
import type { LoadStoreUnit } from '../../design/types.js';
import type { UnitSpec } from './spec.js';

const READ_TIMEOUT_CYCLES = 8;
const WRITE_TIMEOUT_CYCLES = 16;
const PARTIAL_WORD_TIMEOUT_CYCLES = 512;
const THREADS_IN_A_READ_BURST = 64;
/** Assumed: the registers of a burst-coalesced load, which a hit or a switched-off thread passes too. */
const HIT_CYCLES = 8;
/** Fitted to Spector's normals alone: what a switched-off thread takes in a store with write-ack. */
const UNUSED_ACK_CYCLES = 32;
/** A unit that waits for memory holds this many threads, or the memory's latency plus 10 if that is more. */
const MIN_HELD_THREADS = 256;
/** Fitted to streams on the GX kit. The vendor's reports schedule 512 stages for such loads. */
const MIN_HELD_THREADS_STRATIX_10 = 640;
/** A read that takes up to this much longer than the design's figure has not stalled: its burst was still filling. */
const GATHERING_CYCLES = 16;

/** The threads that a unit, and the paths beside it, can hold. */
export function heldThreads(unit: LoadStoreUnit, { family, memory }: FpgaBoard): number {
  if (!waitsForMemory(unit)) return unit.latencyCycles;
  const least = family === 'stratix-10' ? MIN_HELD_THREADS_STRATIX_10 : MIN_HELD_THREADS;
  return Math.max(unit.latencyCycles, memory.latencyCycles + 10, least);
}

/** `expectedCycles` is what the design's schedule takes the unit to need when memory is idle. */
export function unitSpecOf(
  unit: LoadStoreUnit,
  sites: TraceSite[],
  expectedCycles: number,
  board: FpgaBoard,
): UnitSpec {
  const { wordBytes, burstWords, latencyCycles } = board.memory;
  const { kind, widthBytes, writeAck } = unit;
  const wordsARequest = ceilPowerOfTwo(widthBytes) / wordBytes;
  const common: UnitSpec = {
    kind: 'load',
    sites,
    widthBytes,
    copies: unit.copies,
    cacheWords: 0,
    queueWords: 0,
    maxThreads: THREADS_IN_A_READ_BURST,
    merges: kind !== 'pipelined',
    sharesCache: kind === 'constant-cache',
    writeAck,
    minCycles: Math.min(writeAck ? UNUSED_ACK_CYCLES : HIT_CYCLES, expectedCycles),
    nominalCycles: expectedCycles + GATHERING_CYCLES,
    timeoutCycles: READ_TIMEOUT_CYCLES,
    partialTimeoutCycles: 0,
  };
  if (kind === 'atomic') return { ...common, kind: 'atomic', nominalCycles: 0 };
  const aheadWords = Math.ceil(latencyCycles * wordsARequest);
  if (unit.direction === 'write') {
    const timeoutCycles = board.family === 'stratix-10' ? READ_TIMEOUT_CYCLES : WRITE_TIMEOUT_CYCLES;
    const ownWords = board.family === 'stratix-10' ? 256 : (wordsARequest >= 1 ? 3 : 2) * burstWords;
    return {
      ...common,
      kind: 'store',
      queueWords: kind === 'streaming' ? 2 * burstWords + aheadWords : ownWords,
      maxThreads: writeAck ? THREADS_IN_A_READ_BURST : Math.ceil((2 * burstWords) / Math.min(wordsARequest, 1)),
      timeoutCycles,
      partialTimeoutCycles: writeAck ? timeoutCycles : PARTIAL_WORD_TIMEOUT_CYCLES,
    };
  }
  if (kind === 'streaming' || kind === 'prefetching' || kind === 'semi-streaming') {
    return { ...common, kind: 'prefetch', queueWords: burstWords + 10 + aheadWords };
  }
  // A simple unit loads a value that is the same for all work-items, and keeps it.
  return {
    ...common,
    cacheWords: Math.ceil((kind === 'simple' ? widthBytes : unit.cacheBytes) / wordBytes),
  };
}
