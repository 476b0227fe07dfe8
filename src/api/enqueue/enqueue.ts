import type { Command } from '../../runtime/commands/command.js';
import { CLError } from '../../runtime/error.js';
import type { Buffer } from '../../runtime/objects/buffer.js';
import type { Queue } from '../../runtime/objects/queue.js';
import { waitForEvents } from '../../runtime/schedule/waits.js';
import { checked, checkedWaitList, requireContext } from '../arguments.js';
import * as c from '../constants.js';
import { deviceAnswer } from '../drivers/drivers.js';
import type { Blocking, WaitList } from '../types.js';

/** The end of every enqueue call. The wait list is checked last, as in the vendor's runtime. */
export function enqueue<Enqueued extends Command>(
  command: Enqueued,
  waitList: WaitList,
  blocking: Blocking = false,
): Enqueued {
  command.blocking = Boolean(blocking);
  command.core.scheduler.enqueue(command, checkedWaitList(command.queue, waitList));
  if (!blocking) return command;
  try {
    waitForEvents(command.call, [command]);
  } catch (error) {
    // The host never gets this event, so it could not release it.
    command.release();
    throw error;
  }
  return command;
}

export function requireAligned(buffer: Buffer, { device }: Queue): void {
  if (buffer.origin === 0) return;
  const alignment = deviceAnswer(device, c.CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  if (buffer.origin % alignment !== 0)
    throw new CLError(
      'CL_MISALIGNED_SUB_BUFFER_OFFSET',
      `${buffer} starts at ${buffer.origin}, and ${device.board.name} needs a multiple of ${alignment} bytes`,
    );
}

/** A buffer that the queue can use. */
export function checkedBuffer(queue: Queue, handle: unknown): Buffer {
  const buffer = checked('buffer', handle);
  requireContext(buffer, queue);
  requireAligned(buffer, queue);
  return buffer;
}

export function requireHostAccess(buffer: Buffer, direction: 'read' | 'write'): void {
  const opposite = direction === 'read' ? c.CL_MEM_HOST_WRITE_ONLY : c.CL_MEM_HOST_READ_ONLY;
  if (buffer.flags & (opposite | c.CL_MEM_HOST_NO_ACCESS))
    throw new CLError(
      'CL_INVALID_OPERATION',
      `the CL_MEM_HOST_ flags of ${buffer} do not let the host ${direction} it`,
    );
}
