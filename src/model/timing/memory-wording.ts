import { type FpgaBoard, peakBandwidth } from '../../boards/board.js';
import { maxBy, maxOf, sumOf } from '../../support/collections.js';
import { bankTimes, effectiveStreams } from './dram.js';
import type { Port } from './ports.js';
import { amount, figure, onLine } from './wording.js';

function nameOf({ direction, unit }: Port): string {
  return `the ${direction === 'read' ? 'load' : 'store'}${onLine(unit.location)}`;
}

export function describeBandwidth(ports: Port[], board: FpgaBoard, clockMhz: number): string {
  const { banks, wordBytes } = board.memory;
  const dramNs = maxOf(bankTimes(board.memory, ports), (bank) => bank.dataNs);
  const widest = maxBy(ports, (port) => port.touchedWords / port.copies);
  const portNs = (widest.touchedWords / widest.copies / clockMhz) * 1000;
  if (widest.unit.widthBytes > wordBytes && portNs > dramNs) {
    return `${nameOf(widest)} is wider than the ${wordBytes} bytes that a port passes in a cycle`;
  }
  const bytes = sumOf(ports, (port) => port.words) * wordBytes;
  const used = ports.some((port) => port.bank === undefined) ? banks : new Set(ports.map((port) => port.bank)).size;
  const where = used < banks ? ` in ${used} of ${banks} banks` : '';
  const bestNs = maxOf(bankTimes(board.memory, ports, 1000 / clockMhz), (bank) => bank.dataNs);
  const rates = `${figure(bytes / bestNs)} GB/s of the board's nominal ${figure(peakBandwidth(board))}`;
  return `${figure(bytes)} bytes${where}, for which memory gives at best ${rates}`;
}

export function describeWaste(ports: Port[], wordBytes: number): string {
  const unusedWords = ({ words, requestedBytes }: Port): number => words - requestedBytes / wordBytes;
  const splitWords = ({ touchedWords, requestedBytes, unit: { widthBytes } }: Port): number =>
    touchedWords - requestedBytes / Math.min(widthBytes, wordBytes);
  const [sparse, split] = [maxBy(ports, unusedWords), maxBy(ports, splitWords)];
  if (splitWords(split) > unusedWords(sparse)) {
    return `${nameOf(split)} is not aligned to ${wordBytes} bytes, so its requests are split across words`;
  }
  const used = figure(sparse.requestedBytes / sparse.words);
  return `${nameOf(sparse)} uses ${used} bytes of each ${wordBytes}-byte word that it moves`;
}

export function describeLocality(ports: Port[], shareInterconnect: boolean): string {
  const bursts = sumOf(ports, (port) => port.bursts);
  const words = sumOf(ports, (port) => port.words);
  const length = `bursts of ${amount(words / bursts, 'word')}`;
  const jumpy = maxBy(ports, (port) => port.rowMisses);
  if (jumpy.rowMisses > bursts / 4) return `${nameOf(jumpy)} jumps between DRAM rows, with ${length}`;
  const streams = Math.round(effectiveStreams(ports));
  if (streams === 1) return `${nameOf(maxBy(ports, (port) => port.bursts))} makes ${length}, with gaps between them`;
  const trouble = shareInterconnect ? "wait for each other's banks" : 'make DRAM switch rows and directions';
  return `${streams} streams with ${length} ${trouble}`;
}

export function describeAtomics(atomics: Port[]): string {
  const count = sumOf(atomics, (port) => port.touchedWords);
  return `${amount(count, 'atomic operation')} on global memory, each of which reads a word and writes it back`;
}
