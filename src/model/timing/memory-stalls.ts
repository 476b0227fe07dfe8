import type { FpgaBoard } from '../../boards/board.js';
import { maxBy, maxOf } from '../../support/collections.js';
import type { Part } from './demand.js';
import { type BankTime, effectiveStreams } from './dram.js';
import { MemoryLimits } from './memory-limits.js';
import { describeAtomics, describeBandwidth, describeLocality, describeWaste } from './memory-wording.js';
import { atomicPorts, type Port } from './ports.js';

/** A stretch of a launch in which a pipeline and some ports work at the same time. */
export interface Phase {
  /** What it would take if memory always kept up. */
  pipelineNs: number;
  ports: Port[];
  /** The share of the work that the busiest compute unit does. */
  busiestShare: number;
}

export interface MemoryStalls {
  /** What memory adds to the pipeline's time. */
  parts: Part[];
  /** Present when memory, and not the pipeline, sets the pace. */
  bottleneck: Part | undefined;
  banks: BankTime[];
  streams: number;
  interconnectWords: number;
}

/** With one more of memory's troubles counted: `ns` is what memory alone then needs, and `phaseNs` the phase's time. */
interface Step extends Part {
  phaseNs: number;
}

/**
 * The pipeline and memory work at once, so the slower one decides. The wait is split by asking what the phase would
 * take if only the wanted bytes moved, then with whole words, then with streams in each other's way, then with atomics.
 */
export function memoryStalls(
  { pipelineNs, ports, busiestShare }: Phase,
  board: FpgaBoard,
  clockMhz: number,
): MemoryStalls {
  const { memory } = board;
  const limitsOf = (some: Port[]): MemoryLimits => new MemoryLimits(some, memory, 1000 / clockMhz, busiestShare);
  const plain = ports.filter((port) => port.unit.kind !== 'atomic');
  const atomics = ports.filter((port) => port.unit.kind === 'atomic');
  const wanted = plain.map((port) => wantedOnly(port, memory.wordBytes));
  const all = [...plain, ...atomics.flatMap(atomicPorts)];
  const real = limitsOf(plain);
  const whole = atomics.length > 0 ? limitsOf(all) : real;

  const moving = ({ movingNs }: MemoryLimits) => ({ ns: movingNs, phaseNs: movingNs });
  const serving = (limits: MemoryLimits) => ({ ns: limits.servingNs, phaseNs: limits.withPipeline(pipelineNs) });
  const steps: Step[] = [
    { id: 'memory-bandwidth', ...moving(limitsOf(wanted)), describe: () => describeBandwidth(wanted, board, clockMhz) },
    { id: 'memory-waste', ...moving(real), describe: () => describeWaste(plain, memory.wordBytes) },
    { id: 'memory-locality', ...serving(real), describe: () => describeLocality(plain, real.interconnectWords > 0) },
    { id: 'atomics', ...serving(whole), describe: () => describeAtomics(atomics) },
  ];

  let reachedNs = pipelineNs;
  const parts = steps.map(({ id, phaseNs, describe }): Part => {
    const ns = Math.max(0, phaseNs - reachedNs);
    reachedNs += ns;
    return { id, ns, describe };
  });
  return {
    parts,
    bottleneck: maxOf(steps, (step) => step.ns) > pipelineNs ? maxBy(parts, (part) => part.ns) : undefined,
    banks: whole.banks,
    streams: effectiveStreams(all),
    interconnectWords: whole.interconnectWords,
  };
}

function wantedOnly(port: Port, wordBytes: number): Port {
  const wanted = port.requestedBytes / wordBytes;
  return { ...port, words: Math.min(port.words, wanted), touchedWords: Math.min(port.touchedWords, wanted) };
}
