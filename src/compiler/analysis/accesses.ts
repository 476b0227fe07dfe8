import { accessSize, sizeOf } from '../ir/layout.js';
import type { AddressSpace, Block, Instruction, Value } from '../ir/types.js';
import type { AffineExpr, AffineExprs } from './affine.js';
import { constantOf, type KernelGraph } from './graph.js';
import { isAllocation, mayAlias, type UnderlyingObject, type UnderlyingObjects } from './pointers.js';

export type Direction = 'read' | 'write';

/** Reads or writes of one run of bytes that the compiler serves through one port. */
export interface Access {
  /** Lowest address first. */
  instructions: Instruction[];
  /** The first of them in the pipeline. */
  leader: Instruction;
  /** Entered at least as often as any of them runs. */
  block: Block;
  direction: Direction;
  space: AddressSpace;
  roots: UnderlyingObject[];
  pointer: Value;
  address: AffineExpr;
  /** The same for accesses whose addresses differ by a constant. */
  key: string;
  bytes: number;
}

/** A copy or fill of unknown length moves this much at a time. */
const UNKNOWN_LENGTH_BYTES = 4;

export function conflicts(first: Access, second: Access): boolean {
  return first.space === second.space && mayAlias(first.roots, second.roots);
}

function touches(instruction: Instruction, roots: UnderlyingObjects): [Direction, Value, number][] {
  const [first, second, third] = instruction.operands;
  const moved = (bytes: number): [Direction, Value, number][] => [
    ['read', second, bytes],
    ['write', first, bytes],
  ];
  switch (instruction.op) {
    case 'load':
      return [['read', first, accessSize(instruction.type)]];
    case 'store':
    case 'atomic':
      return [['write', first, accessSize(second.type)]];
    case 'fill':
      return [['write', first, constantOf(third) || UNKNOWN_LENGTH_BYTES]];
    case 'copy':
      return moved(constantOf(third) || UNKNOWN_LENGTH_BYTES);
    case 'groupCopy':
      return moved(instruction.elementBytes);
    case 'channel': {
      const [item] = roots.of(second).filter(isAllocation);
      return [[instruction.direction === 'read' ? 'write' : 'read', second, item ? sizeOf(item.allocated) : 1]];
    }
    case 'call': {
      const pointer = instruction.operands.find(({ type }) => type.kind === 'pointer');
      if (!pointer || !/^(fract|frexp|modf|remquo|sincos|lgamma_r)/.test(instruction.name)) return [];
      return [['write', pointer, accessSize(first.type)]];
    }
    default:
      return [];
  }
}

/** One access for each pointer that an instruction goes through, in pipeline order. */
export function findAccesses(graph: KernelGraph, roots: UnderlyingObjects, forms: AffineExprs): Access[] {
  return graph.instructions.flatMap((leader) =>
    touches(leader, roots).map(([direction, pointer, bytes]): Access => {
      const address = forms.of(pointer);
      return {
        instructions: [leader],
        leader,
        block: leader.block,
        direction,
        space: pointer.type.kind === 'pointer' ? pointer.type.space : 'global',
        roots: roots.of(pointer),
        pointer,
        address,
        key: forms.keyOf(address),
        bytes,
      };
    }),
  );
}
