import type { BoardMemory } from '../../../boards/board.js';
import { DDR3_1600_TIMINGS } from '../../../boards/built-in/dram.js';
import type { DramSpec, MemorySpec } from './spec.js';

/** lsu_token_ring in Intel's hardware library: its queues hold 512 words, and reads stop five bursts short of that. */
const ROOT_QUEUE_WORDS = 512;
const RESERVED_BURSTS = 5;
const TOKEN_REQUESTS = 4;
/** From this many loads on, each adds a register to the read ring (the same source). */
const MIN_REGISTERED_LOADS = 10;

export function memorySpecOf(memory: BoardMemory, interleaved: boolean, loads: number): MemorySpec {
  const { wordBytes, rowBytes, interleaveBytes } = memory;
  const stripeWords = Math.ceil(interleaveBytes / wordBytes);
  const burstWords = Math.min(
    memory.burstWords,
    Math.ceil(rowBytes / wordBytes),
    memory.banks > 1 ? stripeWords : Infinity,
  );
  return {
    banks: memory.banks,
    wordShift: Math.log2(wordBytes),
    burstWords,
    stripeWords,
    interleaved,
    sharesPaths: interleaved && memory.blockingInterconnect,
    pendingReadWords: Math.max(ROOT_QUEUE_WORDS - RESERVED_BURSTS * burstWords, burstWords),
    writeQueueWords: ROOT_QUEUE_WORDS,
    bridgeReadWords: 64,
    bridgeWriteWords: 32,
    tokenRequests: TOKEN_REQUESTS,
    tokenCycles: 0,
    readCycles: 25 + (loads >= MIN_REGISTERED_LOADS ? loads : 0),
    writeAckCycles: 18,
    dram: dramSpecOf(memory),
  };
}

function dramSpecOf(memory: BoardMemory): DramSpec {
  const { clockMhz, readEfficiency, writeEfficiency } = memory;
  const timings = memory.dram ?? DDR3_1600_TIMINGS;
  const rowMissNs = memory.rowMissNs;
  const ps = (ns: number): number => Math.round(ns * 1000);
  const peakWordNs = 1000 / clockMhz;
  const rowWords = Math.ceil(memory.rowBytes / memory.wordBytes);
  // The board's efficiency is what one stream gets after refresh and its own row misses, which are simulated.
  const refreshShare = Math.min(timings.tRFC / timings.tREFI, 1 - Math.max(readEfficiency, writeEfficiency));
  const wordPs = (efficiency: number): number =>
    Math.ceil(1000 * Math.max(peakWordNs, (peakWordNs * (1 - refreshShare)) / efficiency - rowMissNs / rowWords));
  return {
    rowWords,
    openRows: memory.openRows,
    queueWords: 8,
    readWord: wordPs(readEfficiency),
    writeWord: wordPs(writeEfficiency),
    request: ps(timings.requestNs),
    partialWrite: ps(timings.partialWriteNs),
    rowMiss: ps(rowMissNs),
    turnaround: ps(memory.turnaroundNs),
    latency: ps(timings.controllerNs),
    tRCD: ps(timings.tRCD),
    tRP: ps(timings.tRP),
    tRAS: ps(timings.tRAS),
    tWR: ps(timings.tWR),
    tRRD: ps(timings.tRRD),
    tFAW: ps(timings.tFAW),
    tRFC: ps(refreshShare * timings.tREFI),
    tREFI: ps(timings.tREFI),
  };
}
