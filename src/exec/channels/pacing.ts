import { HEADER } from '../../compiler/lower/workspace-layout.js';
import { sumOf } from '../../support/collections.js';
import type { Trace, WorkProfile } from '../trace/trace.js';
import type { Measurement, OfferedLoad, Simulator } from './activity.js';
import type { Stage } from './stage.js';

/** A stage that is busy for this share of the time is not held up by channels, and would take more if it could. */
const SATURATED = 0.8;

/** The interim measurements of a launch, by its final one, so that a repeat need not be simulated again. */
const earlier = new WeakMap<object, Interim[]>();

interface Interim {
  measurement: Measurement;
  /** The cycles that the work up to then takes at the measured pace. */
  dueCycles: number;
}

/**
 * Keeps the clock of one launch in step with its simulation. Non-blocking calls make results depend on time, so the
 * kernel cannot run first and be timed later. Instead its trace so far is simulated at ever longer intervals, and the
 * result sets its pace from then on, and settles what its clock is short of.
 */
export class Pacing {
  contentionCycles = 0;
  private measurement: Measurement | undefined;
  private readonly interims: Interim[] = [];
  private readonly known: Interim[] | undefined;
  private rate = 1;
  private share = 1;
  private readonly busyAtStart: number;
  private stalledWhenSettled: number;
  /** The stage's busy cycles when contention was last booked, and when its share was last measured. */
  private busyWhenBooked: number;
  private busyWhenWatched: number;

  constructor(
    private readonly stage: Stage,
    private readonly simulator: Simulator,
  ) {
    this.busyAtStart = this.busyWhenBooked = this.busyWhenWatched = stage.busyCycles;
    this.stalledWhenSettled = stage.stalledCycles;
    const { foreseen } = stage.launch;
    if (foreseen && !stage.pace.isExact)
      this.known = earlier.get(simulator.measure(foreseen.profile, foreseen.trace, true));
  }

  /** Whether the launch's simulations are all known, so that it need not be traced. */
  get isRepeat(): boolean {
    return this.known !== undefined;
  }

  get offered(): OfferedLoad | undefined {
    return this.measurement && { load: this.measurement.load, share: this.share };
  }

  /** What it really takes of memory. */
  get taken(): OfferedLoad | undefined {
    return this.measurement && { load: this.measurement.load, share: Math.min(this.share, this.rate) };
  }

  checkpoint(): void {
    const interim = this.known?.[this.interims.length] ?? this.measureSoFar();
    this.interims.push(interim);
    this.measurement = interim.measurement;
    this.settle(interim.dueCycles);
    this.stage.launch.setPace(this.measurement.blockCycles, this.rate);
  }

  finish(profile: WorkProfile, trace: Trace): void {
    const measurement = this.simulator.measure(profile, trace, true);
    earlier.set(measurement, this.interims);
    this.settle(cyclesOf(profile, measurement));
  }

  /** Measures how much of the last `cycles` it spent working. */
  watch(cycles: number): void {
    const busy = (this.stage.busyCycles - this.busyWhenWatched) / cycles;
    this.busyWhenWatched = this.stage.busyCycles;
    this.share = busy >= SATURATED ? 1 : (busy * this.rate) / SATURATED;
  }

  /** `granted` is the part of its offered load that it gets. */
  grant(granted: number): void {
    const rate = granted < 1 ? granted * this.share : 1;
    if (rate === this.rate || !this.measurement) return;
    this.bookContention();
    this.rate = rate;
    this.stage.launch.setPace(this.measurement.blockCycles, rate);
  }

  private measureSoFar(): Interim {
    const { profile, trace, doneShare } = this.stage.launch.soFar();
    const measurement = this.simulator.measure(profile, trace, false);
    return { measurement, dueCycles: cyclesOf(profile, measurement) * doneShare };
  }

  /** Time that is owed is first taken from the waits since the last settling, which would have hidden it. */
  private settle(dueCycles: number): void {
    const { stage } = this;
    const { workspace } = stage.launch;
    this.bookContention();
    const owed = Math.max(dueCycles - (stage.busyCycles - this.busyAtStart - this.contentionCycles), 0);
    const hidden = Math.min(owed / this.rate, stage.stalledCycles - this.stalledWhenSettled);
    workspace.setFloat(HEADER.stallCycles, stage.stalledCycles - hidden);
    workspace.setFloat(HEADER.cycle, stage.cycle + owed / this.rate - hidden);
    this.stalledWhenSettled = stage.stalledCycles;
    this.bookContention();
  }

  private bookContention(): void {
    this.contentionCycles += (this.stage.busyCycles - this.busyWhenBooked) * (1 - this.rate);
    this.busyWhenBooked = this.stage.busyCycles;
  }
}

function cyclesOf({ blockCounts }: WorkProfile, { blockCycles }: Measurement): number {
  return sumOf(blockCounts.keys(), (block) => blockCounts[block] * blockCycles[block]);
}
