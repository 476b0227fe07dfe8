import type { BoardMemory } from '../../boards/board.js';
import { sumOf } from '../../support/collections.js';
import { chanceOfAll, ratio } from '../../support/numbers.js';

/** What one port sends to memory over a whole command, summed over its copies. */
export interface Stream {
  direction: 'read' | 'write';
  /** The kernel argument that it goes through, where that is known. */
  argument?: number;
  /** Undefined when its buffer is spread over all banks. */
  bank: number | undefined;
  /** How many of it work at once, each in a region of its own: compute units, times lanes that have their own port. */
  copies: number;
  words: number;
  bursts: number;
  /** The bursts that would find their row closed even with memory to themselves. */
  rowMisses: number;
}

export interface BankTime {
  /** Moving the words. */
  dataNs: number;
  /** Opening rows and turning the bus around. */
  overheadNs: number;
  /** What the bursts that still find their row open stand to lose. */
  exposedNs: number;
}

/** A single unbroken run of words. */
export function denseStream(
  memory: BoardMemory,
  direction: Stream['direction'],
  bytes: number,
  bank: number | undefined,
): Stream {
  const words = bytes / memory.wordBytes;
  return { direction, bank, copies: 1, words, bursts: words / memory.burstWords, rowMisses: 0 };
}

export function wordNs(memory: BoardMemory, direction: Stream['direction']): number {
  return 1000 / (memory.clockMhz * (direction === 'read' ? memory.readEfficiency : memory.writeEfficiency));
}

/** How many equally busy streams these amount to, so that a port that is seldom used counts for little. */
export function effectiveStreams(streams: readonly Pick<Stream, 'bursts' | 'copies'>[]): number {
  const bursts = sumOf(streams, (stream) => stream.bursts);
  const squares = sumOf(streams, (stream) => (stream.bursts * stream.bursts) / stream.copies);
  return Math.max(1, ratio(bursts * bursts, squares));
}

/** The chance that one of the other streams has closed a stream's row by the time of its next burst. */
export function evictionChance(memory: BoardMemory, otherStreams: number): number {
  return 1 - chanceOfAll(1 - 1 / memory.openRows, otherStreams);
}

/**
 * The words that a blocking interconnect passes in a kernel cycle. One bank is always at work, and each of the others
 * only while no other stream is waiting for the bank that is in use.
 */
export function interconnectCapacity({ banks }: BoardMemory, streams: number): number {
  return 1 + (banks - 1) * chanceOfAll(1 - 1 / banks, streams - 1);
}

/** How long streams that run together keep each bank busy. Kernel ports also pass only one word a kernel cycle. */
export function bankTimes(memory: BoardMemory, streams: readonly Stream[], kernelCycleNs = 0): BankTime[] {
  if (streams.every((stream) => stream.bank === undefined)) {
    return Array(memory.banks).fill(bankTime(memory, streams, kernelCycleNs));
  }
  return Array.from({ length: memory.banks }, (_, bank) => {
    const present = streams.filter((stream) => (stream.bank ?? bank) % memory.banks === bank);
    return bankTime(memory, present, kernelCycleNs);
  });
}

function bankTime(memory: BoardMemory, streams: readonly Stream[], kernelCycleNs: number): BankTime {
  const [read, write] = [
    { words: 0, bursts: 0 },
    { words: 0, bursts: 0 },
  ];
  let ownMisses = 0;
  for (const { direction, bank, words, bursts, rowMisses } of streams) {
    const spread = bank === undefined ? memory.banks : 1;
    const total = direction === 'read' ? read : write;
    total.words += words / spread;
    total.bursts += bursts / spread;
    ownMisses += rowMisses / spread;
  }
  const dataNs = read.words * wordNs(memory, 'read') + write.words * wordNs(memory, 'write');
  const hits = read.bursts + write.bursts - ownMisses;
  const evictions = streams.length > 1 ? hits * evictionChance(memory, effectiveStreams(byBuffer(streams)) - 1) : 0;
  const turns = Math.min(read.bursts, write.bursts);
  const overheadNs = (ownMisses + evictions) * memory.rowMissNs + turns * memory.turnaroundNs;
  // A slow kernel clock leaves the bank idle time, in which some of the overhead goes unnoticed.
  const idleNs = Math.max(0, Math.max(read.words, write.words) * kernelCycleNs - dataNs);
  return {
    dataNs: dataNs + idleNs,
    overheadNs: Math.max(0, overheadNs - idleNs),
    exposedNs: (hits - evictions) * memory.rowMissNs,
  };
}

export function busyNs(bank: BankTime): number {
  return bank.dataNs + bank.overheadNs;
}

/** Ports that go through one buffer, such as a stencil's, move through the same rows and do not close each other's. */
function byBuffer(streams: readonly Stream[]): Pick<Stream, 'bursts' | 'copies'>[] {
  const buffers = new Map<Stream | number, Pick<Stream, 'bursts' | 'copies'>>();
  for (const stream of streams) {
    const key = stream.argument ?? stream;
    const { bursts, copies } = buffers.get(key) ?? { bursts: 0, copies: 1 };
    buffers.set(key, { bursts: bursts + stream.bursts, copies: Math.max(copies, stream.copies) });
  }
  return [...buffers.values()];
}
