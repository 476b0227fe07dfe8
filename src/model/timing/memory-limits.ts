import type { BoardMemory } from '../../boards/board.js';
import { maxOf, sumOf } from '../../support/collections.js';
import { type BankTime, bankTimes, busyNs, effectiveStreams, interconnectCapacity, wordNs } from './dram.js';
import type { Port } from './ports.js';

/** tRC of DDR3 and DDR4: the least time between opening two rows in one bank of a DRAM chip. */
const ROW_CYCLE_NS = 48;
/**
 * A port starts a burst no more often than memory moves this many words, and less often when the last one went to the
 * same bank. Fitted to Spector's histograms and its matrix products with short requests.
 */
const BURST_SPACING_WORDS = { otherBank: 1.5, sameBank: 1.9 };

/** The least time in which the way to memory can serve some ports that work at once. */
export class MemoryLimits {
  readonly banks: BankTime[];

  constructor(
    private readonly ports: Port[],
    private readonly memory: BoardMemory,
    private readonly cycleNs: number,
    private readonly busiestShare: number,
  ) {
    this.banks = bankTimes(memory, ports, cycleNs);
  }

  /** Just moving the words: through each bank, and through each port at one a cycle. */
  get movingNs(): number {
    const bankNs = maxOf(this.banks, (bank) => bank.dataNs);
    const portCycles = maxOf(this.ports, (port) => port.touchedWords / port.unit.copies) * this.busiestShare;
    return Math.max(bankNs, portCycles * this.cycleNs);
  }

  /** With all that comes between the words. */
  get servingNs(): number {
    const portNs = maxOf(this.ports, (port) => this.serialNs(port));
    return Math.max(this.movingNs, maxOf(this.banks, busyNs), portNs, this.interconnectNs);
  }

  get interconnectWords(): number {
    if (!this.memory.blockingInterconnect || this.memory.banks === 1) return 0;
    return sumOf(this.ports, (port) => (port.bank === undefined ? port.words : 0));
  }

  /**
   * How long a pipeline takes with these ports in it. Collisions in the interconnect come at random and FIFOs are short,
   * so stalls begin before it is full. The fourth power is fitted to FPGAMemBench's narrow kernels.
   */
  withPipeline(pipelineNs: number): number {
    const { interconnectNs } = this;
    const [a, b] = [pipelineNs * pipelineNs, interconnectNs * interconnectNs];
    return Math.max(this.servingNs, interconnectNs > 0 ? Math.sqrt(Math.sqrt(a * a + b * b)) : pipelineNs);
  }

  private get interconnectNs(): number {
    return (this.interconnectWords / interconnectCapacity(this.memory, effectiveStreams(this.ports))) * this.cycleNs;
  }

  /** A port's bursts go out one by one, and those that need the same bank, or the same DRAM bank, cannot overlap. */
  private serialNs(port: Port): number {
    const word = wordNs(this.memory, port.direction);
    const { otherBank, sameBank } = BURST_SPACING_WORDS;
    const spacedNs = port.bursts * (otherBank + (sameBank - otherBank) * port.sameBankShare) * word;
    const sameBankNs = (port.words * word + port.rowMisses * this.memory.rowMissNs) * port.sameBankShare;
    return Math.max(spacedNs, sameBankNs, port.rowConflicts * ROW_CYCLE_NS) / port.copies;
  }
}
