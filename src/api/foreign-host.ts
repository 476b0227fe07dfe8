import { type CLError, EmulatorError } from '../runtime/error.js';
import type { CLBuffer, CLEvent, CLKernel, CLQueue, Handle, HostMemory } from '../runtime/handles.js';
import type { HostBytes } from '../runtime/host-bytes.js';
import type { Buffer } from '../runtime/objects/buffer.js';
import { Event } from '../runtime/objects/event.js';
import { objectOf, type RuntimeObject } from '../runtime/objects/object.js';
import { Queue } from '../runtime/objects/queue.js';
import { runToEmpty, runToEnds, runToSubmitted, waitForEvents } from '../runtime/schedule/waits.js';
import { checked } from './arguments.js';
import { driverOf } from './drivers/drivers.js';
import { type MapArguments, mapBuffer } from './enqueue/mapping.js';
import { entry } from './entry.js';

/** What a host in another process needs beyond the public API. */

export { LinkError } from '../runtime/error.js';

/** Every call that takes the host's memory takes this as well. */
export function asHostMemory(memory: HostBytes): HostMemory {
  return memory as unknown as HostMemory;
}

const mapInto = entry('clEnqueueMapBuffer', mapBuffer);

/** `clEnqueueMapBuffer` into the host's own memory. The unmap takes the same `target`. */
export function enqueueMapInto(target: HostBytes, ...args: MapArguments): CLEvent {
  return mapInto(args, target);
}

/** `CL_MEM_HOST_PTR`. */
export function hostAddressOf(buffer: CLBuffer): number {
  return checked('buffer', buffer).hostAddress;
}

/** Also of a buffer that has been released. */
export function sizeOf(buffer: CLBuffer): number {
  return (objectOf(buffer) as Buffer).size;
}

/** False once the host has released it and nothing else holds it. */
export function isAlive(handle: Handle): boolean {
  return objectOf(handle)?.alive ?? false;
}

/** Why the event's command failed, if it did. */
export function errorOf(handle: CLEvent): CLError | undefined {
  const event = objectOf(handle);
  return event instanceof Event ? event.error : undefined;
}

export function argumentKind(kernel: CLKernel, index: number): 'buffer' | 'local' | 'value' | undefined {
  return checked('kernel', kernel).definition.parameters?.[index]?.passing;
}

/** Whether the error's text says more than its status does, and so is worth printing. */
export function isEmulatorError(error: unknown): boolean {
  return error instanceof EmulatorError;
}

function runQuietly({ core }: RuntimeObject, call: string, run: () => boolean): boolean {
  const fromNs = core.timeline.now;
  const over = run();
  if (core.timeline.now > fromNs) core.observer.hostWaited?.(call, fromNs, core.timeline.now);
  return over;
}

/**
 * Runs the clock as far as the wait would, and gives false where the wait would report a deadlock. Another thread of
 * the host may yet end it. Anything invalid gives true, and is left for the real call to refuse.
 */
export function tryWait(call: string, target: readonly CLEvent[] | CLQueue): boolean {
  const queue = objectOf(target);
  if (queue instanceof Queue) return runQuietly(queue, call, () => runToEmpty(queue));
  const events = Array.isArray(target) ? target.map(objectOf) : [];
  if (events.length === 0 || !events.every((event): event is Event => event instanceof Event && event.usable))
    return true;
  return runQuietly(events[0], call, () => runToEnds(events[0].core, events));
}

/** The same for `clFlush`, which blocks under the vendor's driver. */
export function tryFlush(handle: CLQueue): boolean {
  const queue = objectOf(handle);
  if (!(queue instanceof Queue) || !driverOf(queue.device).flushBlocks) return true;
  return runQuietly(queue, 'clFlush', () => runToSubmitted(queue));
}

/** The wait of a blocking call whose command was enqueued without blocking. */
export function completeBlockingCall(call: string, event: CLEvent): void {
  waitForEvents(call, [checked('event', event)]);
}
