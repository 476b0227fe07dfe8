import type { FpgaBoard } from '../../../boards/board.js';
import type { Instruction } from '../../../compiler/ir/types.js';
import { maxOf, sumOf } from '../../../support/collections.js';
import type { KernelContext } from '../context.js';
import { type BuiltMemory, bundlesInGroup } from '../memory/memories.js';
import { delayLine } from '../memory/shift-registers.js';
import { isShared } from '../scheduling/blocks.js';
import type { Schedule } from '../scheduling/schedule.js';
import type { KernelDesign, LoadStoreUnit } from '../types.js';
import { type Inventory, mergeInventories, ramBlocksFor } from './parts.js';

export interface NamedInventory {
  name: string;
  inventory: Inventory;
}

export interface KernelHardware {
  schedule: Schedule;
  units: LoadStoreUnit[];
  memories: BuiltMemory[];
  groupsInFlight: number;
}

/** Assumed: a value that waits longer than this goes through a FIFO instead of a register for each cycle. */
const MAX_REGISTER_STAGES = 3;
/** Assumed: and a FIFO deeper than this is in a RAM block. */
const MAX_LOGIC_FIFO_STAGES = 32;
/** Assumed, as recalled from the vendor's papers on fused datapaths: `-fpc` saves this share of a soft float operator. */
const ROUNDING_SHARE = 0.5;

/** The parts of all of a kernel's compute units, by what they are for. */
export function takeInventory(context: KernelContext, hardware: KernelHardware): NamedInventory[] {
  const { shape, board } = context;
  const inEachUnit: [string, Inventory[]][] = [
    ['arithmetic', [arithmetic(context)]],
    ['pipeline registers', pipelineRegisters(context, hardware.schedule)],
    ['loops and barriers', loopsAndBarriers(context, hardware.groupsInFlight)],
    ['load and store units', hardware.units.map((unit) => unitParts(unit, board))],
    ['on-chip memory', hardware.memories.map(({ inventory }) => inventory)],
  ];
  const constantCache = hardware.units.find(({ kind }) => kind === 'constant-cache');
  const cacheBlocks = constantCache ? ramBlocksFor(board, 32, constantCache.cacheBytes / 4) : 0;
  const control = shape.autorun
    ? { autorunUnit: shape.computeUnits }
    : { kernel: 1, computeUnit: shape.style === 'ndrange' ? shape.computeUnits : 0 };
  return [
    { name: 'control', inventory: control },
    ...inEachUnit.map(([name, parts]) => ({ name, inventory: mergeInventories(parts, shape.computeUnits) })),
    {
      name: 'constant cache',
      inventory: constantCache ? { burstLoad: 1, unitFifos: 1, interconnectPort: 1, ramBlock: cacheBlocks } : {},
    },
  ];
}

/** How many times the instruction is built. */
function lanesOf(context: KernelContext, instruction: Instruction): number {
  if (context.absent.has(instruction)) return 0;
  return isShared(context, instruction) ? 1 : context.simd;
}

/** A phi that only hands its value to the next one is a stage of a shift register. */
function isShiftStage({ graph }: KernelContext, instruction: Instruction): boolean {
  const loop = graph.carryingLoop(instruction);
  return loop !== undefined && graph.usersOf(instruction).every((user) => graph.carryingLoop(user) === loop);
}

function arithmetic(context: KernelContext): Inventory {
  const { graph, operators, options } = context;
  const isFloat = (instruction: Instruction): boolean =>
    /^(float|double)(Add|Multiply)/.test(operators.of(instruction).operationClass ?? '');
  const inventory = { logicAlm: 0, dsp: 0 };
  for (const instruction of graph.instructions) {
    if (isShiftStage(context, instruction)) continue;
    const { alms, dsps } = operators.of(instruction);
    const unrounded = options.fpc && isFloat(instruction) && graph.usersOf(instruction).every(isFloat);
    inventory.logicAlm += lanesOf(context, instruction) * alms * (unrounded ? 1 - ROUNDING_SHARE : 1);
    inventory.dsp += lanesOf(context, instruction) * dsps;
  }
  return inventory;
}

/** The bits that travel with each work-item or iteration. What is fixed for the launch does not travel. */
function movingBits(context: KernelContext, instruction: Instruction): number {
  const { idDependences, widths, operators, graph } = context;
  if (idDependences.of(instruction) === 0 || instruction.op === 'alloca' || isShiftStage(context, instruction))
    return 0;
  // A cast or a slice shares its operand's registers, unless it is what travels on in the operand's place.
  const [source] = instruction.operands;
  const isView =
    operators.of(instruction).operations === 0 && instruction.op !== 'load' && source?.kind === 'instruction';
  if (isView && graph.usersOf(source).length > 1) return 0;
  return widths.totalOf(instruction) * lanesOf(context, instruction);
}

