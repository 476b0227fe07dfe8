import type { Instruction, SourceLocation } from '../../../compiler/ir/types.js';
import type { KernelContext } from '../context.js';
import { isOffChip } from '../memory/load-store-units.js';
import type { LoopLimit } from '../types.js';
import type { Dependence } from './dependences.js';
import type { Latencies } from './latencies.js';
import type { Recurrence } from './recurrence.js';

const MAX_LISTED = 4;

export function linesOf(instructions: Instruction[]): SourceLocation[] {
  const located = instructions.flatMap(({ location }) => (location?.line ? [location] : []));
  return [...new Map(located.map((location) => [`${location.file}:${location.line}`, location])).values()];
}

function listSteps(steps: string[]): string {
  const counts = new Map<string, number>();
  for (const step of steps) counts.set(step, (counts.get(step) ?? 0) + 1);
  const phrases = [...counts].map(([step, count]) => (count > 1 ? `${step} (${count} times)` : step));
  return new Intl.ListFormat('en-GB').format(phrases.slice(0, MAX_LISTED));
}

/** Says what the cycle of dependences that sets an II is made of, and how to break it. */
export function explainRecurrence(
  context: KernelContext,
  latencies: Latencies,
  { ii, cycle }: Recurrence<Dependence>,
): LoopLimit {
  const slow = cycle.filter(({ latency, to }) => latency >= 1 || (to.op === 'store' && latency > 0));
  const steps = (slow.length > 0 ? slow : cycle.filter(({ latency }) => latency > 0)).map(({ to }) => to);
  const through = listSteps(steps.map((step) => latencies.describe(step)));
  const locations = linesOf(steps);
  const onlyAccesses = steps.length > 1 && steps.every(({ op }) => op === 'load' || op === 'store');
  const memory = cycle.find(
    (edge) => edge.memory && ((edge.distance > 0 && edge.latency >= 1) || onlyAccesses),
  )?.memory;
  if (memory) {
    const [written, read] = [memory.from, memory.to].map(({ roots }) => roots[0]?.name ?? 'a pointer');
    const promise = 'If no iteration reads what a recent one wrote, say so with #pragma ivdep.';
    const hazard =
      memory.to.direction === 'read' ? 'read what an earlier one wrote' : 'overwrite what an earlier one uses';
    const description = `each iteration may ${hazard}, so it waits for ${through}`;
    if (!isOffChip(memory.to)) {
      const advice = `Spread the updates over several copies of ${written}, or keep the latest in registers. ${promise}`;
      return { kind: 'on-chip-memory', description, locations, advice };
    }
    const advice =
      written === read
        ? `Keep the value in a private variable and store it after the loop. ${promise}`
        : `Declare ${read} and ${written} restrict, if they are never the same buffer.`;
    return { kind: 'global-memory', description, locations, advice };
  }
  if (cycle.some(({ from, distance }) => distance > 0 && (from.op === 'br' || from.op === 'switch'))) {
    return {
      kind: 'data',
      description: `whether the loop goes on depends on ${through}`,
      locations,
      advice:
        'Loop a fixed number of times, or let iterations start before the test is known with #pragma speculated_iterations.',
    };
  }
  const [name] = cycle.flatMap(({ to }) => (to.op === 'phi' && to.name) || []);
  const description = `${name ?? 'a value'} is carried from one iteration to the next through ${through}`;
  return { kind: 'data', description, locations, advice: dataAdvice(context, steps, ii) };
}

function dataAdvice({ operators, technology, options }: KernelContext, steps: Instruction[], ii: number): string {
  const classes = steps.map((step) => operators.of(step).operationClass ?? '');
  if (!classes.every((name) => name.endsWith('Add'))) {
    return 'Take work out of the carried path, or interleave independent computations in the loop.';
  }
  const relax = steps.length > 1 && !options.fpRelaxed ? 'Build with -fp-relaxed, so that the adds form a tree. ' : '';
  const hasAccumulator = technology.hardFloat && classes[0].startsWith('float');
  const accumulate = hasAccumulator
    ? ' A sum that starts at 0 and adds in every iteration takes one cycle on this chip.'
    : '';
  const depth = Math.ceil(ii / steps.length);
  return `${relax}If it is a sum, keep ${depth} partial sums in a shift register and add them after the loop.${accumulate}`;
}
