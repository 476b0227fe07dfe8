import { CLError } from '../runtime/error.js';
import type { CLContext, CLDevice, CLQueue } from '../runtime/handles.js';
import { Queue } from '../runtime/objects/queue.js';
import { finish, waitUntilSubmitted } from '../runtime/schedule/waits.js';
import { checked, checkedFlags, requireDeviceOf } from './arguments.js';
import * as c from './constants.js';
import { deviceAnswer, driverOf } from './drivers/drivers.js';
import { entry } from './entry.js';

const OUT_OF_ORDER = c.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

export const clCreateCommandQueue = entry(
  'clCreateCommandQueue',
  (contextHandle: CLContext, deviceHandle: CLDevice, properties = 0): CLQueue => {
    const context = checked('context', contextHandle);
    const device = requireDeviceOf(context, checked('device', deviceHandle));
    const flags = checkedFlags('the queue properties', properties, OUT_OF_ORDER | c.CL_QUEUE_PROFILING_ENABLE);
    if (flags & OUT_OF_ORDER && !(deviceAnswer(device, c.CL_DEVICE_QUEUE_PROPERTIES) & OUT_OF_ORDER))
      throw new CLError('CL_INVALID_QUEUE_PROPERTIES', 'the Altera SDK has no out-of-order queues');
    if (flags & OUT_OF_ORDER && !context.settings.allowsOutOfOrder)
      throw new CLError('CL_INVALID_QUEUE_PROPERTIES', 'CL_CONTEXT_DISABLE_OOO_QUEUES_INTELFPGA is set');
    return new Queue(context, device, !(flags & OUT_OF_ORDER), Boolean(flags & c.CL_QUEUE_PROFILING_ENABLE));
  },
);

/** Commands start without it. Under the vendor's driver it waits until every command has been submitted. */
export const clFlush = entry('clFlush', (queueHandle: CLQueue): void => {
  const queue = checked('queue', queueHandle);
  if (driverOf(queue.device).flushBlocks) waitUntilSubmitted(queue);
});

export const clFinish = entry('clFinish', (queue: CLQueue): void => finish(checked('queue', queue)));
