import { ControlFlow } from '../ir/control-flow.js';
import type { Block, Instruction, Kernel, Triple, Value, Variable } from '../ir/types.js';

/** An integer, zero-extended, or an address whose offset may be unknown. */
type Known = bigint | { variable: Variable; offset: number | undefined };

export interface ChannelCall {
  instruction: Instruction & { op: 'channel' };
  /** Undefined when the choice of variable is left to run time. */
  variable?: Variable;
  /** Undefined when an index is left to run time. */
  offset?: number;
}

function bitsOf({ type }: Value): number {
  return type.kind === 'int' ? type.bits : 64;
}

/**
 * Finds the channel calls that one copy of a kernel can make, by folding what its compute id settles. A call behind a
 * branch that depends on the id and is not settled is left out: the vendor's optimiser may well prove it dead.
 */
export class ChannelCallFinder {
  private readonly flow: ControlFlow<Block>;
  private readonly known = new Map<Value, Known | undefined>();
  /** For each block that can run, the blocks that can jump to it. */
  private readonly entered = new Map<Block, Set<Block>>();
  private readonly dependsOnId = new Set<Value>();
  private computeId: Triple = [0, 0, 0];

  constructor(kernel: Kernel) {
    this.flow = new ControlFlow(kernel.blocks[0]);
    const instructions = this.flow.order.flatMap((block) => block.instructions);
    for (let size = -1; size < this.dependsOnId.size; ) {
      size = this.dependsOnId.size;
      for (const instruction of instructions) {
        const isId = instruction.op === 'workItem' && instruction.query === 'compute_id';
        // A counter depends on the id if the number of its loop's iterations does.
        const branches =
          instruction.op === 'phi' ? instruction.incoming.flatMap((block) => block.instructions.slice(-1)) : [];
        const follows =
          instruction.op !== 'channel' &&
          [...instruction.operands, ...branches].some((input) => this.dependsOnId.has(input));
        if (isId || follows) this.dependsOnId.add(instruction);
      }
    }
  }

  callsOf(computeId: Triple): ChannelCall[] {
    this.computeId = computeId;
    this.known.clear();
    this.entered.clear();
    this.entered.set(this.flow.order[0], new Set());
    const calls: ChannelCall[] = [];
    const sure = new Set([this.flow.order[0]]);
    for (const block of this.flow.order) {
      if (!this.entered.has(block)) continue;
      for (const instruction of block.instructions) {
        this.known.set(instruction, this.evaluate(instruction));
        if (instruction.op !== 'channel' || !sure.has(block)) continue;
        const address = this.valueOf(instruction.operands[0]);
        calls.push({ instruction, ...(typeof address === 'object' ? address : {}) });
      }
      const targets = this.targetsOf(block);
      const isOpen = targets.length > 1 && this.dependsOnId.has(block.instructions[block.instructions.length - 1]);
      for (const target of targets) {
        this.entered.set(target, (this.entered.get(target) ?? new Set<Block>()).add(block));
        if (sure.has(block) && !isOpen) sure.add(target);
      }
    }
    return calls;
  }

  private valueOf(value: Value): Known | undefined {
    if (value.kind === 'int') return value.value;
    if (value.kind === 'variable') return { variable: value.variable, offset: value.offset };
    return this.known.get(value);
  }

  private targetsOf({ instructions, successors }: Block): Block[] {
    const terminator = instructions[instructions.length - 1];
    const selector = terminator.operands.length > 0 ? this.valueOf(terminator.operands[0]) : undefined;
    if (typeof selector !== 'bigint') return successors;
    return [successors[terminator.op === 'switch' ? terminator.cases.indexOf(selector) + 1 : Number(selector === 0n)]];
  }

  private evaluate(instruction: Instruction): Known | undefined {
    const operands = instruction.operands.map((operand) => this.valueOf(operand));
    switch (instruction.op) {
      case 'phi': {
        const { block, incoming } = instruction;
        const mayArrive = (source: Block): boolean =>
          this.flow.position(source) >= this.flow.position(block) || this.entered.get(block)?.has(source) === true;
        const [first, ...others] = operands.filter((_, position) => mayArrive(incoming[position]));
        return others.every((other) => other === first) ? first : undefined;
      }
      case 'select':
        return operands[0] === undefined ? undefined : operands[operands[0] === 0n ? 2 : 1];
      case 'freeze':
        return operands[0];
      case 'address':
        return this.evaluateAddress(instruction, operands);
      case 'workItem':
        if (instruction.query !== 'compute_id' || operands[0] === undefined) return undefined;
        return BigInt(this.computeId[Number(operands[0])] ?? 0);
      default: {
        if (instruction.type.kind !== 'int' || !operands.every((operand) => typeof operand === 'bigint'))
          return undefined;
        const result = operands.length > 0 ? fold(instruction, operands) : undefined;
        return result === undefined ? undefined : BigInt.asUintN(instruction.type.bits, BigInt(result));
      }
    }
  }

  private evaluateAddress(
    address: Instruction & { op: 'address' },
    [base, ...indices]: (Known | undefined)[],
  ): Known | undefined {
    if (typeof base !== 'object') return undefined;
    let offset = (base.offset ?? Number.NaN) + address.offset;
    for (const [position, index] of indices.entries()) {
      const signed =
        typeof index === 'bigint' ? BigInt.asIntN(bitsOf(address.operands[position + 1]), index) : Number.NaN;
      offset += Number(signed) * address.scales[position];
    }
    return { variable: base.variable, offset: Number.isNaN(offset) ? undefined : offset };
  }
}

function fold(instruction: Instruction, [a, b = 0n]: bigint[]): bigint | boolean | undefined {
  const bits = bitsOf(instruction.operands[0]);
  const [signedA, signedB] = [BigInt.asIntN(bits, a), BigInt.asIntN(bits, b)];
  if (instruction.op === 'icmp') {
    const [left, right] = instruction.predicate.startsWith('s') ? [signedA, signedB] : [a, b];
    const outcomes = {
      eq: left === right,
      ne: left !== right,
      gt: left > right,
      ge: left >= right,
      lt: left < right,
      le: left <= right,
    };
    return outcomes[instruction.predicate.slice(-2) as keyof typeof outcomes];
  }
  const shift = b % BigInt(bits);
  const results: Partial<Record<Instruction['op'], bigint>> = {
    add: a + b,
    sub: a - b,
    mul: a * b,
    and: a & b,
    or: a | b,
    xor: a ^ b,
    shl: a << shift,
    lshr: a >> shift,
    ashr: signedA >> shift,
    zext: a,
    trunc: a,
    sext: signedA,
    ...(b === 0n ? {} : { udiv: a / b, urem: a % b, sdiv: signedA / signedB, srem: signedA % signedB }),
  };
  return results[instruction.op];
}
