import type { BoardMemory } from '../../boards/board.js';
import { maxOf, sumOf } from '../../support/collections.js';
import { chanceOfAll, ratio } from '../../support/numbers.js';
import type { Load } from './types.js';

/** Rounding must not leave a resource that is full looking as if it had room. */
const FULL = 1 - 1e-12;

/** The speed of each command, as a share of its speed alone. */
export function sharedRates(running: readonly Load[], memory: BoardMemory): number[] {
  if (running.length === 1) return [1];
  const weights = running.map((demand) => sumOf(demand.bankLoad, (load) => load));
  const loads = running.map((demand, self) => {
    // A command that uses memory less than this one does disturbs it less.
    const otherStreams = sumOf([...running.keys()], (other) =>
      other === self ? 0 : (running[other].traffic?.streams ?? 1) * Math.min(1, ratio(weights[other], weights[self])),
    );
    return loadsAmongOthers(demand, otherStreams, memory);
  });
  return fairRates(loads);
}

/** What a command at full speed takes of each bank, of the paths that banks share, and of a GPU's compute units. */
function loadsAmongOthers(
  { bankLoad, computeLoad, traffic }: Load,
  otherStreams: number,
  memory: BoardMemory,
): number[] {
  // The chance that one of the other streams has closed a stream's row by the time of its next burst.
  const evicted = 1 - chanceOfAll(1 - 1 / memory.openRows, otherStreams);
  const banks = Array.from(
    { length: memory.banks },
    (_, bank) => (bankLoad[bank] ?? 0) + (traffic?.rowExposure[bank] ?? 0) * evicted,
  );
  return [...banks, ...(traffic?.pathLoad ?? [0, 0]), computeLoad];
}

/**
 * Max-min fairness. Arbiters take turns, so each command gets the same share of the resource that it needs most, and one that needs less
 * than its share runs at full speed. Shares rise together until a command is satisfied or a resource of its is full.
 */
function fairRates(loads: number[][]): number[] {
  const resources = [...loads[0].keys()];
  const commands = loads.map((load) => ({ load, need: maxOf(load, (share) => share), rate: 1 }));
  const used = resources.map(() => 0);
  let rising = commands.filter((command) => command.need > 0);
  let share = 0;
  while (rising.length > 0) {
    const slopes = resources.map((resource) => sumOf(rising, ({ load, need }) => load[resource] / need));
    const step = Math.min(
      ...rising.map(({ need }) => need - share),
      ...resources.map((resource) => (slopes[resource] > 0 ? (1 - used[resource]) / slopes[resource] : Infinity)),
    );
    share += step;
    for (const resource of resources) used[resource] += step * slopes[resource];
    for (const command of rising) command.rate = share >= command.need * FULL ? 1 : share / command.need;
    rising = rising.filter(({ load, rate }) => rate < 1 && resources.every((at) => load[at] === 0 || used[at] < FULL));
  }
  return commands.map((command) => command.rate);
}
