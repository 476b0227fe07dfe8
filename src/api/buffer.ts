import { CLError } from '../runtime/error.js';
import type { CLBuffer, CLContext, HostMemory } from '../runtime/handles.js';
import { Buffer } from '../runtime/objects/buffer.js';
import { checked, checkedCallback, checkedFlags, checkedMemory, checkedSize, hex, shown } from './arguments.js';
import * as c from './constants.js';
import { deviceAnswer, driverOf } from './drivers/drivers.js';
import { entry } from './entry.js';
import type { Nullable } from './types.js';

const KERNEL_ACCESS = c.CL_MEM_READ_WRITE | c.CL_MEM_WRITE_ONLY | c.CL_MEM_READ_ONLY;
const HOST_ACCESS = c.CL_MEM_HOST_WRITE_ONLY | c.CL_MEM_HOST_READ_ONLY | c.CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER = c.CL_MEM_USE_HOST_PTR | c.CL_MEM_ALLOC_HOST_PTR | c.CL_MEM_COPY_HOST_PTR;
const BANK = c.CL_CHANNEL_7_INTELFPGA;
const PLACEMENT = BANK | c.CL_MEM_HETEROGENEOUS_INTELFPGA;

function checkedMemoryFlags(given: number, known: number): number {
  const flags = checkedFlags('the memory flags', given, known);
  const several = (bits: number): boolean => (bits & (bits - 1)) !== 0;
  const mixesPointers = flags & c.CL_MEM_USE_HOST_PTR && several(flags & HOST_POINTER);
  if (several(flags & KERNEL_ACCESS) || several(flags & HOST_ACCESS) || mixesPointers)
    throw new CLError('CL_INVALID_VALUE', `the memory flags ${hex(flags)} exclude each other`);
  return flags;
}

function checkedBufferSize(given: unknown): number {
  const size = checkedSize("a buffer's size", given, 'CL_INVALID_BUFFER_SIZE');
  if (size === 0) throw new CLError('CL_INVALID_BUFFER_SIZE', "a buffer's size cannot be 0");
  return size;
}

/** It takes device memory only at its first use, which is also when `hostMemory`'s contents are uploaded. */
export const clCreateBuffer = entry(
  'clCreateBuffer',
  (contextHandle: CLContext, memoryFlags: number, bytes: number, hostMemory?: Nullable<HostMemory>): CLBuffer => {
    const context = checked('context', contextHandle);
    const flags = checkedMemoryFlags(memoryFlags, KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER | PLACEMENT);
    const size = checkedBufferSize(bytes);
    const largest = Math.max(...context.devices.map((device) => deviceAnswer(device, c.CL_DEVICE_MAX_MEM_ALLOC_SIZE)));
    if (size > largest)
      throw new CLError('CL_INVALID_BUFFER_SIZE', `${size} bytes is above CL_DEVICE_MAX_MEM_ALLOC_SIZE, ${largest}`);
    const fromHost = flags & (c.CL_MEM_USE_HOST_PTR | c.CL_MEM_COPY_HOST_PTR);
    if (hostMemory && !fromHost)
      throw new CLError(
        'CL_INVALID_HOST_PTR',
        'host memory is given without CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR',
      );
    const initial = fromHost ? checkedMemory(hostMemory, size, 'CL_INVALID_HOST_PTR') : undefined;
    const addsAccess = flags === 0 || (driverOf(context).statesDefaultAccess && !(flags & KERNEL_ACCESS));
    return new Buffer(context, {
      flags: addsAccess ? flags | c.CL_MEM_READ_WRITE : flags,
      size,
      readOnly: Boolean(flags & c.CL_MEM_READ_ONLY),
      bankFlag: (flags & BANK) / c.CL_CHANNEL_1_INTELFPGA,
      backing: flags & c.CL_MEM_USE_HOST_PTR ? initial : undefined,
      initial,
    });
  },
);

/** What the sub-buffer leaves open comes from its parent, and it may not allow more than its parent does. */
function inheritFlags(own: number, parent: number): number {
  const kernelAccess = own & KERNEL_ACCESS || parent & KERNEL_ACCESS;
  const hostAccess = own & HOST_ACCESS || parent & HOST_ACCESS;
  const widensKernel = parent & (c.CL_MEM_READ_ONLY | c.CL_MEM_WRITE_ONLY) && !(parent & kernelAccess);
  const widensHost = parent & HOST_ACCESS && !((parent | c.CL_MEM_HOST_NO_ACCESS) & hostAccess);
  if (widensKernel || widensHost)
    throw new CLError('CL_INVALID_VALUE', `the flags ${hex(own)} allow more than the parent's, ${hex(parent)}`);
  return kernelAccess | hostAccess | (parent & (HOST_POINTER | PLACEMENT));
}

export const clCreateSubBuffer = entry(
  'clCreateSubBuffer',
  (
    bufferHandle: CLBuffer,
    memoryFlags: number,
    createType: number,
    region: { origin: number; size: number },
  ): CLBuffer => {
    const parent = checked('buffer', bufferHandle);
    if (parent.parent) throw new CLError('CL_INVALID_MEM_OBJECT', `${parent} is itself a sub-buffer`);
    const flags = inheritFlags(checkedMemoryFlags(memoryFlags, KERNEL_ACCESS | HOST_ACCESS | PLACEMENT), parent.flags);
    if (createType !== c.CL_BUFFER_CREATE_TYPE_REGION)
      throw new CLError('CL_INVALID_VALUE', `the type must be CL_BUFFER_CREATE_TYPE_REGION, not ${shown(createType)}`);
    const origin = checkedSize("the region's origin", region?.origin);
    const size = checkedBufferSize(region.size);
    if (origin + size > parent.size)
      throw new CLError('CL_INVALID_VALUE', `${size} bytes from ${origin} go past the ${parent.size} of ${parent}`);
    const { context } = parent;
    const alignments = context.devices.map((device) => deviceAnswer(device, c.CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
    const alignment = Math.min(...alignments);
    if (origin % alignment !== 0)
      throw new CLError(
        'CL_MISALIGNED_SUB_BUFFER_OFFSET',
        `the origin ${origin} is not a multiple of ${alignment} bytes`,
      );
    const settings = { ...parent.settings, flags, size, readOnly: Boolean(flags & c.CL_MEM_READ_ONLY) };
    return new Buffer(context, settings, parent, origin);
  },
);

export const clSetMemObjectDestructorCallback = entry(
  'clSetMemObjectDestructorCallback',
  <Data = undefined>(
    bufferHandle: CLBuffer,
    notify: (buffer: CLBuffer, userData: Data) => void,
    userData?: Data,
  ): void => {
    const buffer = checked('buffer', bufferHandle);
    const callback = checkedCallback(notify);
    buffer.destructors.push(() => callback(buffer, userData as Data));
  },
);
