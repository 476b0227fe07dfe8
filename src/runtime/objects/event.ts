import type { Command } from '../commands/command.js';
import type { CLError, EmulatorError } from '../error.js';
import { CL_COMPLETE, CL_SUBMITTED } from '../execution-status.js';
import type { EventRecord } from '../observer.js';
import type { CommandType } from '../options.js';
import type { Context } from './context.js';
import { RuntimeObject } from './object.js';
import type { Queue } from './queue.js';

/** Shared by a failed command and all that came after it, so that the first wait on any of them reports it. */
export interface EmulatorFault {
  readonly error: EmulatorError;
  reported: boolean;
}

interface Callback {
  readonly status: number;
  readonly call: (status: number) => void;
}

export abstract class Event extends RuntimeObject<'event'> implements EventRecord {
  abstract readonly type: CommandType | 'user';
  abstract readonly queue: Queue | undefined;
  observed: unknown;
  error: CLError | undefined;
  fault: EmulatorFault | undefined;
  /** The commands that wait for it, apart from the next one in an in-order queue. */
  dependents: Command[] | undefined;
  private callbacks: Callback[] | undefined;

  constructor(
    readonly context: Context,
    public status: number,
  ) {
    super('event', context.core);
  }

  get ended(): boolean {
    return this.status <= CL_COMPLETE;
  }

  /** Calls back once the status has been reached or passed. */
  addCallback(status: number, call: (status: number) => void): void {
    if (this.status <= status) {
      this.post({ status, call });
    } else {
      this.callbacks ??= [];
      this.callbacks.push({ status, call });
    }
  }

  setStatus(status: number): void {
    this.status = status;
    this.core.scheduler.statusChanges++;
    const { callbacks } = this;
    if (!callbacks) return;
    const { defersCallbacks } = this.context.rules;
    if (defersCallbacks && !this.ended) return;
    const due = callbacks.filter((callback) => status <= callback.status);
    this.callbacks = this.ended ? undefined : callbacks.filter((callback) => status > callback.status);
    for (const callback of defersCallbacks ? due.reverse() : due) this.post(callback);
  }

  private post(callback: Callback): void {
    const { ended } = this;
    const status = this.status < 0 || this.context.rules.defersCallbacks ? this.status : callback.status;
    this.retainInternal();
    this.core.callbacks.post(() => {
      if (ended) this.core.observer.hostSaw?.(this);
      try {
        this.lend();
        callback.call(status);
      } finally {
        this.releaseInternal();
      }
    });
  }
}

export class UserEvent extends Event {
  readonly type = 'user';
  readonly queue = undefined;

  constructor(context: Context) {
    super(context, CL_SUBMITTED);
    context.retainInternal();
    this.core.observer.objectCreated?.(this);
  }

  override toString(): string {
    return `user event ${this.id}`;
  }

  protected override destroy(): void {
    this.context.releaseInternal();
  }
}
