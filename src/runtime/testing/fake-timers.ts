import type { Core } from '../core.js';
import type { FakeTimers } from '../handles.js';
import type { JoinedClock } from '../schedule/scheduler.js';

const NS_PER_MS = 1e6;
/** How far the fake clock goes at a time while kernels with channels run, whose ends are not known beforehand. */
const CHANNEL_STEP_MS = 1;

/** Keeps a fake clock and a runtime's time together. Whichever moves takes the other along. */
export class FakeTimerLink implements JoinedClock {
  private readonly offsetNs: number;
  private timer: unknown;
  private timerNs = Infinity;

  constructor(
    private readonly core: Core,
    private readonly timers: FakeTimers,
  ) {
    if (typeof timers?.tick !== 'function' || typeof timers.hrtime !== 'function')
      throw new TypeError('join takes the clock that sinon.useFakeTimers() returns');
    this.offsetNs = core.timeline.now - this.fakeNs();
    core.scheduler.joined = this;
    this.keepRunning();
  }

  private fakeNs(): number {
    const [seconds, ns] = this.timers.hrtime();
    return seconds * 1e9 + ns;
  }

  readNs(): number {
    return this.fakeNs() + this.offsetNs;
  }

  moveTo(ns: number): void {
    this.tickTo(ns);
    // A tick forgets the fractions of a ms that its timers spent in API calls.
    this.tickTo(this.core.timeline.now);
  }

  private tickTo(ns: number): void {
    const behindNs = ns - this.readNs();
    // The fake clock rounds a tick down to whole ns, so half of one is added.
    if (behindNs > 0) this.timers.tick((behindNs + 0.5) / NS_PER_MS);
  }

  /** Sets a fake timer for the board's next step, so that ticking the fake clock delivers callbacks and promises. */
  keepRunning(): void {
    const { timeline, scheduler, channelLaunches } = this.core;
    const channelStepNs = channelLaunches > 0 && scheduler.busy ? timeline.now + CHANNEL_STEP_MS * NS_PER_MS : Infinity;
    const dueNs = Math.min(timeline.nextNs, channelStepNs);
    if (dueNs >= this.timerNs) return;
    this.clearTimer();
    this.timerNs = dueNs;
    // Fake timers count in whole ms, and may fire just before the time is due. Then another is set.
    const delayMs = Math.max(1, Math.ceil((dueNs - this.readNs()) / NS_PER_MS));
    this.timer = this.timers.setTimeout(() => this.ring(), Math.min(delayMs, 2 ** 31 - 1));
  }

  part(): void {
    if (this.core.scheduler.joined !== this) return;
    this.clearTimer();
    this.core.scheduler.joined = undefined;
  }

  private ring(): void {
    this.timer = undefined;
    this.timerNs = Infinity;
    try {
      this.core.scheduler.catchUp();
    } finally {
      this.keepRunning();
    }
  }

  private clearTimer(): void {
    if (this.timer !== undefined) this.timers.clearTimeout(this.timer as never);
    this.timer = undefined;
    this.timerNs = Infinity;
  }
}
