import { sumOf } from '../../support/collections.js';
import type { OperationClass, OperationCounts } from '../design/types.js';
import { noOperations } from './demand.js';
import type { Operations, TimedLaunch } from './types.js';

/** What one unit asked of memory, and the words that DRAM moved for it. */
export interface Moved {
  direction: 'read' | 'write';
  requestedBytes: number;
  words: number;
}

export function entriesOf(counts: OperationCounts): [OperationClass, number][] {
  return Object.entries(counts) as [OperationClass, number][];
}

/** The operations of each class over a whole launch. `sharing` lanes do shared work once between them. */
export function operationTotals({ kernel, profile }: TimedLaunch, sharing: number): OperationCounts {
  const totals: OperationCounts = {};
  const add = (counts: OperationCounts, times: number): void => {
    for (const [kind, count] of entriesOf(counts)) totals[kind] = (totals[kind] ?? 0) + count * times;
  };
  for (const { block, perLane, shared } of kernel.blocks) {
    add(perLane, profile.blockCounts[block.index]);
    add(shared, Math.ceil(profile.blockCounts[block.index] / sharing));
  }
  return totals;
}

export function operationsOf(launch: TimedLaunch, ports: Moved[], wordBytes: number): Operations {
  const operations = noOperations();
  for (const [kind, count] of entriesOf(operationTotals(launch, launch.kernel.simd))) {
    const type = kind.startsWith('float') ? 'float' : kind.startsWith('double') ? 'double' : 'integer';
    operations[type] += kind.endsWith('MultiplyAdd') ? 2 * count : count;
  }
  const requested = (direction: Moved['direction']): number =>
    Math.round(sumOf(ports, (port) => (port.direction === direction ? port.requestedBytes : 0)));
  operations.bytesRead = requested('read');
  operations.bytesWritten = requested('write');
  operations.dramBytes = Math.round(sumOf(ports, (port) => port.words) * wordBytes);
  return operations;
}
