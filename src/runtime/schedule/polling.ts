import type { Core } from '../core.js';
import { MAX_FRUITLESS_POLLS } from '../limits.js';
import type { Event } from '../objects/event.js';
import { giveUpOn } from './deadlock.js';

/** A poll advances the clock by this share of the time spent polling so far, so a host sees an end within 1%. */
const GROWTH = 0.01;
const MAX_IDLE_POLL_NS = 1e6;

/** Makes a busy-wait end in a few thousand calls, however long the command takes. */
export class Polling {
  private polledNs = 0;
  private fruitless = 0;
  private activity = 0;

  constructor(private readonly core: Core) {}

  reset(): void {
    this.polledNs = 0;
    this.fruitless = 0;
  }

  /** The host asks about an event. */
  poll(call: string, event: Event): void {
    const { core } = this;
    const { scheduler, timeline } = core;
    if (event.ended || core.callbacks.running) return;
    const activity = scheduler.enqueuedCount + scheduler.endedCount;
    if (activity !== this.activity) this.reset();
    this.activity = activity;

    const { busy } = scheduler;
    if (!busy && ++this.fruitless > MAX_FRUITLESS_POLLS) {
      this.reset();
      throw giveUpOn(core, `polling with ${call}`, 'CL_OUT_OF_RESOURCES', [event]);
    }
    const extraNs = Math.floor(Math.min(this.polledNs * GROWTH, busy ? Infinity : MAX_IDLE_POLL_NS));
    this.polledNs += Math.max(extraNs, core.callNs);
    if (extraNs <= core.callNs) return;
    const limitNs = timeline.now + extraNs - core.callNs;
    const { endedCount } = scheduler;
    if (!scheduler.runUntil(() => scheduler.endedCount > endedCount, limitNs)) scheduler.runTo(limitNs);
  }
}
