import type { BlockLoop } from '../../../compiler/analysis/graph.js';
import { placeOf } from '../../../compiler/analysis/remainders.js';
import type { Attributes, Block, Instruction } from '../../../compiler/ir/types.js';
import { maxOf, sumOf } from '../../../support/collections.js';
import type { KernelContext } from '../context.js';
import { numberAttribute } from '../shape.js';
import type { LoopDesign, LoopLimit, MemoryRecurrence } from '../types.js';
import { type Dependence, findDependences } from './dependences.js';
import type { Latencies } from './latencies.js';
import { explainRecurrence, linesOf } from './loop-limits.js';
import { criticalRecurrence, type Recurrence, ratioOf } from './recurrence.js';
import { latencyOf, type Schedule } from './schedule.js';

/** A block whose accesses need more than one cycle to get through their ports. */
export interface PortStall {
  cycles: number;
  limit: LoopLimit;
}

export interface LoopInputs {
  latencies: Latencies;
  scheduledLatencies: Latencies;
  schedule: Schedule;
  stalls: Map<Block, PortStall>;
}

/** The vendor's Stratix V log gives a loop around another an II of 2. */
const OUTER_LOOP_II = 2;
/**
 * The compiler lowers the clock to keep an II of 1, for nine adds and xors in its Best Practices Guide's example, which
 * is over 3 periods here. That it goes no further is assumed.
 */
const MAX_STRETCH = 4;
/** Stands for an inner loop's whole run, which no II covers. */
const WHOLE_LOOP = 1e6;
const NO_PRAGMAS: Attributes = new Map();

function pragmasOf({ header }: Pick<BlockLoop, 'header'>): Attributes {
  return header.loop?.pragmas ?? NO_PRAGMAS;
}

function raise(design: LoopDesign, ii: number, limit: LoopLimit | undefined): void {
  if (ii > design.ii) Object.assign(design, { ii, limit });
}

function pragmaLimit({ location }: LoopDesign, description: string): LoopLimit {
  return { kind: 'pragma', description, locations: location ? [location] : [], advice: undefined };
}

/** Whether a `loop_coalesce` further out reaches down to this loop. */
function isCoalesced(loop: BlockLoop): boolean {
  for (let outer = loop.parent, level = 2; outer; outer = outer.parent, level++) {
    const pragmas = pragmasOf(outer);
    if (pragmas.has('loop_coalesce') && level <= (numberAttribute(pragmas, 'loop_coalesce') ?? Infinity)) return true;
  }
  return false;
}

export function buildLoops(context: KernelContext, inputs: LoopInputs): LoopDesign[] {
  const { graph, shape, technology } = context;
  const designs = new Map<BlockLoop | undefined, LoopDesign>();
  const inOrder = graph.flow.loops.toSorted((a, b) => graph.spanOf(a)[0] - graph.spanOf(b)[0]);
  for (const loop of inOrder) {
    const { header, latches } = loop;
    const location = header.loop?.location ?? linesOf(header.instructions)[0];
    const unrolling = graph.kernel.unrollings.find(
      (asked) => placeOf(asked.location) === placeOf(location) && !asked.complete,
    );
    const design: LoopDesign = {
      header,
      blocks: [...loop.blocks],
      latches,
      parent: designs.get(loop.parent),
      children: [],
      location,
      schedule: shape.style === 'ndrange' ? 'interleaved' : 'pipelined',
      ii: 1,
      memoryRecurrence: undefined,
      reportedIi: undefined,
      latencyCycles: Math.max(latencyOf(inputs.schedule, loop), 1),
      entryCycles: 0,
      maxConcurrency: numberAttribute(pragmasOf(loop), 'max_concurrency') || Infinity,
      maxInterleaving: 1,
      serialRegions: [],
      threadCapacity: undefined,
      coalesced: isCoalesced(loop),
      unrollFactor: header.loop ? (unrolling?.factor ?? 1) : 1,
      remainder: graph.isRemainder(header),
      remainderOf: undefined,
      limit: undefined,
      slowLogic: undefined,
    };
    design.parent?.children.push(design);
    designs.set(loop, design);
    for (const block of loop.blocks) {
      const stall = graph.flow.loopOf(block) === loop ? inputs.stalls.get(block) : undefined;
      if (stall) raise(design, stall.cycles, stall.limit);
    }
    if (design.schedule === 'interleaved') {
      design.threadCapacity = design.latencyCycles;
      warnOfIgnoredIi(context, design);
      continue;
    }
    pipeline(context, inputs, loop, design);
    const speculated = numberAttribute(pragmasOf(loop), 'speculated_iterations') ?? technology.speculatedIterations;
    if (design.parent && !design.coalesced && !design.remainder) design.entryCycles = speculated * design.ii;
  }
  const loops = [...designs.values()];
  for (const rest of loops.filter(({ remainder }) => remainder)) {
    rest.remainderOf = loops.find(
      ({ remainder, parent, location }) =>
        !remainder && parent === rest.parent && placeOf(location) === placeOf(rest.location),
    );
  }
  return loops;
}

