import type { Command } from '../commands/command.js';
import type { Core } from '../core.js';
import { EmulatorError } from '../error.js';
import { MAX_COMMANDS_FROM_CALLBACKS } from '../limits.js';
import type { Event } from '../objects/event.js';
import { addDependencies, releaseWaiters } from './dependencies.js';
import type { Timeline } from './timeline.js';

const MIN_CHANNEL_STEP_NS = 1000;

/** A clock of the host's that shares the board's time. */
export interface JoinedClock {
  /** What it reads, on the board's scale. */
  readNs(): number;
  /** Moves it forward, which may run the host's timers. */
  moveTo(ns: number): void;
  /** The board has work in hand, and must be given time even if the host makes no call. */
  keepRunning(): void;
  part(): void;
}

/** Moves virtual time, for all queues and devices of a runtime together. */
export class Scheduler {
  joined: JoinedClock | undefined;
  /** How many commands have been enqueued, and how many of them have ended. */
  enqueuedCount = 0;
  endedCount = 0;
  statusChanges = 0;
  /** Told of each event that ends. */
  onEnd: ((event: Event) => void) | undefined;
  /** Commands that became ready while the host slept, under `idleWhileHostSleeps`. Undefined while it is awake. */
  private overlooked: Command[] | undefined;
  private readonly timeline: Timeline;

  constructor(private readonly core: Core) {
    this.timeline = core.timeline;
  }

  /** Whether time alone can still change anything. */
  get busy(): boolean {
    return this.timeline.nextNs < Infinity || this.core.devices.some(({ channels }) => channels?.busy);
  }

  enqueue(command: Command, waitList: readonly Event[]): void {
    const { observer, faults, scripts, launchedKernels } = this.core;
    this.enqueuedCount++;
    command.effects = faults.effectsOn(command);
    if (command.launch) {
      launchedKernels.add(command.launch.name);
      scripts.get(command.launch.name)?.markUsed();
    }
    command.holdResources();
    addDependencies(command, waitList);
    observer.objectCreated?.(command);
    observer.commandEnqueued?.(command, waitList);
    this.joined?.keepRunning();
  }

  setUserEvent(event: Event, status: number): void {
    event.setStatus(status);
    this.core.observer.userEventSet?.(event);
    releaseWaiters(event);
    this.onEnd?.(event);
    this.joined?.keepRunning();
  }

  ended(command: Command): void {
    this.endedCount++;
    this.onEnd?.(command);
  }

  /** Whether a ready command is kept off its device for now, in which case it will be woken again. */
  postpones(command: Command): boolean {
    if (this.overlooked) {
      this.overlooked.push(command);
      return true;
    }
    // Holding it until just after the next alarm, not for a fixed time, lets a command of any length overtake it.
    const { random } = this.core;
    if (!random.holdsBack() || this.timeline.nextNs === Infinity) return false;
    this.timeline.set(command, this.timeline.nextNs + random.delayNs());
    return true;
  }

  /** The host spends time in a call. Time stands still inside callbacks, which a real driver runs beside the host. */
  spend(ns: number): void {
    if (this.core.callbacks.running) return;
    this.catchUp();
    this.runTo(this.timeline.now + ns);
  }

  /** The host sleeps. */
  sleep(ns: number): void {
    this.catchUp();
    this.sleepTo(this.timeline.now + ns);
  }

  /** Follows a joined clock that has been moved. */
  catchUp(): void {
    const hostNs = this.joined?.readNs() ?? 0;
    if (hostNs <= this.timeline.now) return;
    this.core.polling.reset();
    this.sleepTo(hostNs);
  }

  private sleepTo(ns: number): void {
    if (!this.core.idleWhileHostSleeps || this.overlooked) {
      this.runTo(ns);
      return;
    }
    const overlooked: Command[] = [];
    this.overlooked = overlooked;
    try {
      this.runTo(ns);
    } finally {
      this.overlooked = undefined;
      for (const command of overlooked) command.wake();
    }
  }

  runTo(ns: number): void {
    while (this.step(ns));
    if (ns <= this.timeline.now) return;
    this.joined?.moveTo(ns);
    while (this.step(ns));
    this.timeline.now = Math.max(this.timeline.now, ns);
  }

  /** Runs until `done`, and gives false if nothing more is due by `limitNs` before then. */
  runUntil(done: () => boolean, limitNs = Infinity): boolean {
    const maxEnqueued = this.enqueuedCount + MAX_COMMANDS_FROM_CALLBACKS;
    while (!done()) {
      if (!this.step(limitNs)) return done();
      if (this.enqueuedCount > maxEnqueued)
        throw new EmulatorError(
          'CL_OUT_OF_RESOURCES',
          `callbacks have enqueued ${MAX_COMMANDS_FROM_CALLBACKS} commands during one wait, so it seems endless`,
        );
    }
    return true;
  }

  /**
   * An end on one device may lead to a launch on another, which must not have run past it. So several busy devices go
   * forward together, in steps no longer than a launch takes to arrive.
   */
  private advanceChannels(limitNs: number): void {
    const { timeline, core } = this;
    const dueNs = (): number => Math.min(limitNs, timeline.nextNs);
    let reachedNs = timeline.now;
    do {
      const busy = core.devices.length > 1 ? core.devices.filter(({ channels }) => channels?.busy) : [];
      const launchNs = Math.min(...busy.map(({ board }) => board.driver.launchNs));
      reachedNs += busy.length > 1 ? Math.max(launchNs, MIN_CHANNEL_STEP_NS) : Infinity;
      for (const { channels } of core.devices) channels?.advance(Math.min(reachedNs, dueNs()));
    } while (reachedNs < dueNs());
  }

  /** Does the next thing that is due by `limitNs`, if there is one. */
  private step(limitNs: number): boolean {
    const { timeline, core } = this;
    // Their use of memory may put off the command that was due next, and they must then catch up with it.
    for (let dueNs = -Infinity; core.channelLaunches > 0 && dueNs < Math.min(limitNs, timeline.nextNs); ) {
      dueNs = Math.min(limitNs, timeline.nextNs);
      this.advanceChannels(limitNs);
    }
    const { nextNs } = timeline;
    if (nextNs > limitNs || nextNs === Infinity) return false;
    if (this.joined && this.joined.readNs() < nextNs) {
      // Its timers may call the API, so what is due next has to be found again.
      this.joined.moveTo(nextNs);
      return true;
    }
    timeline.ringNext();
    core.callbacks.deliver();
    return true;
  }
}
