import type { FpgaBoard } from '../../boards/board.js';
import { leadsOutside } from '../../compiler/channels/rules.js';
import type { Program, Value, Variable } from '../../compiler/ir/types.js';
import { product } from '../../support/numbers.js';
import { type Inventory, mergeInventories, priceOf, ramBlocksFor } from './area/parts.js';
import type { DesignLog } from './design-log.js';
import type { ChannelDesign } from './types.js';

/** Assumed: a FIFO of up to this many items is built from logic. */
const MAX_REGISTER_DEPTH = 8;

function channelOf(address: Value): Variable | undefined {
  if (address.kind === 'variable') return address.variable;
  return address.kind === 'instruction' && address.op === 'address' ? channelOf(address.operands[0]) : undefined;
}

/** The FIFO of each channel that some kernel calls. The compiler has already checked who may call it. */
export function buildChannels(program: Program, board: FpgaBoard, log: DesignLog): ChannelDesign[] {
  const callers = new Map<Variable | undefined, Record<'read' | 'write', Set<string>>>();
  for (const { name, blocks } of program.kernels) {
    for (const call of blocks.flatMap(({ instructions }) => instructions)) {
      if (call.op !== 'channel') continue;
      const variable = channelOf(call.operands[0]);
      if (!callers.has(variable)) callers.set(variable, { read: new Set(), write: new Set() });
      callers.get(variable)?.[call.direction].add(name);
    }
  }
  return program.variables.flatMap((variable): ChannelDesign[] => {
    const ends = callers.get(variable);
    if (!variable.channel || !ends) return [];
    const isInside = !leadsOutside(variable);
    if (isInside && ends.read.size === 0)
      log.warn(variable.location, `channel '${variable.name}' is written but never read`);
    if (isInside && ends.write.size === 0)
      log.warn(variable.location, `channel '${variable.name}' is read but never written`);
    const { dimensions, itemBytes, depth } = variable.channel;
    const count = product(dimensions);
    const inRam = depth > MAX_REGISTER_DEPTH;
    const fifo: Inventory = inRam
      ? { channel: 3, ramBlock: ramBlocksFor(board, 8 * itemBytes, depth) }
      : { channel: 1, registerBit: 8 * itemBytes * Math.max(depth, 1) };
    return [
      {
        variable,
        count,
        widthBytes: itemBytes,
        depth,
        implementation: inRam ? 'ram' : 'registers',
        writers: [...ends.write],
        readers: [...ends.read],
        area: priceOf(mergeInventories([fifo], count)),
      },
    ];
  });
}