function warnOfIgnoredIi({ log }: KernelContext, design: LoopDesign): void {
  if (pragmasOf(design).has('ii')) {
    log.warn(design.location, '#pragma ii is ignored, because it applies only to single work-item kernels');
  }
}

/** Settles the II of a loop in a single work-item kernel, or that it is not pipelined. */
function pipeline(context: KernelContext, inputs: LoopInputs, loop: BlockLoop, design: LoopDesign): void {
  const { latencies, scheduledLatencies } = inputs;
  const pragmas = pragmasOf(loop);
  const separate = loop.children.filter((child) => !isCoalesced(child) && !context.graph.isRemainder(child.header));
  const dependences = findDependences(context, latencies, loop);
  const serialReason =
    pragmas.has('disable_loop_pipelining') || design.maxConcurrency === 1
      ? pragmaLimit(design, 'a pragma allows only one iteration at a time')
      : findSerialReason(context, loop, separate, dependences);
  const asked = numberAttribute(pragmas, 'ii');
  let least = design.ii;
  let logic: Recurrence<Dependence> | undefined;
  if (serialReason) {
    Object.assign(design, { schedule: 'serial', ii: design.latencyCycles, maxConcurrency: 1, limit: serialReason });
    least = design.ii;
  } else {
    const natural = criticalRecurrence<Instruction, Dependence>(dependences);
    const isLogic = natural?.cycle.every(({ latency }) => latency < 1);
    if (natural && isLogic && (asked !== undefined || natural.ii <= MAX_STRETCH)) logic = natural;
    const recurrence = logic ? registeredRecurrence(dependences) : natural;
    if (recurrence) raise(design, recurrence.ii, explainRecurrence(context, latencies, recurrence));
    least = design.ii;
    if (recurrence?.cycle.some(({ to }) => scheduledLatencies.of(to) > latencies.of(to))) {
      design.reportedIi = criticalRecurrence(findDependences(context, scheduledLatencies, loop))?.ii;
      least = Math.max(least, design.reportedIi ?? 1);
      design.memoryRecurrence = memoryRecurrenceOf(inputs, dependences, recurrence.cycle);
    }
    if (separate.length > 0 && asked === undefined) {
      raise(design, OUTER_LOOP_II, {
        kind: 'inner-loop',
        description: 'it holds another loop',
        locations: [],
        advice: undefined,
      });
    }
    const throttle = pragmaLimit(design, `max_concurrency allows ${design.maxConcurrency} iterations at a time`);
    if (separate.length === 0) raise(design, Math.ceil(design.latencyCycles / design.maxConcurrency), throttle);
  }
  if (asked !== undefined) obeyIi(context, design, asked, least);
  if (logic && logic.ii > design.ii) {
    design.slowLogic = {
      periods: ratioOf(logic.cycle) / design.ii,
      limit: explainRecurrence(context, latencies, logic),
    };
  }
}

