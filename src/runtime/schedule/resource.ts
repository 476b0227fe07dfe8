import type { Command } from '../commands/command.js';
import { Fifo } from './fifo.js';

/** Hardware that serves one command at a time, or a fixed number, in the order in which they ask. */
export class Resource {
  readonly holders: Command[] = [];
  private readonly waiting = new Fifo<Command>();

  constructor(
    private readonly kind: 'kernel' | 'link',
    private readonly capacity = 1,
  ) {}

  /** Gives false when the command has to wait. It is woken once it holds the resource. */
  acquire(command: Command): boolean {
    const { holders } = this;
    if (holders.includes(command)) return true;
    if (holders.length < this.capacity) {
      holders.push(command);
      return true;
    }
    this.waiting.push(command);
    command.awaitedResource = this;
    command.heldBy ??= this.kind;
    command.waitedForKernel ||= this.kind === 'kernel';
    return false;
  }

  /** Does nothing unless the command holds the resource. */
  release(command: Command): void {
    const { holders } = this;
    const position = holders.indexOf(command);
    if (position < 0) return;
    holders[position] = holders[holders.length - 1];
    holders.pop();
    const next = this.waiting.shift();
    if (!next) return;
    holders.push(next);
    next.awaitedResource = undefined;
    next.wake();
  }
}
