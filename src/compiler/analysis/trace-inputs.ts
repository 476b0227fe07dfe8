import type { Instruction, Kernel, Parameter, Value } from '../ir/types.js';

const READS_MEMORY = new Set<Instruction['op']>(['load', 'atomic', 'channel', 'printf', 'ptrtoint']);

/**
 * The parameters on which a kernel's branches and off-chip addresses depend: a backward slice from those. Two launches
 * that agree in them and in their range do the same work. Undefined if the contents of memory matter too.
 */
export function traceInputsOf(kernel: Kernel): Parameter[] | undefined {
  const slice = new Set<Value>(kernel.blocks.flatMap(({ instructions }) => instructions.flatMap(steeringOperands)));
  const parameters: Parameter[] = [];
  for (const value of slice) {
    if (value.kind === 'parameter') parameters.push(value);
    if (value.kind !== 'instruction') continue;
    if (READS_MEMORY.has(value.op)) return undefined;
    for (const operand of value.operands) slice.add(operand);
  }
  return parameters;
}

function steeringOperands({ op, operands }: Instruction): Value[] {
  if (op === 'br' || op === 'switch' || op === 'copy' || op === 'fill' || op === 'groupCopy') return operands;
  if (op !== 'load' && op !== 'store' && op !== 'atomic' && op !== 'call') return [];
  return operands.filter(({ type }) => type.kind === 'pointer' && type.space !== 'private' && type.space !== 'local');
}
