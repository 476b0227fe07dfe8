import type { NoticeId } from '../../runtime/observer.js';
import type { CallSite, PendingSite } from '../call-sites.js';

/** Beyond this many different findings with one id, the rest count as repeats of one more. */
const MAX_PER_ID = 50;

/** Most serious first. */
export const FINDING_LEVELS = ['error', 'warning', 'note'] as const;

export type FindingLevel = (typeof FINDING_LEVELS)[number];

export type FindingId =
  | 'profiling-before-complete'
  | 'profiling-not-enabled'
  | 'missing-dependency'
  | 'host-buffer-reused'
  | 'unaligned-transfer'
  | 'idle-compute-units'
  | 'simd-not-applied'
  | 'serialised-launches'
  | 'uninitialised-buffer'
  | 'leaked-object'
  | 'failed-call'
  | NoticeId;

export interface Finding {
  id: FindingId;
  /** An error is a bug in the host. A warning costs time or may be a bug. A note is for information. */
  level: FindingLevel;
  /** What happened the first time, with its numbers. */
  message: string;
  fix: string;
  /** How often it happened. */
  count: number;
  /** The host's call, where known. */
  callSite?: CallSite;
  /** The other command's call, when two are involved. */
  otherCallSite?: CallSite;
  /** The place in the kernel's source, when the finding has one. */
  kernelSite?: CallSite;
}

export interface FindingDetails {
  level: FindingLevel;
  message: string;
  fix: string;
  site?: PendingSite;
  otherSite?: PendingSite;
  kernelSite?: CallSite;
}

export class FindingLog {
  readonly findings: Finding[] = [];
  private readonly byId = new Map<FindingId, Map<string, Finding>>();

  /** Occurrences with the same id and key are one finding, and only the first is described. */
  raise(id: FindingId, key: string, describe: () => FindingDetails, count = 1): void {
    const known = this.byId.get(id) ?? new Map<string, Finding>();
    this.byId.set(id, known);
    const slot = known.size >= MAX_PER_ID && !known.has(key) ? 'the rest' : key;
    const repeated = known.get(slot);
    if (repeated) {
      repeated.count += count;
      return;
    }
    const { level, message, fix, site, otherSite, kernelSite } = describe();
    const sites = Object.entries({ callSite: site?.(), otherCallSite: otherSite?.(), kernelSite });
    const finding = { id, level, message, fix, count, ...Object.fromEntries(sites.filter(([, place]) => place)) };
    known.set(slot, finding);
    this.findings.push(finding);
  }
}
