import type { Command } from '../commands/command.js';
import { Fifo } from './fifo.js';

/** A readers-writer lock on a device. A reprogramming waits until it is idle, and holds back all later commands. */
export class ReprogramLock {
  private active = 0;
  private programmer: Command | undefined;
  private readonly held = new Fifo<Command>();

  get idle(): boolean {
    return this.active === 0;
  }

  /** Gives false when the command has to wait. It is woken once it has been let in. */
  enter(command: Command): boolean {
    if (this.held.length === 0 && this.tryToAdmit(command)) return true;
    this.held.push(command);
    command.heldBy = 'reprogramming';
    return false;
  }

  programmed(): void {
    this.programmer = undefined;
    this.admitHeld();
  }

  leave(command: Command): void {
    this.active--;
    if (this.programmer === command) this.programmer = undefined;
    this.admitHeld();
  }

  private admitHeld(): void {
    for (let command = this.held.peek(); command && this.tryToAdmit(command); command = this.held.peek()) {
      this.held.shift();
      command.wake();
    }
  }

  private tryToAdmit(command: Command): boolean {
    if (this.programmer) return false;
    if (command.needsReprogramming) {
      if (this.active > 0) return false;
      this.programmer = command;
    }
    this.active++;
    command.admitted = true;
    return true;
  }
}
