import type { Kernel, Variable } from '../../compiler/ir/types.js';
import { END, FIFO, FIFO_SLOT } from '../../compiler/lower/channel-layout.js';
import { maxOf, minOf } from '../../support/collections.js';
import type { End, Fifo } from './fifo.js';
import { usesOf } from './uses.js';
import type { Wiring } from './wiring.js';

/** What lies at the far end of an I/O channel or a host pipe. */
export interface Outside {
  /** The least time that it needs for each byte. It never moves more than an item a cycle. */
  readonly nsPerByte: number;
  has(bytes: number): boolean;
  hasRoom(bytes: number): boolean;
  take(item: Uint8Array): void;
  give(item: Uint8Array): void;
  /** Passes on what it has been given, and forgets that it had run dry. */
  flush?(): void;
  /** Why a kernel that reads from it, or writes to it, cannot go on. */
  explainWait(direction: End['direction']): string;
}

/** Works the end of a channel that no kernel has. */
class Port {
  /** The first cycle at which it may move its next item. */
  cycle = 0;
  /** When the network last stopped, the outside had nothing to give, or no room. */
  isHeld = false;

  constructor(
    readonly end: End,
    public outside: Outside,
    private readonly itemBytes: number,
    private readonly nsPerCycle: number,
  ) {}

  get isReady(): boolean {
    return this.end.direction === 'write' ? this.outside.has(this.itemBytes) : this.outside.hasRoom(this.itemBytes);
  }

  due(): number {
    const readyAt = this.end.readyAt();
    return readyAt < Infinity && this.isReady ? Math.max(readyAt, this.cycle) : Infinity;
  }

  /** Does to the channel's record what a kernel's call does. */
  transfer(cycle: number): void {
    const { end, outside, itemBytes } = this;
    const { record, layout, fill } = end.fifo;
    const slot = FIFO.slots + end.slot * layout.slotBytes;
    const item = record.bytes.subarray(slot + FIFO_SLOT.item, slot + FIFO_SLOT.item + itemBytes);
    const feeds = end.direction === 'write';
    if (feeds) outside.take(item);
    else outside.give(item);
    record.setFloat(slot + (feeds ? FIFO_SLOT.writtenAt : FIFO_SLOT.readAt), cycle);
    record.setWord(FIFO.fill, fill + (feeds ? 1 : -1));
    record.setWord(FIFO[end.direction] + END.slot, (end.slot + 1) % layout.capacity);
    record.setFloat(FIFO[end.direction] + END.items, end.items + 1);
    this.cycle = cycle + Math.max(1, (itemBytes * outside.nsPerByte) / this.nsPerCycle);
  }
}

/** The ports of one network. They act in its turns as its stages do. */
export class Ports {
  private readonly ports = new Map<Fifo, Port>();

  constructor(
    private readonly wiring: Wiring,
    private readonly nsPerCycle: number,
  ) {}

  /** Connects the channels of a kernel that is about to start. */
  connect(kernel: Kernel, outsideOf: (channel: Variable) => Outside | undefined): void {
    for (const { variable, direction } of usesOf(kernel)) {
      const outside = outsideOf(variable);
      if (!outside || !variable.channel) continue;
      for (const fifo of this.wiring.arrayOf(variable).fifos) {
        const end = direction === 'read' ? fifo.write : fifo.read;
        const port = this.ports.get(fifo) ?? new Port(end, outside, variable.channel.itemBytes, this.nsPerCycle);
        this.ports.set(fifo, Object.assign(port, { outside }));
      }
    }
  }

  due(): number {
    return this.ports.size > 0 ? minOf(this.ports.values(), (port) => port.due()) : Infinity;
  }

  /** Moves every item that is due by the horizon. */
  serve(horizon: number): void {
    for (const port of this.ports.values()) {
      for (let due = port.due(); due <= horizon && due < Infinity; due = port.due()) port.transfer(due);
    }
  }

  /**
   * Call it whenever the network stops, and before it goes on from `cycle`. Gives whether a port that was held can go
   * on, as when one channel's file is another's. It does so from `cycle`, or from the last item that was written.
   */
  exchange(cycle = 0): boolean {
    if (this.ports.size === 0) return false;
    const ports = [...this.ports.values()];
    for (const port of ports) port.isHeld ||= !port.isReady;
    for (const { outside } of ports) outside.flush?.();
    const freed = ports.filter((port) => port.isHeld && port.isReady);
    const from = cycle || maxOf(ports, (port) => (port.end.direction === 'read' ? port.cycle : 0));
    for (const port of freed) Object.assign(port, { isHeld: false, cycle: Math.max(port.cycle, from) });
    return freed.length > 0;
  }

  explainWait({ fifo, direction }: End): string | undefined {
    return this.ports.get(fifo)?.outside.explainWait(direction);
  }
}
