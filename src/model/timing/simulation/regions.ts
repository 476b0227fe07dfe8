import type { Block, Instruction } from '../../../compiler/ir/types.js';
import { maxOf } from '../../../support/collections.js';
import type { KernelDesign, LoadStoreUnit } from '../../design/types.js';

/** Units that start within this many cycles of each other, and do not wait for each other, are one stage. */
const STAGE_SPREAD_CYCLES = 32;

/** A load or store unit in the design's schedule, with idle memory. */
export interface ScheduledUnit {
  unit: LoadStoreUnit;
  start: number;
  cycles: number;
}

/** Units that work side by side, and the logic that follows them. */
export interface Stage {
  units: ScheduledUnit[];
  logicCycles: number;
}

/** The pipeline between two loop boundaries or barriers. Branches are flattened, so every thread passes all of it. */
export interface Region {
  stages: Stage[];
  /** Its longest path if global memory took no time. */
  logicCycles: number;
  /** The cycles for which a thread holds its busiest on-chip memory or channel. */
  issueCycles: number;
  end: number;
}

function isWaitedFor({ unit }: ScheduledUnit): boolean {
  return unit.direction === 'read' || unit.writeAck || unit.kind === 'atomic';
}

/** `instructions` are in pipeline order, and the region starts at cycle `begin` of the design's schedule. */
export function buildRegion(design: KernelDesign, instructions: Instruction[], begin: number): Region {
  const readyOf = ({ index }: Instruction): number => design.readyCycles[index] ?? begin;
  const end = Math.ceil(maxOf(instructions, readyOf, begin));
  const members = new Set(instructions);
  const scheduled = design.loadStoreUnits
    .filter((unit) => members.has(unit.instructions[0]))
    .map((unit): ScheduledUnit => {
      const inside = unit.instructions.filter((instruction) => members.has(instruction));
      const ready = maxOf(inside, readyOf);
      const start = maxOf(inside, (one) => startOf(design, one) ?? begin, begin);
      return { unit, start: Math.ceil(start), cycles: Math.max(Math.round(ready - start), 1) };
    });
  const blocks = new Set<Block>(instructions.map(({ block }) => block));
  return {
    stages: cutIntoStages(scheduled, begin, end),
    logicCycles: longestLogicPath(instructions, scheduled, readyOf, begin),
    issueCycles: maxOf(blocks, ({ index }) => design.blocks[index].issueCycles, 1),
    end,
  };
}

function startOf({ blocks }: KernelDesign, instruction: Instruction): number | undefined {
  const { offsetCycles, startCycles } = blocks[instruction.block.index];
  const start = startCycles.get(instruction);
  return start === undefined ? undefined : offsetCycles + start;
}

function cutIntoStages(scheduled: ScheduledUnit[], begin: number, end: number): Stage[] {
  const groups: ScheduledUnit[][] = [];
  for (const next of scheduled.toSorted((a, b) => a.start - b.start)) {
    const group = groups.at(-1) ?? [];
    const follows = group.some((other) => isWaitedFor(other) && next.start >= other.start + other.cycles);
    if (group.length === 0 || follows || next.start > group[0].start + STAGE_SPREAD_CYCLES) groups.push([next]);
    else group.push(next);
  }
  // The logic before the first units is counted after them, which saves a stage and takes the same time.
  const lead = (groups[0]?.[0].start ?? end) - begin;
  const stages = groups.map((units, index) => {
    const answered = units[0].start + maxOf(units, ({ cycles }) => cycles);
    const logicCycles = Math.max((groups[index + 1]?.[0].start ?? end) - answered, 0);
    return { units, logicCycles: logicCycles + (index === groups.length - 1 ? lead : 0) };
  });
  return stages.length > 0 ? stages : [{ units: [], logicCycles: lead }];
}

/** Each instruction's own latency is what the schedule adds to its last operand. */
function longestLogicPath(
  instructions: Instruction[],
  scheduled: ScheduledUnit[],
  readyOf: (instruction: Instruction) => number,
  begin: number,
): number {
  const offChip = new Set(scheduled.flatMap(({ unit }) => unit.instructions));
  const paths = new Map<unknown, number>();
  for (const instruction of instructions) {
    const operands = instruction.operands.filter((operand): operand is Instruction => paths.has(operand));
    // These may wait for a branch or a store, which their operands do not show.
    const isOpaque = offChip.has(instruction) || instruction.op === 'phi' || instruction.op === 'load';
    const own = isOpaque ? 0 : Math.max(readyOf(instruction) - maxOf(operands, readyOf, begin), 0);
    paths.set(instruction, own + maxOf(operands, (operand) => paths.get(operand) as number));
  }
  return Math.ceil(maxOf(paths.values(), (cycles) => cycles));
}
