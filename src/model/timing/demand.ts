import { maxBy, sumOf } from '../../support/collections.js';
import { counted } from '../../support/format.js';
import { ratio } from '../../support/numbers.js';
import type { Cause, CauseId, Demand, KernelActivity, Operations, TimeBreakdown, Traffic } from './types.js';

/** A share of a command's time. Its words are put together only if somebody asks for them. */
export interface Part {
  id: CauseId;
  ns: number;
  describe(): string;
}

export interface Estimate {
  leadNs: number;
  parts: Part[];
  /** What sets the pace, where that is not simply the largest part. */
  bottleneck?: Part;
  /** How long each bank is kept busy. */
  bankNs: readonly number[];
  computeLoad?: number;
  traffic?: Traffic;
  operations(): Operations;
  /** The launch's units and ports. `stretch` is how much longer than alone it took. */
  activity?(durationNs: number, stretch: number): KernelActivity;
}

export function launchPart(launchNs: number, starts = 1): Part {
  const again = (): string => `, for each of ${counted(starts, 'work-item')} that this single work-item kernel got`;
  return {
    id: 'launch',
    ns: launchNs * starts,
    describe: () => `the start signal and the completion interrupt${starts > 1 ? again() : ''}`,
  };
}

export function noOperations(): Operations {
  return { float: 0, double: 0, integer: 0, bytesRead: 0, bytesWritten: 0, dramBytes: 0 };
}

export class EstimatedDemand<Kind extends Estimate = Estimate> implements Demand {
  readonly leadNs: number;
  readonly aloneNs: number;
  readonly bankLoad: number[];
  readonly computeLoad: number;
  readonly traffic: Traffic | undefined;

  constructor(readonly estimate: Kind) {
    this.leadNs = Math.round(estimate.leadNs);
    this.aloneNs = Math.ceil(sumOf(estimate.parts, (part) => part.ns));
    this.bankLoad = estimate.bankNs.map((ns) => Math.min(1, ratio(ns, this.aloneNs)));
    this.computeLoad = estimate.computeLoad ?? 0;
    this.traffic = estimate.traffic;
  }

  breakDown(durationNs: number): TimeBreakdown {
    const { estimate } = this;
    const contention: Part = {
      id: 'contention',
      ns: Math.max(0, durationNs - this.aloneNs),
      describe: () => 'other commands were using the device at the same time',
    };
    const own = estimate.bottleneck ?? maxBy(estimate.parts, (part) => part.ns);
    const bottleneck = contention.ns > this.aloneNs / 4 ? contention : own;
    const causes = [
      ...apportion(estimate.parts, durationNs - contention.ns),
      ...apportion([contention], contention.ns),
    ];
    return {
      durationNs,
      causes: causes.sort((a, b) => b.ns - a.ns),
      bottleneck: { id: bottleneck.id, description: bottleneck.describe() },
      operations: estimate.operations(),
      ...(estimate.activity && { kernel: estimate.activity(durationNs, durationNs / this.aloneNs) }),
    };
  }
}

/** One cause for each id, in whole nanoseconds that sum to the total. The largest part of each gives its words. */
function apportion(parts: Part[], totalNs: number): Cause[] {
  const scale = ratio(
    totalNs,
    sumOf(parts, (part) => part.ns),
  );
  const causes = [...new Set(parts.map((part) => part.id))].map((id): Cause => {
    const alike = parts.filter((part) => part.id === id);
    const ns = Math.round(sumOf(alike, (part) => part.ns) * scale);
    return { id, ns, description: ns > 0 ? maxBy(alike, (part) => part.ns).describe() : '' };
  });
  maxBy(causes, (cause) => cause.ns).ns += totalNs - sumOf(causes, (cause) => cause.ns);
  return causes.filter((cause) => cause.ns > 0);
}