function memoryRecurrenceOf(
  { latencies, scheduledLatencies }: LoopInputs,
  dependences: Dependence[],
  cycle: Dependence[],
): MemoryRecurrence | undefined {
  const waits = ({ to }: Dependence): boolean => scheduledLatencies.of(to) > latencies.of(to);
  const carried = cycle.find((edge) => edge.memory && edge.distance > 0)?.memory;
  const load = carried?.read.leader ?? cycle.find(waits)?.to;
  const withoutWaits = dependences.map((edge) => (waits(edge) ? { ...edge, latency: 0 } : edge));
  return (
    load && {
      load,
      store: carried?.write.leader,
      distance: sumOf(cycle, ({ distance }) => distance),
      logicCycles: Math.ceil(sumOf(cycle, (edge) => (waits(edge) ? 0 : edge.latency))),
      otherIi: criticalRecurrence<Instruction, Dependence>(withoutWaits)?.ii ?? 1,
    }
  );
}

/** A slower clock lets more plain logic into a cycle. Registered operators keep their stages. */
function registeredRecurrence(dependences: Dependence[]): Recurrence<Dependence> | undefined {
  const edges = dependences.map((edge) => (edge.latency < 1 ? { ...edge, latency: 0 } : edge));
  return criticalRecurrence<Instruction, Dependence>(edges);
}

function obeyIi({ log }: KernelContext, design: LoopDesign, asked: number, least: number): void {
  if (asked < least) {
    const cause = design.limit?.description ?? 'an II is at least 1';
    log.error(design.location, `#pragma ii ${asked} cannot be met: the least II is ${least}, because ${cause}`);
  }
  raise(design, asked, pragmaLimit(design, `#pragma ii asks for ${asked}`));
}

function findSerialReason(
  context: KernelContext,
  loop: BlockLoop,
  inner: BlockLoop[],
  dependences: Dependence[],
): LoopLimit | undefined {
  if (inner.length === 0) return undefined;
  const advice = 'Merge the loops with #pragma loop_coalesce, or unroll the inner one.';
  const limit = (description: string, child: BlockLoop): LoopLimit => {
    const location = child.header.loop?.location;
    return { kind: 'inner-loop', description, locations: location ? [location] : [], advice };
  };
  const uneven = inner.find((child) => !hasSteadyTripCount(context, child, loop));
  if (uneven) return limit('the trip count of an inner loop varies, so iterations could get out of order', uneven);

  const holderOf = ({ block }: Instruction): BlockLoop | undefined => inner.find(({ blocks }) => blocks.has(block));
  const weighted = dependences.map((edge) => ({ ...edge, latency: holderOf(edge.to) ? WHOLE_LOOP : 0 }));
  const cycle = criticalRecurrence<Instruction, Dependence>(weighted)?.cycle ?? [];
  const holder = cycle.map(({ to }) => holderOf(to)).find((child) => child !== undefined);
  return holder && limit('each iteration needs what an inner loop of the one before produces', holder);
}

/** The count is steady when both sides of each exit test move alike from one outer iteration to the next. */
function hasSteadyTripCount(
  { graph, forms, strides, idDependences }: KernelContext,
  inner: BlockLoop,
  outer: BlockLoop,
): boolean {
  return graph.exitsOf(inner).every(({ operands: [test] }) => {
    if (test.kind !== 'instruction' || !outer.blocks.has(test.block) || idDependences.of(test) === 0) return true;
    if (test.op !== 'icmp') return false;
    const [left, right] = test.operands.map((side) => strides.acrossIterations(forms.of(side), outer));
    return left === right;
  });
}

/** What one entry to a loop's header adds to a single work-item's time, beyond what its inner loops add. */
export function paceOf(design: LoopDesign): number {
  if (design.children.length === 0) return design.ii;
  if (design.schedule === 'serial') {
    // The latency passes once through each inner loop, which already pays an II for that iteration.
    const paid = sumOf(design.children, ({ ii, latencyCycles }) => Math.min(ii, latencyCycles));
    return Math.max(design.ii - paid, 1);
  }
  // An inner loop takes at least one cycle of the II, and may take all of it.
  return maxOf(design.children, ({ entryCycles }) => entryCycles, design.ii - 1);
}
