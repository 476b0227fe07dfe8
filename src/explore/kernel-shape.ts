import { ControlFlow, type Loop } from '../compiler/ir/control-flow.js';
import type { Block, Instruction, Kernel, Parameter, Type, Value } from '../compiler/ir/types.js';

/** Operations that leave an index much as it was. */
const MILD = new Set(['trunc', 'zext', 'sext', 'freeze', 'add', 'sub', 'or', 'and']);
const MILD_STEPS = 4;

function instructionsOf(kernel: Kernel): Instruction[] {
  return kernel.blocks.flatMap((block) => block.instructions);
}

function dimensionOf(value: Value): number | undefined {
  if (value.kind !== 'instruction' || value.op !== 'workItem' || !/^(global|local|group)_id$/.test(value.query)) {
    return undefined;
  }
  const [dimension] = value.operands;
  return dimension.kind === 'int' ? Number(dimension.value) : 0;
}

/** The value, and what it was made from by casts and offsets. */
function origins(value: Value, steps = MILD_STEPS): Value[] {
  const isMild = value.kind === 'instruction' && MILD.has(value.op) && steps > 0;
  return isMild ? [value, ...value.operands.flatMap((operand) => origins(operand, steps - 1))] : [value];
}

/** How many dimensions the kernel reads ids of. */
export function dimensionsUsed(kernel: Kernel): number {
  const highest = instructionsOf(kernel).reduce((max, value) => Math.max(max, dimensionOf(value) ?? 0), 0);
  return Math.min(highest + 1, 3);
}

/** The dimension whose global id the kernel compares with the parameter, as in `if (x < width)`. */
export function guardedDimension(kernel: Kernel, parameter: Parameter): number | undefined {
  for (const { op, operands } of instructionsOf(kernel)) {
    const compared = op === 'icmp' ? operands.flatMap((operand) => origins(operand)) : [];
    if (!compared.includes(parameter)) continue;
    const id = compared.find(
      (value) => value.kind === 'instruction' && value.op === 'workItem' && value.query === 'global_id',
    );
    if (id) return dimensionOf(id);
  }
  return undefined;
}

/** The depth of the deepest nest of loops. */
export function loopDepth(kernel: Kernel): number {
  const depthOf = (loop: Loop<Block> | undefined): number => (loop ? depthOf(loop.parent) + 1 : 0);
  return new ControlFlow(kernel.blocks[0]).loops.reduce((deepest, loop) => Math.max(deepest, depthOf(loop)), 0);
}

/** The lengths of each `__local` array of the kernel, with the one that varies fastest first. */
export function localArrayShapes(kernel: Kernel): number[][] {
  const shapeOf = (type: Type): number[] => (type.kind === 'array' ? [...shapeOf(type.element), type.length] : []);
  return instructionsOf(kernel)
    .flatMap(({ operands }) => operands)
    .flatMap((value) =>
      value.kind === 'variable' && value.variable.space === 'local' ? [shapeOf(value.variable.type)] : [],
    );
}
