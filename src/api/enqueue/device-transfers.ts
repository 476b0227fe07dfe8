import { Copy, Fill } from '../../runtime/commands/device-transfer.js';
import { Migration } from '../../runtime/commands/migration.js';
import { CLError } from '../../runtime/error.js';
import type { CLBuffer, CLEvent, CLQueue, HostMemory } from '../../runtime/handles.js';
import type { Buffer } from '../../runtime/objects/buffer.js';
import type { Queue } from '../../runtime/objects/queue.js';
import { linearRectangle, type Rectangle, rectanglesOverlap } from '../../runtime/rectangle.js';
import { bytesOf, checked, checkedFlags, checkedList, checkedSize, shown } from '../arguments.js';
import * as c from '../constants.js';
import { entry } from '../entry.js';
import type { Coordinates, WaitList } from '../types.js';
import { checkedBuffer, enqueue } from './enqueue.js';
import { checkedRange, checkedRectangle, requireWithin } from './rectangles.js';

const PATTERN_SIZES = [1, 2, 4, 8, 16, 32, 64, 128];

function copy(name: string, queue: Queue, source: Buffer, from: Rectangle, target: Buffer, to: Rectangle): Copy {
  if (source.root === target.root && rectanglesOverlap(from, to, target.origin - source.origin))
    throw new CLError('CL_MEM_COPY_OVERLAP', `the source and the target overlap within ${source.root}`);
  return new Copy(name, queue, source, from, target, to);
}

export const clEnqueueCopyBuffer = entry(
  'clEnqueueCopyBuffer',
  (
    queueHandle: CLQueue,
    sourceBuffer: CLBuffer,
    targetBuffer: CLBuffer,
    sourceOffset: number,
    targetOffset: number,
    size: number,
    waitList?: WaitList,
  ): CLEvent => {
    const queue = checked('queue', queueHandle);
    const source = checkedBuffer(queue, sourceBuffer);
    const target = checkedBuffer(queue, targetBuffer);
    const from = checkedRange(source, sourceOffset, size);
    const to = checkedRange(target, targetOffset, size);
    return enqueue(copy('clEnqueueCopyBuffer', queue, source, from, target, to), waitList);
  },
);

export const clEnqueueCopyBufferRect = entry(
  'clEnqueueCopyBufferRect',
  (
    queueHandle: CLQueue,
    sourceBuffer: CLBuffer,
    targetBuffer: CLBuffer,
    sourceOrigin: Coordinates,
    targetOrigin: Coordinates,
    region: Coordinates,
    sourceRowPitch: number,
    sourceSlicePitch: number,
    targetRowPitch: number,
    targetSlicePitch: number,
    waitList?: WaitList,
  ): CLEvent => {
    const queue = checked('queue', queueHandle);
    const source = checkedBuffer(queue, sourceBuffer);
    const target = checkedBuffer(queue, targetBuffer);
    const from = requireWithin(source, checkedRectangle(sourceOrigin, region, sourceRowPitch, sourceSlicePitch));
    const to = requireWithin(target, checkedRectangle(targetOrigin, region, targetRowPitch, targetSlicePitch));
    if (source === target && from.rowPitch !== to.rowPitch && from.slicePitch !== to.slicePitch)
      throw new CLError('CL_INVALID_VALUE', `a copy within ${source} cannot change both pitches`);
    return enqueue(copy('clEnqueueCopyBufferRect', queue, source, from, target, to), waitList);
  },
);

/** The pattern is copied at once. */
export const clEnqueueFillBuffer = entry(
  'clEnqueueFillBuffer',
  (
    queueHandle: CLQueue,
    bufferHandle: CLBuffer,
    pattern: HostMemory,
    offset: number,
    size: number,
    waitList?: WaitList,
  ): CLEvent => {
    const queue = checked('queue', queueHandle);
    const buffer = checkedBuffer(queue, bufferHandle);
    const bytes = bytesOf(pattern);
    if (!bytes || !PATTERN_SIZES.includes(bytes.length))
      throw new CLError(
        'CL_INVALID_VALUE',
        `a pattern is a typed array of ${PATTERN_SIZES.join(', ')} bytes, not ${shown(pattern)}`,
      );
    const rectangle = requireWithin(
      buffer,
      linearRectangle(checkedSize('the offset', offset), checkedSize('the size', size)),
    );
    if (rectangle.offset % bytes.length !== 0 || rectangle.rowBytes % bytes.length !== 0)
      throw new CLError(
        'CL_INVALID_VALUE',
        `the offset ${offset} and size ${size} must be multiples of the pattern's ${bytes.length} bytes`,
      );
    return enqueue(new Fill('clEnqueueFillBuffer', queue, buffer, bytes.slice(), rectangle), waitList);
  },
);

export const clEnqueueMigrateMemObjects = entry(
  'clEnqueueMigrateMemObjects',
  (queueHandle: CLQueue, list: readonly CLBuffer[], migrationFlags: number, waitList?: WaitList): CLEvent => {
    const queue = checked('queue', queueHandle);
    const buffers = checkedList('buffer', list).map((buffer) => checkedBuffer(queue, buffer));
    const known = c.CL_MIGRATE_MEM_OBJECT_HOST | c.CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    const flags = checkedFlags('the migration flags', migrationFlags, known);
    const toHost = Boolean(flags & c.CL_MIGRATE_MEM_OBJECT_HOST);
    const keepContents = !(flags & c.CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
    return enqueue(new Migration('clEnqueueMigrateMemObjects', queue, buffers, toHost, keepContents), waitList);
  },
);
