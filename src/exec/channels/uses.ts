import type { Kernel, SourceLocation, Value, Variable } from '../../compiler/ir/types.js';
import type { Direction } from './fifo.js';

/** One channel call in a kernel's source. */
export interface Use {
  kernel: Kernel;
  direction: Direction;
  variable: Variable;
  location: SourceLocation | undefined;
  /** Undefined when the index into the channel array is not a constant. */
  offset: number | undefined;
}

const usesByKernel = new WeakMap<Kernel, Use[]>();

export function usesOf(kernel: Kernel): Use[] {
  let uses = usesByKernel.get(kernel);
  if (!uses) {
    uses = kernel.blocks
      .flatMap((block) => block.instructions)
      .flatMap((call) =>
        call.op === 'channel'
          ? targetsOf(call.operands[0]).map((target) => ({
              kernel,
              direction: call.direction,
              location: call.location,
              ...target,
            }))
          : [],
      );
    usesByKernel.set(kernel, uses);
  }
  return uses;
}

function targetsOf(channel: Value): Pick<Use, 'variable' | 'offset'>[] {
  if (channel.kind === 'variable') return [{ variable: channel.variable, offset: channel.offset }];
  const sources = new Set<Value>([channel]);
  for (const source of sources) {
    if (source.kind !== 'instruction') continue;
    for (const operand of source.operands) if (operand.type.kind === 'pointer') sources.add(operand);
  }
  return [...sources].flatMap((source) =>
    source.kind === 'variable' ? [{ variable: source.variable, offset: undefined }] : [],
  );
}
