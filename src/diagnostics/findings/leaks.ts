import type { Handle, HandleKind } from '../../runtime/handles.js';
import { counted, formatNumber } from '../../support/format.js';
import type { CallSites, PendingSite } from '../call-sites.js';
import type { FindingLevel } from '../types.js';
import type { FindingLog } from './finding.js';

const MAX_SITES = 64;
/** A host that leaves this many objects of a kind makes them as it goes, and would run out in a long run. */
const MIN_GROWING = 64;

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
    const left = [...this.tallies].filter(([, { live }]) => live > 0);
    // Every enqueue gives a TypeScript host an event, whether it wants one or not.
    const growing = left.filter(([kind, { live }]) => kind !== 'event' && live >= MIN_GROWING);
    for (const leak of growing) this.raise('warning', [leak]);
    const few = left.filter((leak) => !growing.includes(leak));
    if (few.length > 0) this.raise('note', few);
  }

  private raise(level: FindingLevel, leaks: [HandleKind, Tally][]): void {
    const [[firstKind, { sites }]] = leaks;
    const amounts = leaks.map(([kind, { made, live }]) => `${formatNumber(live)} of ${counted(made, kind)}`);
    const calls = leaks.map(([kind]) => RELEASE_CALLS[kind]).join(', ');
    const details = {
      level,
      message: `The host left ${amounts.join(', ')} unreleased.`,
      fix:
        level === 'note'
          ? `None is needed at exit. A host that goes on calls ${calls}.`
          : `Call ${calls} on each one that is no longer needed.`,
      site: sites.values().next().value,
    };
    this.log.raise('leaked-object', firstKind, () => details, level === 'note' ? 1 : leaks[0][1].live);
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
