import { Command } from '../commands/command.js';
import type { Core } from '../core.js';
import { EmulatorError, type ErrorCode } from '../error.js';
import { CL_RUNNING } from '../execution-status.js';
import type { Device } from '../objects/device.js';
import type { Event } from '../objects/event.js';
import { describeBlockedKernels } from './channel-diagnosis.js';

const MAX_LISTED = 8;

function pendingOn(core: Core, device: Device): Command[] {
  return [...core.queues].filter((queue) => queue.device === device).flatMap((queue) => queue.pending());
}

/** What keeps a command from going on, when nothing at all can. */
function blockersOf(command: Command, onDevice: () => Command[]): Event[] {
  if (command.blockers > 0) {
    const awaited = command.awaited?.filter(({ ended }) => !ended) ?? [];
    return command.behindPrevious && command.previous ? [...awaited, command.previous] : awaited;
  }
  if (command.awaitedResource) return command.awaitedResource.holders;
  if (command.status !== CL_RUNNING) return onDevice().filter(({ admitted }) => admitted);
  // A kernel that is blocked on a channel waits for the kernels at the other ends, which may not have started.
  const peers = command.device.channels?.peersOf(command);
  return peers ? onDevice().filter(({ launch }) => launch && peers.has(launch.name)) : [];
}

/** The user events and running commands at the bottom of a wait that cannot end. */
export function rootsOf(core: Core, awaited: readonly Event[]): Event[] {
  const reached = new Set(awaited.filter(({ ended }) => !ended));
  const searched = new Set<string>();
  for (const event of reached) {
    if (!(event instanceof Command)) continue;
    // All commands at one device's reprogram lock have the same blockers, so that list is made only once.
    const key = event.status === CL_RUNNING ? `event ${event.id}` : `device ${event.device.id}`;
    const onDevice = (): Command[] => (searched.size < searched.add(key).size ? pendingOn(core, event.device) : []);
    for (const blocker of blockersOf(event, onDevice)) reached.add(blocker);
  }
  const roots = [...reached].filter(({ type, status }) => type === 'user' || status === CL_RUNNING);
  return roots.sort((first, second) => first.id - second.id);
}

function listed(lines: string[]): string[] {
  const left = lines.length - MAX_LISTED;
  return left > 0 ? [...lines.slice(0, MAX_LISTED), `and ${left} more`] : lines;
}

function describeUserEvent(event: Event): string {
  const waiter = event.dependents?.[0];
  const released = event.references === 0 ? ', and has been released' : '';
  return `${event} has not been set with clSetUserEventStatus${released}${waiter ? `; ${waiter} waits for it` : ''}`;
}

/** Fails every command of a device and empties its channels, as a reset of the board would. */
function reset(core: Core, device: Device, error: EmulatorError): void {
  for (const command of pendingOn(core, device)) {
    command.error ??= error;
    if (command.status === CL_RUNNING) command.wake();
  }
  device.emptyChannels();
}

/**
 * The error for a wait that can never end. Unless the host can still put that right by setting a user event, the
 * devices that are stuck are reset, so that the runtime stays usable.
 */
export function giveUpOn(core: Core, call: string, code: ErrorCode, awaited: readonly Event[]): EmulatorError {
  const roots = rootsOf(core, awaited);
  const userEvents = roots.filter(({ type }) => type === 'user');
  const running = roots.filter((event) => event instanceof Command);
  const devices = [...new Set(running.map(({ device }) => device))];
  const unfinished = awaited.filter(({ ended }) => !ended);
  const others = unfinished.length > 1 ? ` and ${unfinished.length - 1} more` : '';
  const pending = [...core.queues].flatMap((queue) => queue.pending());
  const lines = [
    ...listed(userEvents.map(describeUserEvent)),
    ...listed(
      running.filter(({ effects }) => effects.hang).map((hung) => `${hung} never completes, by an injected fault`),
    ),
    ...devices.flatMap((device) => describeBlockedKernels(device, pending)),
  ];
  const resets = userEvents.length === 0;
  if (resets) lines.push('The device has been reset: its unfinished commands have failed and its channels are empty.');
  const reason = [`deadlock: ${call} waits for ${unfinished[0]}${others}, and nothing can advance.`, ...lines].join(
    '\n  ',
  );
  const [blocked] = devices.flatMap(({ channels, image }) =>
    (channels?.blocked() ?? []).filter(({ run }) => run).map(({ location }) => ({ location, build: image })),
  );
  core.observer.deadlocked?.({ reason, location: blocked?.location, build: blocked?.build });
  if (resets) {
    for (const device of devices) reset(core, device, new EmulatorError('CL_OUT_OF_RESOURCES', reason));
    core.scheduler.runUntil(() => false);
  }
  return new EmulatorError(code, reason);
}
