import type { Board } from '../../boards/board.js';
import { maxOf } from '../../support/collections.js';
import { counted, formatNumber } from '../../support/format.js';
import { type Estimate, noOperations, type Part } from './demand.js';
import { type Stream, streamBankNs } from './memory-time.js';
import type { Operations, Placement, Transfer } from './types.js';

/** Intel's board driver moves anything smaller without DMA, aligned or not. */
const MIN_DMA_BYTES = 1024;

function missesDma({ link }: Board, { placement, hostAddress }: Transfer): boolean {
  const aligned = hostAddress % link.alignmentBytes === 0 && placement.address % link.alignmentBytes === 0;
  return !aligned && placement.bytes >= MIN_DMA_BYTES;
}

export function estimateTransfer(board: Board, transfer: Transfer): Estimate {
  const { direction, placement, rows = 1 } = transfer;
  const { link, memory } = board;
  const { fixedNs, bytesPerNs, ramp, unalignedBytesPerNs } = link[direction];
  const { bytes } = placement;
  const rampBytes = Math.min(bytes, ramp?.bytes ?? 0);
  const movingNs = rampBytes / (ramp?.bytesPerNs ?? bytesPerNs) + (bytes - rampBytes) / bytesPerNs;
  // An FPGA's driver sends each row by itself, by DMA or directly.
  const rowNs = board.kind === 'fpga' ? Math.min(fixedNs, bytes / rows / unalignedBytesPerNs) : 0;
  const parts: Part[] = [
    {
      id: 'transfer-setup',
      ns: fixedNs + (rows - 1) * rowNs,
      describe: () => `the driver's fixed cost for ${rows > 1 ? counted(rows, 'row') : 'a transfer'}`,
    },
    {
      id: 'transfer',
      ns: movingNs,
      describe: () => `${counted(bytes, 'byte')} at ${formatNumber(bytes / movingNs)} GB/s over ${link.description}`,
    },
  ];
  if (missesDma(board, transfer)) {
    parts.push({
      id: 'unaligned-transfer',
      ns: Math.max(0, bytes / unalignedBytesPerNs - movingNs),
      describe: () =>
        `the host pointer or device offset is not a multiple of ${link.alignmentBytes}, so there is no DMA, ` +
        `and the assumed rate is ${formatNumber(unalignedBytesPerNs * 1000)} MB/s`,
    });
  }
  const streams = [{ direction, ...placement }];
  return { leadNs: 0, parts, bankNs: streamBankNs(memory, streams), operations: () => moved(streams) };
}

/** A copy on the device, by the board's own copy engine. Shared memory has none, so there the host reads it all. */
export function estimateCopy(board: Board, source: Placement, target: Placement): Estimate {
  const streams: Stream[] = [
    { direction: 'read', ...source },
    { direction: 'write', ...target },
  ];
  if (!board.memory.sharedWithHost) return onDevice(board, streams);
  const byHost = estimateTransfer(board, { direction: 'read', placement: source, hostAddress: 0 });
  return { ...byHost, operations: () => moved(streams) };
}

/** An FPGA's driver repeats the pattern on the host and writes that. */
export function estimateFill(board: Board, target: Placement): Estimate {
  if (board.kind === 'gpu') return onDevice(board, [{ direction: 'write', ...target }]);
  return estimateTransfer(board, { direction: 'write', placement: { ...target, address: 0 }, hostAddress: 0 });
}

export function estimateReprogramming({ driver }: Board): Estimate {
  const part: Part = {
    id: 'reprogramming',
    ns: driver.reprogramNs,
    describe: () => 'loading an image onto the device',
  };
  return { leadNs: 0, parts: [part], bankNs: [], operations: noOperations };
}

function onDevice(board: Board, streams: Stream[]): Estimate {
  const bankNs = streamBankNs(board.memory, streams);
  const ns = maxOf(bankNs, (bank) => bank);
  const describe = (): string => {
    const { dramBytes } = moved(streams);
    return `${counted(dramBytes, 'byte')} read and written at ${formatNumber(dramBytes / ns)} GB/s`;
  };
  const parts: Part[] = [
    { id: 'transfer-setup', ns: board.driver.launchNs, describe: () => 'starting the copy engine, and its interrupt' },
    { id: 'memory-bandwidth', ns, describe },
  ];
  return { leadNs: 0, parts, bankNs, operations: () => moved(streams) };
}

function moved(streams: Stream[]): Operations {
  const operations = noOperations();
  for (const { direction, bytes } of streams) {
    operations[direction === 'read' ? 'bytesRead' : 'bytesWritten'] += bytes;
    operations.dramBytes += bytes;
  }
  return operations;
}
