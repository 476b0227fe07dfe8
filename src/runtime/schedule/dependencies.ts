import type { Command } from '../commands/command.js';
import { CLError, errorWithStatus, statusName } from '../error.js';
import { CL_RUNNING } from '../execution-status.js';
import type { Event } from '../objects/event.js';

/** Makes a new command wait for its wait list and for what its queue puts before it, and adds it to that queue. */
export function addDependencies(command: Command, waitList: readonly Event[]): void {
  const { queue } = command;
  for (const event of waitList) {
    if (event.ended) inheritOutcome(command, event, false);
    else if (queue.inOrder && event === queue.last && command.canFollow(queue.last)) command.awaitsPrevious = true;
    else waitFor(command, event);
  }
  if (!queue.inOrder) {
    orderInQueue(command);
  } else if (queue.last && !mayFollow(command, queue.last, 0)) {
    command.behindPrevious = true;
    command.blockers++;
  }
  queue.add(command);
  if (command.blockers === 0) command.becomeReady();
}

function orderInQueue(command: Command): void {
  const { queue } = command;
  if (queue.barrier) waitFor(command, queue.barrier);
  if (command.awaitsWholeQueue) {
    // An earlier command of this kind already waits for all before it.
    for (let earlier = queue.last; earlier; earlier = earlier.awaitsWholeQueue ? undefined : earlier.previous)
      waitFor(command, earlier);
  }
  if (command.type === 'barrier') queue.barrier = command;
}

function waitFor(command: Command, event: Event): void {
  event.dependents ??= [];
  event.dependents.push(command);
  command.awaited ??= [];
  command.awaited.push(event);
  command.blockers++;
}

function unblock(command: Command): void {
  if (--command.blockers === 0) command.becomeReady();
}

function mayFollow(command: Command, previous: Command, blockers: number): boolean {
  return (
    previous.status === CL_RUNNING && command.blockers === blockers && !command.error && command.canFollow(previous)
  );
}

function releaseNext({ next }: Command): void {
  if (!next?.behindPrevious) return;
  next.behindPrevious = false;
  unblock(next);
}

/** Pre-loading: lets the next launch of the same kernel go to the hardware while this one runs. */
export function releaseFollower(running: Command): void {
  if (running.next && mayFollow(running.next, running, 1)) releaseNext(running);
}

/** Passes on the end of a user event. */
export function releaseWaiters(event: Event): void {
  const { dependents } = event;
  if (!dependents) return;
  event.dependents = undefined;
  for (const dependent of dependents) {
    inheritOutcome(dependent, event, true);
    unblock(dependent);
    if (dependent.previous) releaseFollower(dependent.previous);
  }
}

/** Passes on the end of a command, while it is still in its queue. */
export function releaseDependents(command: Command): void {
  const { queue } = command;
  if (queue.fault?.reported) queue.fault = undefined;
  if (queue.inOrder) command.fault ??= queue.fault;
  queue.fault ??= command.fault;
  if (command.status < 0) queue.failure ??= command;
  if (command.next?.awaitsPrevious) inheritOutcome(command.next, command, true);
  releaseWaiters(command);
  releaseNext(command);
}

/** `awaited` is false for an event that had ended before the command was enqueued. */
function inheritOutcome(command: Command, event: Event, awaited: boolean): void {
  if (event.fault && !event.fault.reported) command.fault ??= event.fault;
  if (event.status >= 0 || command.error) return;
  const reason = `it waited for ${event}, which failed with ${statusName(event.status)}`;
  if (command.context.rules.failureSpreads) {
    command.error = new CLError('CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST', reason);
  } else if (awaited && event.type === 'user') {
    command.error = errorWithStatus(event.status, reason);
  } else {
    command.core.notice('failed-dependency-ignored', `${command} runs although ${reason}`);
  }
}
