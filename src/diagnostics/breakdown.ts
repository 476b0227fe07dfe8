import type { Demand, TimeBreakdown } from '../model/timing/types.js';
import type { CommandRecord } from '../runtime/observer.js';

/** Repeated commands share a demand, and splitting one is costly. */
const latest = new WeakMap<Demand, TimeBreakdown>();

/** The model's breakdown of a command that has ended, if the model timed it. Callers share it, so none may change it. */
export function breakdownOf(
  command: CommandRecord,
  durationNs = command.endNs - command.startNs - command.addedNs,
): TimeBreakdown | undefined {
  const { demand } = command;
  if (!demand) return undefined;
  const known = latest.get(demand);
  if (known?.durationNs === durationNs) return known;
  const breakdown = demand.breakDown(durationNs);
  latest.set(demand, breakdown);
  return breakdown;
}
