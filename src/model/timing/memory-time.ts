import type { BoardMemory } from '../../boards/board.js';

export type Direction = 'read' | 'write';

/** What a word of one long stream takes in its bank. */
export function wordNs(memory: BoardMemory, direction: Direction): number {
  return 1000 / (memory.clockMhz * (direction === 'read' ? memory.readEfficiency : memory.writeEfficiency));
}

/** An unbroken run of bytes, in one bank or, without one, spread over all. */
export interface Stream {
  direction: Direction;
  bytes: number;
  bank: number | undefined;
}

/** How long the streams of a transfer or a copy keep each bank busy. One that reads and writes turns for each burst. */
export function streamBankNs(memory: BoardMemory, streams: Stream[]): number[] {
  return Array.from({ length: memory.banks }, (_, bank) => {
    const words = { read: 0, write: 0 };
    for (const stream of streams) {
      const share = stream.bank === undefined ? 1 / memory.banks : Number(stream.bank % memory.banks === bank);
      words[stream.direction] += (share * stream.bytes) / memory.wordBytes;
    }
    const turns = Math.min(words.read, words.write) / memory.burstWords;
    return words.read * wordNs(memory, 'read') + words.write * wordNs(memory, 'write') + turns * memory.turnaroundNs;
  });
}
