import type { Instruction, Value } from '../ir/types.js';
import { constantOf, type KernelGraph } from './graph.js';
import { isAllocation, type UnderlyingObjects } from './pointers.js';

/** A set of the things that a value changes with: three local ids, three group ids, and time. */
export type IdDependence = number;

export const LOCAL_X = 0b000_001;
export const GROUP_X = 0b001_000;
export const ANY_ID: IdDependence = 0b111_111;
export const ANY_LOCAL_ID: IdDependence = 0b000_111;
/** SIMD lanes are work-items that are neighbours in x. */
const LANE: IdDependence = LOCAL_X;
/** Loop iterations and the contents of memory. */
const TIME: IdDependence = 0b1_000_000;

function ownDependence(instruction: Instruction): IdDependence {
  switch (instruction.op) {
    case 'workItem': {
      const dimension = instruction.operands.length > 0 ? constantOf(instruction.operands[0]) : 0;
      const local = dimension === undefined ? ANY_LOCAL_ID : (LOCAL_X << dimension) & ANY_LOCAL_ID;
      if (instruction.query === 'local_id') return local;
      if (instruction.query === 'group_id') return local * GROUP_X;
      return instruction.query === 'global_id' ? local | (local * GROUP_X) : 0;
    }
    case 'atomic':
    case 'channel':
      return ANY_ID | TIME;
    case 'load':
    case 'phi':
      return TIME;
    default:
      return 0;
  }
}

/** Finds what each value changes with, through data, branches and private memory. */
export class IdDependences {
  private readonly masks: IdDependence[] = [];

  constructor(graph: KernelGraph, roots: UnderlyingObjects) {
    const followers = new Map<Instruction, Instruction[]>();
    const link = (source: Instruction, follower: Instruction): void => {
      const known = followers.get(source);
      if (known) known.push(follower);
      else followers.set(source, [follower]);
    };
    for (const instruction of graph.instructions) {
      this.masks[instruction.index] = ownDependence(instruction);
      if (instruction.op === 'phi') {
        const branches = graph.carryingLoop(instruction) ? [] : graph.controllersOf(instruction.block);
        for (const branch of branches) link(branch, instruction);
      } else if (['store', 'copy', 'fill', 'channel', 'call'].includes(instruction.op)) {
        const written = instruction.operands.flatMap((operand) => roots.of(operand)).filter(isAllocation);
        for (const allocation of written) {
          for (const source of [instruction, ...graph.controllersOf(instruction.block)]) link(source, allocation);
        }
      }
    }
    const pending = new Set(graph.instructions);
    for (const source of pending) {
      pending.delete(source);
      for (const target of [...graph.usersOf(source), ...(followers.get(source) ?? [])]) {
        const merged = this.of(target) | this.of(source);
        if (merged !== this.of(target)) pending.add(target);
        this.masks[target.index] = merged;
      }
    }
  }

  /** 0 for a value that is fixed for the whole launch. */
  of(value: Value): IdDependence {
    return value.kind === 'instruction' ? this.masks[value.index] : 0;
  }

  differsByLane(value: Value): boolean {
    return (this.of(value) & LANE) !== 0;
  }
}
