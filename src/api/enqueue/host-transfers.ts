import { HostTransfer } from '../../runtime/commands/host-transfer.js';
import type { CLBuffer, CLEvent, CLQueue, HostMemory } from '../../runtime/handles.js';
import type { Buffer } from '../../runtime/objects/buffer.js';
import type { Queue } from '../../runtime/objects/queue.js';
import { linearRectangle, type Rectangle, rectangleEnd } from '../../runtime/rectangle.js';
import { checked, checkedMemory } from '../arguments.js';
import { entry } from '../entry.js';
import type { Blocking, Coordinates, WaitList } from '../types.js';
import { checkedBuffer, enqueue, requireHostAccess } from './enqueue.js';
import { checkedRange, checkedRectangle, requireWithin } from './rectangles.js';

type Direction = 'read' | 'write';

type RangeCall = (
  queue: CLQueue,
  buffer: CLBuffer,
  blocking: Blocking,
  offset: number,
  size: number,
  hostMemory: HostMemory,
  waitList?: WaitList,
) => CLEvent;

type RectangleCall = (
  queue: CLQueue,
  buffer: CLBuffer,
  blocking: Blocking,
  bufferOrigin: Coordinates,
  hostOrigin: Coordinates,
  region: Coordinates,
  bufferRowPitch: number,
  bufferSlicePitch: number,
  hostRowPitch: number,
  hostSlicePitch: number,
  hostMemory: HostMemory,
  waitList?: WaitList,
) => CLEvent;

function transfer(
  name: string,
  direction: Direction,
  queue: Queue,
  buffer: Buffer,
  rectangle: Rectangle,
  hostMemory: HostMemory,
  hostRectangle: Rectangle,
): HostTransfer {
  const memory = checkedMemory(hostMemory, rectangleEnd(hostRectangle));
  requireHostAccess(buffer, direction);
  return new HostTransfer(name, direction, queue, buffer, rectangle, { memory, rectangle: hostRectangle });
}

function rangeCall(name: string, direction: Direction): RangeCall {
  return entry<RangeCall>(name, (queueHandle, bufferHandle, blocking, offset, size, hostMemory, waitList) => {
    const queue = checked('queue', queueHandle);
    const buffer = checkedBuffer(queue, bufferHandle);
    const rectangle = checkedRange(buffer, offset, size);
    const hostRectangle = linearRectangle(0, rectangle.rowBytes);
    return enqueue(transfer(name, direction, queue, buffer, rectangle, hostMemory, hostRectangle), waitList, blocking);
  });
}

function rectangleCall(name: string, direction: Direction): RectangleCall {
  return entry<RectangleCall>(name, (queueHandle, bufferHandle, blocking, origin, hostOrigin, shape, ...rest) => {
    const [rowPitch, slicePitch, hostRowPitch, hostSlicePitch, hostMemory, waitList] = rest;
    const queue = checked('queue', queueHandle);
    const buffer = checkedBuffer(queue, bufferHandle);
    const rectangle = requireWithin(buffer, checkedRectangle(origin, shape, rowPitch, slicePitch));
    const hostRectangle = checkedRectangle(hostOrigin, shape, hostRowPitch, hostSlicePitch);
    return enqueue(transfer(name, direction, queue, buffer, rectangle, hostMemory, hostRectangle), waitList, blocking);
  });
}

/** The host's memory changes at the command's END, and not before. */
export const clEnqueueReadBuffer = rangeCall('clEnqueueReadBuffer', 'read');
/** The host's memory is read at the command's END, so it must stay as it is until then. */
export const clEnqueueWriteBuffer = rangeCall('clEnqueueWriteBuffer', 'write');
export const clEnqueueReadBufferRect = rectangleCall('clEnqueueReadBufferRect', 'read');
export const clEnqueueWriteBufferRect = rectangleCall('clEnqueueWriteBufferRect', 'write');
