import type { Access } from '../../../compiler/analysis/accesses.js';
import type { Instruction, Value } from '../../../compiler/ir/types.js';
import type { KernelContext } from '../context.js';
import type { Storage } from '../memory/storage.js';
import { isExtremum, isMultiplyAdd, SELECT_LATENCY } from '../operators.js';
import type { LoadStoreUnit } from '../types.js';

/** Assumed: a barrier passes work-items through a FIFO, and a channel call through a handshake. */
const BARRIER_LATENCY = 12;
const CHANNEL_LATENCY = 0.3;
const INDEXED_REGISTER_LATENCY = 0.3;

/**
 * How long each instruction takes. `scheduled` gives global memory the stages that the compiler plans for, and
 * `unloaded` what one work-item alone would see.
 */
export class Latencies {
  private readonly memory = new Map<Instruction, { latency: number; description: string }>();

  constructor(
    private readonly context: KernelContext,
    units: LoadStoreUnit[],
    storage: Storage[],
    view: 'scheduled' | 'unloaded',
  ) {
    const { technology } = context;
    for (const { implementation, ports, name } of storage) {
      const latencyOf = ({ direction, leader }: Access): number => {
        if (implementation !== 'ram') return implementation === 'wires' ? 0 : INDEXED_REGISTER_LATENCY;
        if (leader.op === 'atomic') return technology.ramLoadLatency + technology.ramStoreLatency;
        return direction === 'read' ? technology.ramLoadLatency : technology.ramStoreLatency;
      };
      for (const port of ports) this.note(port, latencyOf(port), name);
    }
    for (const unit of units) {
      const waitsForMemory = unit.writeAck || unit.latencyCycles === technology.loadLatency;
      const planned = unit.writeAck ? technology.scheduledWriteAckLatency : technology.scheduledLoadLatency;
      const name = context.graph.kernel.parameters[unit.argument ?? -1]?.name ?? 'global memory';
      this.note(unit, view === 'scheduled' && waitsForMemory ? planned : unit.latencyCycles, name);
    }
  }

  of(instruction: Instruction): number {
    if (instruction.op === 'barrier') return BARRIER_LATENCY;
    if (instruction.op === 'channel') return CHANNEL_LATENCY;
    return this.memory.get(instruction)?.latency ?? this.context.operators.of(instruction).latency;
  }

  describe(instruction: Instruction): string {
    if (instruction.op === 'channel') return `a channel ${instruction.direction}`;
    return (this.memory.get(instruction) ?? this.context.operators.of(instruction)).description;
  }

  /** From one operand to the result. */
  from(operand: Value, instruction: Instruction): number {
    const { graph, technology, options } = this.context;
    if (operand.kind !== 'instruction') return this.of(instruction);
    // A shift register is one register after another, with no multiplexer on the critical path.
    if (instruction.op === 'phi') return operand.op === 'phi' || instruction.operands.length < 2 ? 0 : SELECT_LATENCY;
    const isAddend = isMultiplyAdd(instruction) && instruction.operands.indexOf(operand) === 2;
    const sums = (one: Instruction): boolean => one.op === 'fadd' || isMultiplyAdd(one);
    const reorders =
      (['add', 'xor', 'or', 'and'].includes(instruction.op) && operand.op === instruction.op) ||
      (isExtremum(instruction) && isExtremum(operand) && operand.name === instruction.name) ||
      (options.fpRelaxed === true && sums(operand) && (isAddend || instruction.op === 'fadd'));
    // A chain that may be reordered is built as a tree, with the value that arrives last added last.
    if (reorders && graph.usersOf(operand).length === 1) return 0;
    if (!isAddend) return this.of(instruction);
    const isDouble = this.context.operators.of(instruction).operationClass === 'doubleMultiplyAdd';
    return technology[isDouble ? 'double' : 'float'].add.latency;
  }

  private note(
    { instructions, direction }: Pick<Access, 'instructions' | 'direction'>,
    latency: number,
    name: string,
  ): void {
    const description = `${direction === 'read' ? 'a load from' : 'a store to'} ${name}`;
    for (const instruction of instructions) {
      if (latency >= (this.memory.get(instruction)?.latency ?? 0))
        this.memory.set(instruction, { latency, description });
    }
  }
}