function pipelineRegisters(context: KernelContext, { ready }: Schedule): Inventory[] {
  const { graph, operators, widths, board } = context;
  const inventory = { registerBit: 0, delayBit: 0 };
  let shiftBits = 0;
  for (const instruction of graph.instructions) {
    if (isShiftStage(context, instruction)) shiftBits += widths.totalOf(instruction);
    const region = graph.regions[instruction.index];
    if (context.absent.has(instruction)) continue;
    const users = graph.usersOf(instruction).filter((user) => graph.regions[user.index] === region);
    // An operator holds its operands inside itself, so the wait ends when its last operand is ready.
    const startOf = (user: Instruction): number =>
      maxOf(user.operands, (operand) =>
        operand.kind === 'instruction' && graph.precedes(operand, user) ? (ready[operand.index] ?? 0) : 0,
      );
    const wait = maxOf(users, startOf) - ready[instruction.index];
    const bits = movingBits(context, instruction);
    const { latency } = operators.of(instruction);
    inventory.registerBit += bits * (Math.min(Math.max(wait, 0), MAX_REGISTER_STAGES) + (latency < 1 ? latency : 0));
    if (wait > MAX_LOGIC_FIFO_STAGES) inventory.delayBit += bits;
  }
  return [inventory, delayLine(board, shiftBits / 8)];
}

/** By position: the bits of the values that were made earlier and are still needed. */
function liveBits(context: KernelContext): number[] {
  const { graph } = context;
  const changes = new Array<number>(graph.instructions.length + 1).fill(0);
  for (const [position, instruction] of graph.instructions.entries()) {
    const lastUse = (user: Instruction): number => {
      let end = graph.positions[user.index];
      for (let loop = graph.loopOf(user); loop && !loop.blocks.has(instruction.block); loop = loop.parent) {
        end = graph.spanOf(loop)[1] - 1;
      }
      return end;
    };
    const bits = movingBits(context, instruction);
    changes[position] += bits;
    changes[maxOf(graph.usersOf(instruction), lastUse, position)] -= bits;
  }
  let live = 0;
  return changes.map((change) => (live += change));
}

function loopsAndBarriers(context: KernelContext, groupsInFlight: number): Inventory[] {
  const { graph, board, shape } = context;
  const live = liveBits(context);
  const loops = graph.flow.loops.map((loop): Inventory => {
    if (graph.isRemainder(loop.header)) return {};
    const phis = loop.header.instructions.filter(({ op }) => op === 'phi').length;
    const bits = live[graph.spanOf(loop)[0] + Math.max(phis - 1, 0)];
    // Interleaved work-items each take their values round the loop. A single work-item's stand still.
    return shape.style === 'ndrange' ? { loop: 1, liveBit: bits, delayBit: bits } : { loop: 1, registerBit: bits };
  });
  const barriers = graph.instructions
    .filter(({ op }) => op === 'barrier')
    .map((barrier): Inventory => {
      const bits = live[graph.positions[barrier.index]];
      const depth = bundlesInGroup(context) * Math.min(groupsInFlight, 2);
      return { barrier: 1, liveBit: bits, ramBlock: ramBlocksFor(board, bits, depth) };
    });
  return [...loops, ...barriers];
}

function unitParts(unit: LoadStoreUnit, board: FpgaBoard): Inventory {
  if (unit.remainder) return {};
  const { kind, direction, widthBytes, copies } = unit;
  if (kind === 'constant-cache') return { constantPort: copies, unitByte: copies * widthBytes };
  // Most of a unit is registers and multiplexers as wide as the memory's word.
  const word = board.memory.wordBytes / 64;
  const parts: Inventory = { interconnectPort: word, unitByte: widthBytes };
  if (kind === 'atomic') parts.atomicUnit = 1;
  else if (kind !== 'burst-coalesced') parts.streamingUnit = 1;
  else if (unit.pattern === 'constant' && unit.cacheBytes === 0) parts.scalarUnit = 1;
  else Object.assign(parts, { [direction === 'read' ? 'burstLoad' : 'burstStore']: word, unitFifos: 1 });
  if (!unit.aligned) parts.realigner = word;
  if (unit.writeAck) parts.writeAck = word;
  if (unit.cacheBytes > 0) {
    Object.assign(parts, { loadCache: word, ramBlock: Math.ceil((8 * unit.cacheBytes) / board.ramBlockBits) });
  }
  return mergeInventories([parts], copies);
}

/** The rings that all kernels share, which a board's own logic does not include. A single bank needs none. */
export function interconnectOf({ memory }: FpgaBoard, kernels: KernelDesign[]): Inventory {
  const isUsed = kernels.some(({ loadStoreUnits }) => loadStoreUnits.length > 0);
  return isUsed && memory.banks > 1 ? { interconnectBank: (memory.banks * memory.wordBytes) / 64 } : {};
}

export function countPorts(units: LoadStoreUnit[]): number {
  return sumOf(units, ({ kind, copies, remainder }) => (remainder || kind === 'constant-cache' ? 0 : copies));
}
