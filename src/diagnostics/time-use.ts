import type { CommandRecord, Preparation } from '../runtime/observer.js';

/** What the boards were doing. Each moment counts under one of these. */
export type BoardState = 'kernels' | 'overlap' | 'transfers' | 'reprogramming' | 'idle';

type Work = 'kernels' | 'transfers' | 'reprogramming';

/** Splits a run, from its first enqueue to its last END, by what ran. It keeps only sums, so no run is too long. */
export class TimeUse {
  readonly ns: Record<BoardState, number> = { kernels: 0, overlap: 0, transfers: 0, reprogramming: 0, idle: 0 };
  private readonly running = new Map<CommandRecord, Work>();
  private readonly counts: Record<Work, number> = { kernels: 0, transfers: 0, reprogramming: 0 };
  private reachedNs: number | undefined;

  enqueued({ queuedNs }: CommandRecord): void {
    this.reachedNs ??= queuedNs;
  }

  preparing(command: CommandRecord, kind: Preparation['kind'], nowNs: number): void {
    this.change(command, kind === 'upload' ? 'transfers' : 'reprogramming', nowNs);
  }

  started(command: CommandRecord): void {
    this.change(command, command.launch ? 'kernels' : 'transfers', command.startNs);
  }

  /** The command, or a preparation for it, has ended. */
  stopped(command: CommandRecord, nowNs: number): void {
    this.change(command, undefined, nowNs);
  }

  private get state(): BoardState {
    const { kernels, transfers, reprogramming } = this.counts;
    if (kernels > 0) return transfers > 0 ? 'overlap' : 'kernels';
    if (transfers > 0) return 'transfers';
    return reprogramming > 0 ? 'reprogramming' : 'idle';
  }

  private change(command: CommandRecord, work: Work | undefined, nowNs: number): void {
    this.ns[this.state] += nowNs - (this.reachedNs ?? nowNs);
    this.reachedNs = nowNs;
    const before = this.running.get(command);
    if (before) this.counts[before]--;
    if (work) {
      this.counts[work]++;
      this.running.set(command, work);
    } else {
      this.running.delete(command);
    }
  }
}
