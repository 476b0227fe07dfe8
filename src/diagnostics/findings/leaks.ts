import type { Handle, HandleKind } from '../../runtime/handles.js';
import { counted, formatNumber } from '../../support/format.js';
import type { CallSites, PendingSite } from '../call-sites.js';
import type { FindingLog } from './finding.js';

const MAX_SITES = 64;

const RELEASE_CALLS: Partial<Record<HandleKind, string>> = {
  context: 'clReleaseContext',
  queue: 'clReleaseCommandQueue',
  buffer: 'clReleaseMemObject',
  program: 'clReleaseProgram',
  kernel: 'clReleaseKernel',
  event: 'clReleaseEvent',
};

interface Tally {
  made: number;
  live: number;
  /** By id, for some of those that are live. */
  sites: Map<number, PendingSite>;
}

/** Raises `leaked-object`. It keeps counts and no objects, so that it does not make the leak worse. */
export class Leaks {
  private readonly tallies = new Map<HandleKind, Tally>();

  constructor(
    private readonly log: FindingLog,
    private readonly callSites: CallSites,
  ) {}

  created({ kind, id }: Handle): void {
    const tally = this.tallyOf(kind);
    tally.made++;
    tally.live++;
    const site = tally.sites.size < MAX_SITES ? this.callSites.sample(kind) : undefined;
    if (site) tally.sites.set(id, site);
  }

  released({ kind, id }: Handle): void {
    const tally = this.tallyOf(kind);
    tally.live--;
    tally.sites.delete(id);
  }

  report(): void {
    for (const [kind, { made, live, sites }] of this.tallies) {
      if (live <= 0) continue;
      this.log.raise(
        'leaked-object',
        kind,
        () => ({
          // Every enqueue gives a TypeScript host an event, whether it wants one or not.
          level: kind === 'event' ? 'note' : 'warning',
          message: `The host left ${formatNumber(live)} of ${counted(made, kind)} unreleased.`,
          fix: `Call ${RELEASE_CALLS[kind]} on each ${kind} when it is no longer needed.`,
          site: sites.values().next().value,
        }),
        live,
      );
    }
  }

  private tallyOf(kind: HandleKind): Tally {
    let tally = this.tallies.get(kind);
    if (!tally) {
      tally = { made: 0, live: 0, sites: new Map() };
      this.tallies.set(kind, tally);
    }
    return tally;
  }
}
