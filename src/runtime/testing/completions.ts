import { setImmediate } from 'node:timers';
import type { Core } from '../core.js';
import type { Event } from '../objects/event.js';
import { giveUpOn, rootsOf } from '../schedule/deadlock.js';
import { failureOf } from '../schedule/waits.js';

/** Taken before any test can fake it. */
const nextTurn = setImmediate;

interface Waiter {
  resolve(): void;
  reject(error: unknown): void;
}

/**
 * Promises of events' ends. While any is pending the clock moves from one such end to the next, a turn of the event
 * loop apart, so that each continuation runs at the time of its own event. Joined fake timers take over that job.
 */
export class Completions {
  private readonly waiters = new Map<Event, Waiter[]>();
  private settled = 0;
  private driving = false;

  constructor(private readonly core: Core) {
    core.scheduler.onEnd = (event) => {
      if (this.waiters.size === 0) return;
      this.settle(event);
      this.drive();
    };
  }

  of(event: Event): Promise<void> {
    return new Promise((resolve, reject) => {
      this.waiters.set(event, [...(this.waiters.get(event) ?? []), { resolve, reject }]);
      if (event.ended) this.settle(event);
      else this.drive();
    });
  }

  rejectAll(error: unknown): void {
    for (const { reject } of [...this.waiters.values()].flat()) reject(error);
    this.waiters.clear();
  }

  private settle(event: Event): void {
    const waiters = this.waiters.get(event);
    if (!waiters) return;
    this.waiters.delete(event);
    this.settled++;
    this.core.observer.hostSaw?.(event);
    const failure = failureOf(event);
    for (const { resolve, reject } of waiters) {
      if (failure) reject(failure);
      else resolve();
    }
  }

  private drive(): void {
    if (this.driving || this.waiters.size === 0 || this.core.scheduler.joined) return;
    this.driving = true;
    nextTurn(() => {
      this.driving = false;
      try {
        if (this.waiters.size > 0) this.runToNextEnd();
      } catch (error) {
        this.rejectAll(error);
      }
    });
  }

  private runToNextEnd(): void {
    const { core, settled } = this;
    const fromNs = core.timeline.now;
    const ended = core.scheduler.runUntil(() => this.settled > settled);
    core.observer.hostWaited?.('runtime.completion', fromNs, core.timeline.now);
    if (ended) return;
    // Other asynchronous code may yet set a user event, which starts the clock again.
    const awaited = [...this.waiters.keys()];
    if (rootsOf(core, awaited).every(({ type }) => type !== 'user'))
      throw giveUpOn(core, 'runtime.completion', 'CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST', awaited);
  }
}
