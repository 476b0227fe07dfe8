import type { Board } from '../../boards/board.js';
import type { KernelPace } from '../../exec/channels/activity.js';
import { sumOf } from '../../support/collections.js';
import type { Design, KernelDesign, LoadStoreUnit } from '../design/types.js';
import { memoryStalls } from './memory-stalls.js';
import { expectedPort } from './ports.js';

/**
 * A kernel with channels is timed while it runs, before any addresses are known. So its memory traffic is what the
 * compiler expects, and the blocks that hold a loop's ports are charged for what memory adds to an iteration.
 */
export function paceOf(design: Design, kernel: KernelDesign, board: Board): KernelPace {
  const blockCycles = Float64Array.from(kernel.blocks, (block) => block.paceCycles);
  if (board.kind === 'fpga') {
    const cycleNs = 1000 / design.clockMhz;
    const loopOf = (unit: LoadStoreUnit): unknown => kernel.blocks[unit.block.index].loop;
    for (const loop of new Set(kernel.loadStoreUnits.map(loopOf))) {
      const units = kernel.loadStoreUnits.filter((unit) => loopOf(unit) === loop);
      const ports = units.map((unit) => expectedPort(unit, board.memory));
      const pipelineNs = sumOf(kernel.blocks, (block) => (block.loop === loop ? block.paceCycles : 0)) * cycleNs;
      const { parts } = memoryStalls({ pipelineNs, ports, busiestShare: 1 }, board, design.clockMhz);
      const cyclesPerWord = sumOf(parts, (part) => part.ns) / cycleNs / sumOf(ports, (port) => port.words);
      for (const port of ports) blockCycles[port.unit.block.index] += port.words * cyclesPerWord;
    }
  }
  return { blockCycles: blockCycles.map((cycles) => cycles / kernel.simd), latencyCycles: kernel.depthCycles };
}
