import { isDeepStrictEqual } from 'node:util';
import type { Demand, Load, TimingModel } from '../../model/timing/types.js';
import type { Alarm, Timeline } from './timeline.js';

interface Work {
  readonly alarm: Alarm;
  readonly demand: Demand;
  /** What is left of it, in ns at full speed. */
  remainingNs: number;
  rate: number;
}

/** Work this close to done counts as done, so that rounding in the rates never adds a nanosecond. */
const TOLERANCE_NS = 1e-3;

/** The work under way on one device. It shares memory bandwidth, so every end moves when any of it starts or ends. */
export class RunningWork {
  private readonly running: Work[] = [];
  /** Kernels with channels, which the channel network times. */
  private background: Load[] = [];
  private updatedNs = 0;

  constructor(
    private readonly timing: TimingModel,
    private readonly timeline: Timeline,
    private readonly onChange: () => void,
  ) {}

  get demands(): Demand[] {
    return this.running.map(({ demand }) => demand);
  }

  setBackground(loads: Load[]): void {
    const isSame = this.running.length === 0 || isDeepStrictEqual(loads, this.background);
    this.background = loads;
    if (isSame) return;
    this.catchUp();
    this.moveEnds();
  }

  /** The alarm rings when `workNs` of work is done. Its owner then calls `finish`. */
  start(alarm: Alarm, demand: Demand, workNs: number): void {
    this.catchUp();
    this.running.push({ alarm, demand, remainingNs: workNs, rate: 1 });
    this.moveEnds();
    this.onChange();
  }

  /** Does nothing for an alarm that has no work here. */
  finish(alarm: Alarm): void {
    const { running } = this;
    let position = running.length - 1;
    while (position >= 0 && running[position].alarm !== alarm) position--;
    if (position < 0) return;
    this.catchUp();
    running.copyWithin(position, position + 1);
    running.pop();
    this.moveEnds();
    this.onChange();
  }

  private catchUp(): void {
    const { now } = this.timeline;
    for (const work of this.running) work.remainingNs -= (now - this.updatedNs) * work.rate;
    this.updatedNs = now;
  }

  private moveEnds(): void {
    const { running, background, timeline } = this;
    const rates =
      running.length + background.length > 1 ? this.timing.rates([...this.demands, ...background]) : undefined;
    for (let index = 0; index < running.length; index++) {
      const work = running[index];
      work.rate = rates ? rates[index] : 1;
      timeline.set(work.alarm, timeline.now + Math.ceil(work.remainingNs / work.rate - TOLERANCE_NS));
    }
  }
}
