import type { Command } from '../commands/command.js';
import type { QueueRecord } from '../observer.js';
import type { Context } from './context.js';
import type { Device } from './device.js';
import type { EmulatorFault } from './event.js';
import { RuntimeObject } from './object.js';

export class Queue extends RuntimeObject<'queue'> implements QueueRecord {
  /** The newest of the commands that have not ended, which are linked through `previous` and `next`. */
  last: Command | undefined;
  /** In an out-of-order queue, the barrier that holds back new commands. */
  barrier: Command | undefined;
  /** The first thing that went wrong in a way only an emulator can see, until a wait reports it. */
  fault: EmulatorFault | undefined;
  /** A command that failed since the last `clFinish`. */
  failure: Command | undefined;

  constructor(
    readonly context: Context,
    readonly device: Device,
    readonly inOrder: boolean,
    readonly profiling: boolean,
  ) {
    super('queue', context.core);
    context.retainInternal();
    this.core.queues.add(this);
    this.core.observer.objectCreated?.(this);
  }

  add(command: Command): void {
    command.previous = this.last;
    if (this.last) this.last.next = command;
    this.last = command;
  }

  remove(command: Command): void {
    const { previous, next } = command;
    if (previous) previous.next = next;
    if (next) next.previous = previous;
    else this.last = previous;
    command.previous = undefined;
    command.next = undefined;
    if (this.barrier === command) this.barrier = undefined;
  }

  /** Oldest first. */
  pending(): Command[] {
    const commands = [];
    for (let command = this.last; command; command = command.previous) commands.push(command);
    return commands.reverse();
  }

  protected override destroy(): void {
    this.core.queues.delete(this);
    this.context.releaseInternal();
  }
}
