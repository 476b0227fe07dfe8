import type { Core } from '../core.js';
import type { Clock } from '../handles.js';
import { FakeTimerLink } from './fake-timers.js';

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
