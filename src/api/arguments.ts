import { inspect, types } from 'node:util';
import { CLError, type ErrorCode } from '../runtime/error.js';
import type { HandleKind } from '../runtime/handles.js';
import { HostBytes, LocalBytes } from '../runtime/host-bytes.js';
import type { Buffer } from '../runtime/objects/buffer.js';
import type { Context } from '../runtime/objects/context.js';
import type { Device } from '../runtime/objects/device.js';
import type { Event } from '../runtime/objects/event.js';
import type { Kernel } from '../runtime/objects/kernel.js';
import { forHost, objectOf } from '../runtime/objects/object.js';
import type { Platform } from '../runtime/objects/platform.js';
import type { Program } from '../runtime/objects/program.js';
import type { Queue } from '../runtime/objects/queue.js';

/** Checks that every entry point shares. They trust no type, since JavaScript and C hosts have none. */

export interface Objects {
  platform: Platform;
  device: Device;
  context: Context;
  queue: Queue;
  buffer: Buffer;
  program: Program;
  kernel: Kernel;
  event: Event;
}

export const INVALID_HANDLE: Record<HandleKind, ErrorCode> = {
  platform: 'CL_INVALID_PLATFORM',
  device: 'CL_INVALID_DEVICE',
  context: 'CL_INVALID_CONTEXT',
  queue: 'CL_INVALID_COMMAND_QUEUE',
  buffer: 'CL_INVALID_MEM_OBJECT',
  program: 'CL_INVALID_PROGRAM',
  kernel: 'CL_INVALID_KERNEL',
  event: 'CL_INVALID_EVENT',
};

const NO_EVENTS: readonly Event[] = [];

/** A host's value, short enough for a message. */
export function shown(value: unknown): string {
  if (objectOf(value)) return String(value);
  return inspect(value, { depth: 0, maxArrayLength: 4, maxStringLength: 60, breakLength: Infinity });
}

export function hex(value: number): string {
  return Number.isInteger(value) && value >= 0 ? `0x${value.toString(16)}` : shown(value);
}

export function checked<Kind extends HandleKind>(kind: Kind, handle: unknown, code?: ErrorCode): Objects[Kind] {
  const object = objectOf(handle);
  const right = object?.kind === kind;
  if (right && object.usable && !object.core.disposed) return object as Objects[Kind];
  let reason = `expected ${kind === 'event' ? 'an' : 'a'} ${kind}, and got ${shown(handle)}`;
  if (right)
    reason = object.core.disposed ? `the runtime of ${handle} has been disposed of` : `${handle} has been released`;
  throw new CLError(code ?? INVALID_HANDLE[kind], reason);
}

/** A list that must not be empty. */
export function checkedList<Kind extends HandleKind>(kind: Kind, list: unknown, code?: ErrorCode): Objects[Kind][] {
  if (!Array.isArray(list) || list.length === 0)
    throw new CLError('CL_INVALID_VALUE', `expected an array of at least one ${kind}, and got ${shown(list)}`);
  // Unlike map, this visits holes, and it is many times faster than Array.from.
  const objects = [];
  for (const handle of list) objects.push(checked(kind, handle, code));
  return objects;
}

export function requireContext(object: { context: Context }, other: { context: Context }): void {
  if (object.context !== other.context)
    throw new CLError('CL_INVALID_CONTEXT', `${object} belongs to ${object.context}, and ${other} to ${other.context}`);
}

export function requireDeviceOf(owner: { devices: readonly Device[]; toString(): string }, device: Device): Device {
  if (owner.devices.includes(device)) return device;
  throw new CLError('CL_INVALID_DEVICE', `${device} (${device.board.name}) is not a device of ${owner}`);
}

export function checkedWaitList(queue: Queue, list: unknown): readonly Event[] {
  if (list === undefined || list === null) return NO_EVENTS;
  if (!Array.isArray(list))
    throw new CLError('CL_INVALID_EVENT_WAIT_LIST', `a wait list is an array of events, not ${shown(list)}`);
  if (list.length === 0) return NO_EVENTS;
  const events = checkedList('event', list, 'CL_INVALID_EVENT_WAIT_LIST');
  for (const event of events) requireContext(event, queue);
  return events;
}

/** A `size_t`. */
export function checkedSize(what: string, value: unknown, code: ErrorCode = 'CL_INVALID_VALUE'): number {
  const size = typeof value === 'bigint' ? Number(value) : value;
  if (typeof size === 'number' && Number.isInteger(size) && size >= 0) return size;
  throw new CLError(code, `${what} must be a whole number that is not negative, not ${shown(value)}`);
}

/** A bit field with no bits but the `known` ones. */
export function checkedFlags(what: string, value: unknown, known: number): number {
  const flags = checkedSize(what, value ?? 0);
  if ((flags & known) === flags) return flags;
  throw new CLError('CL_INVALID_VALUE', `${what} ${hex(flags)} have bits outside the known ones, ${hex(known)}`);
}

/** Gives a function that calls back with a handle in place of the object that it is given first. */
export function checkedCallback<Callback>(callback: Callback): NonNullable<Callback> {
  if (typeof callback === 'function')
    return ((subject: unknown, ...rest: unknown[]) => callback(forHost(subject), ...rest)) as NonNullable<Callback>;
  throw new CLError('CL_INVALID_VALUE', `the callback must be a function, not ${shown(callback)}`);
}

export function optionalCallback<Callback>(callback: Callback): NonNullable<Callback> | undefined {
  return callback === undefined || callback === null ? undefined : checkedCallback(callback);
}

/** Gives undefined for anything that is not a typed array, DataView or ArrayBuffer. */
export function bytesOf(memory: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(memory)) return new Uint8Array(memory.buffer, memory.byteOffset, memory.byteLength);
  return types.isAnyArrayBuffer(memory) ? new Uint8Array(memory) : undefined;
}

/** Host memory of at least `size` bytes. */
export function checkedMemory(memory: unknown, size: number, code: ErrorCode = 'CL_INVALID_VALUE'): HostBytes {
  const bytes = bytesOf(memory);
  const host = bytes ? new LocalBytes(bytes) : memory;
  if (!(host instanceof HostBytes))
    throw new CLError(code, `the host's memory must be a typed array, DataView or ArrayBuffer, not ${shown(memory)}`);
  if (host.byteLength < size)
    throw new CLError(code, `the call covers ${size} bytes of the host's memory, which has only ${host.byteLength}`);
  return host;
}
