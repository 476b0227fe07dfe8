import { asHostMemory, completeBlockingCall, enqueueMapInto, tryWait } from '../../api/foreign-host.js';
import cl from '../../index.js';
import { CLError } from '../../runtime/error.js';
import type { CLEvent } from '../../runtime/handles.js';
import { sumOf } from '../../support/collections.js';
import type { Host } from '../host.js';
import { wordsAt } from '../protocol/parameters.js';
import { propertiesAt } from './lists.js';
import { Mappings } from './mappings.js';
import { type Handlers, Wait } from './types.js';

/** The widest fill pattern is a 16-vector of 8-byte elements. */
const MAX_PATTERN_BYTES = 128;

const CL_MEM_CHANNEL_INTEL = 0x4213;
const CL_MEM_ALLOC_BUFFER_LOCATION_INTEL = 0x419e;

/** The memory flag that does what a buffer property does. */
function flagFor(name: number, value: number): number {
  if (name === CL_MEM_CHANNEL_INTEL) return value * cl.CL_CHANNEL_1_INTELFPGA;
  if (name === CL_MEM_ALLOC_BUFFER_LOCATION_INTEL) return cl.CL_MEM_HETEROGENEOUS_INTELFPGA;
  throw new CLError('CL_INVALID_PROPERTY', `0x${name.toString(16)} is not a buffer property`);
}

/** A blocking command is enqueued like any other and then waited for, so that the host's other threads can go on. */
function after<Result>(call: string, blocking: boolean, event: CLEvent, result: () => Result): Result | Wait<Result> {
  if (!blocking) return result();
  return new Wait(
    () => tryWait(call, [event]),
    () => {
      completeBlockingCall(call, event);
      return result();
    },
  );
}

export function bufferHandlers(host: Host) {
  const mappings = new Mappings(host);

  const transfer =
    (call: 'clEnqueueReadBuffer' | 'clEnqueueWriteBuffer'): Handlers[typeof call] =>
    (queue, buffer, blocking, offset, size, address, waitList) => {
      const event = cl[call](queue, buffer, false, offset, size, host.memoryAt(address), waitList);
      return after(call, blocking, event, () => event);
    };

  const transferRectangle =
    (call: 'clEnqueueReadBufferRect' | 'clEnqueueWriteBufferRect'): Handlers[typeof call] =>
    (queue, buffer, blocking, origin, hostOrigin, region, row, slice, hostRow, hostSlice, address, waitList) => {
      const shape = [origin, hostOrigin, region, row, slice, hostRow, hostSlice] as const;
      const event = cl[call](queue, buffer, false, ...shape, host.memoryAt(address), waitList);
      return after(call, blocking, event, () => event);
    };

  const createWithProperties: Handlers['clCreateBufferWithProperties'] = (context, list, flags, size, address) => {
    const placement = sumOf(propertiesAt(host, list) ?? [], ([name, value]) => flagFor(name, value));
    return cl.clCreateBuffer(context, flags | placement, size, host.memoryAt(address));
  };

  return {
    clCreateBuffer: (context, flags, size, address) => cl.clCreateBuffer(context, flags, size, host.memoryAt(address)),

    clCreateBufferWithProperties: createWithProperties,
    clCreateBufferWithPropertiesINTEL: createWithProperties,

    clCreateSubBuffer(buffer, flags, type, address) {
      if (address === 0) throw new CLError('CL_INVALID_VALUE', 'the region is NULL');
      const [origin, size] = wordsAt(host, address, 2);
      return cl.clCreateSubBuffer(buffer, flags, type, { origin, size });
    },

    clSetMemObjectDestructorCallback: (buffer, callback) =>
      cl.clSetMemObjectDestructorCallback(buffer, host.objectCallback(callback) as () => void),

    clGetSupportedImageFormats: (context, _, room) =>
      host.connection.storeInt(room.neededAddress, cl.clGetSupportedImageFormats(context).length),

    clEnqueueReadBuffer: transfer('clEnqueueReadBuffer'),
    clEnqueueWriteBuffer: transfer('clEnqueueWriteBuffer'),
    clEnqueueReadBufferRect: transferRectangle('clEnqueueReadBufferRect'),
    clEnqueueWriteBufferRect: transferRectangle('clEnqueueWriteBufferRect'),

    clEnqueueFillBuffer(queue, buffer, address, patternSize, offset, size, waitList) {
      if (address === 0) throw new CLError('CL_INVALID_VALUE', 'the pattern is NULL');
      if (patternSize > MAX_PATTERN_BYTES)
        throw new CLError('CL_INVALID_VALUE', `the pattern has ${patternSize} bytes`);
      return cl.clEnqueueFillBuffer(queue, buffer, host.bytesAt(address, patternSize), offset, size, waitList);
    },

    clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, waitList, eventAddress) {
      const region = mappings.placeFor(buffer, offset);
      const event = enqueueMapInto(region, queue, buffer, false, flags, offset, size, waitList);
      mappings.add(buffer, region);
      return after('clEnqueueMapBuffer', blocking, event, () => {
        host.handOver(event, eventAddress);
        return region.address;
      });
    },

    clEnqueueUnmapMemObject(queue, buffer, address, waitList) {
      const region = mappings.find(buffer, address);
      const event = cl.clEnqueueUnmapMemObject(queue, buffer, asHostMemory(region), waitList);
      mappings.remove(buffer, region);
      return event;
    },
  } satisfies Partial<Handlers>;
}
