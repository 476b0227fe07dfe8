import type { Core } from '../core.js';
import { FakeTimerLink, type FakeTimers } from './fake-timers.js';

/** A runtime's virtual clock, on which all its stamps are taken. Nothing moves it but API calls and these methods. */
export interface Clock {
  /** In ns. Reading it takes no time. */
  now(): number;
  /** The same, exact past 2^53. */
  nowExact(): bigint;
  /** Lets time pass, as if the host slept. */
  advance(ns: number | bigint): void;
  /** Moves on until a command is submitted, starts or ends. Gives false, and stays, if none can. */
  step(): boolean;
  /** Moves on until no command can get any further. */
  runUntilIdle(): void;
  /** Shares this time with sinon's fake timers, in both directions. Gives a function that parts them again. */
  join(timers: FakeTimers): () => void;
}

export function createClock(core: Core): Clock {
  const { scheduler, timeline, readings } = core;

  function elapsed(): number {
    scheduler.catchUp();
    return timeline.now;
  }

  function move<Result>(method: string, run: () => Result): Result {
    core.requireLive();
    const fromNs = elapsed();
    core.polling.reset();
    const result = run();
    core.observer.hostWaited?.(`clock.${method}`, fromNs, timeline.now);
    return result;
  }

  function runUntilIdle(): void {
    move('runUntilIdle', () => scheduler.runUntil(() => false));
  }

  return {
    now: () => readings.nearest(elapsed()),
    nowExact: () => readings.exact(elapsed()),
    advance(given) {
      const ns = typeof given === 'bigint' ? Number(given) : given;
      if (typeof ns !== 'number' || !(ns >= 0 && timeline.now + ns <= Number.MAX_SAFE_INTEGER))
        throw new RangeError(`the clock cannot advance by ${ns} ns: it only goes forward, for 2^53 ns in all`);
      move('advance', () => scheduler.sleep(Math.round(ns)));
    },
    step() {
      const moved = move('step', () => {
        const { statusChanges } = scheduler;
        return scheduler.runUntil(() => scheduler.statusChanges > statusChanges);
      });
      // A host that has stepped to the end knows as much as one that ran there.
      if (!moved) runUntilIdle();
      return moved;
    },
    runUntilIdle,
    join(timers) {
      core.requireLive();
      if (scheduler.joined) throw new Error('the clock is already joined to fake timers');
      const link = new FakeTimerLink(core, timers);
      return () => link.part();
    },
  };
}
