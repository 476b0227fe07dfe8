import type { ChannelActivity, StageActivity } from './activity.js';
import type { Fifo } from './fifo.js';
import type { Stage } from './stage.js';
import type { Wiring } from './wiring.js';

interface Counts {
  items: number;
  writerStall: number;
  readerStall: number;
}

function countsOf({ read, write }: Fifo): Counts {
  return { items: write.items, writerStall: write.stallCycles, readerStall: read.stallCycles };
}

/** Remembers the network's running totals at a launch's start, to tell later what happened while it ran. */
export class StatsSnapshot {
  private readonly channels: Map<Fifo, Counts>;
  private readonly stages: Map<Stage, { busy: number; stalled: number }>;

  constructor(
    private readonly wiring: Wiring,
    stages: Stage[],
    private readonly nsPerCycle: number,
  ) {
    this.channels = new Map(wiring.allFifos().map((fifo) => [fifo, countsOf(fifo)]));
    this.stages = new Map(stages.map((stage) => [stage, { busy: stage.busyCycles, stalled: stage.stalledCycles }]));
  }

  channel(fifo: Fifo): ChannelActivity {
    const now = countsOf(fifo);
    const since = (key: keyof Counts): number => now[key] - (this.channels.get(fifo)?.[key] ?? 0);
    return {
      channel: fifo.name,
      depth: fifo.depth,
      items: since('items'),
      peakFill: fifo.peakFill(),
      writer: this.wiring.userOf(fifo.write),
      reader: this.wiring.userOf(fifo.read),
      writerStallNs: since('writerStall') * this.nsPerCycle,
      readerStallNs: since('readerStall') * this.nsPerCycle,
    };
  }

  stage(stage: Stage): StageActivity {
    const before = this.stages.get(stage);
    return {
      kernel: stage.name,
      autorun: stage.kernel.attributes.has('autorun'),
      busyNs: (stage.busyCycles - (before?.busy ?? 0)) * this.nsPerCycle,
      stalledNs: (stage.stalledCycles - (before?.stalled ?? 0)) * this.nsPerCycle,
    };
  }
}
