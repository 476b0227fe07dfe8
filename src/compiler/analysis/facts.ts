import type { Block, Instruction, Kernel, WorkItemQuery } from '../ir/types.js';

const GROUPING_QUERIES: WorkItemQuery[] = ['local_id', 'group_id', 'local_size', 'num_groups'];

function isBarrier({ op }: Instruction): boolean {
  return op === 'barrier' || op === 'groupCopy';
}

function revealsGrouping(instruction: Instruction): boolean {
  if (instruction.op === 'workItem') return GROUPING_QUERIES.includes(instruction.query);
  const usesLocalMemory = instruction.operands.some(({ type }) => type.kind === 'pointer' && type.space === 'local');
  return isBarrier(instruction) || usesLocalMemory;
}

/** What a kernel's code does as a whole. */
export function factsOf(blocks: Block[]): Pick<Kernel, 'hasBarrier' | 'seesGrouping' | 'usesChannels'> {
  const instructions = blocks.flatMap((block) => block.instructions);
  return {
    hasBarrier: instructions.some(isBarrier),
    seesGrouping: instructions.some(revealsGrouping),
    usesChannels: instructions.some(({ op }) => op === 'channel'),
  };
}
