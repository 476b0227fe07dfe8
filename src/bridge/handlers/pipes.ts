import { entry } from '../../api/entry.js';
import { hostPipe, readyPackets } from '../../api/pipe-access.js';
import cl from '../../index.js';
import { CLError } from '../../runtime/error.js';
import type { CLBuffer } from '../../runtime/handles.js';
import { sumOf } from '../../support/collections.js';
import type { Host } from '../host.js';
import { OPERATIONS } from '../protocol/wire.js';
import type { Handlers } from './types.js';

/** Packets in the host's memory. It gives them back from the start, in as many steps as it likes. */
interface Mapping {
  address: number;
  bytes: number;
  unmapped: number;
  sent: number;
}

const readyToMap = entry('clMapHostPipeIntelFPGA', (pipe: CLBuffer) =>
  readyPackets('clMapHostPipeIntelFPGA', hostPipe(pipe)),
);

function requirePointer(address: number, what: string): void {
  if (address === 0) throw new CLError('CL_INVALID_VALUE', `the pointer for ${what} is NULL`);
}

export function pipeHandlers(host: Host) {
  const mappings = new WeakMap<CLBuffer, Mapping[]>();

  function map(handle: CLBuffer, wanted: number, sizeAddress: number): number {
    requirePointer(sizeAddress, 'the mapped size');
    const ready = readyToMap(handle);
    const { size, shape, stream } = hostPipe(handle);
    const open = mappings.get(handle) ?? [];
    const promised = shape.hostAccess === 'write' ? sumOf(open, ({ bytes, sent }) => bytes - sent) : 0;
    const bytes = size * Math.floor(Math.min(ready * size - promised, wanted || Infinity) / size);
    const address = bytes > 0 ? host.connection.askWord(OPERATIONS.ALLOCATE, 0, bytes) : 0;
    host.connection.storeWord(sizeAddress, address && bytes);
    if (address === 0) return 0;
    if (shape.hostAccess === 'read') host.bytesBehind(address).write(0, stream.fromDevice.shift(bytes));
    mappings.set(handle, [...open, { address, bytes, unmapped: 0, sent: 0 }]);
    return address;
  }

  return {
    clCreatePipe(context, flags, packetSize, maxPackets, properties) {
      if (properties !== 0) throw new CLError('CL_INVALID_VALUE', 'a pipe has no properties');
      return cl.clCreatePipe(context, flags, packetSize, maxPackets);
    },

    clWritePipeIntelFPGA(pipe, address) {
      requirePointer(address, 'the packet');
      return cl.clWritePipeIntelFPGA(pipe, host.bytesAt(address, hostPipe(pipe).size)) > 0
        ? cl.CL_SUCCESS
        : cl.CL_PIPE_FULL;
    },

    clReadPipeIntelFPGA(pipe, address) {
      requirePointer(address, 'the packet');
      const packet = new Uint8Array(hostPipe(pipe).size);
      if (cl.clReadPipeIntelFPGA(pipe, packet) === 0) return cl.CL_PIPE_EMPTY;
      host.bytesBehind(address).write(0, packet);
      return cl.CL_SUCCESS;
    },

    // Hosts poll with it, so finding no packets is not reported as a failed call.
    clMapHostPipeIntelFPGA(pipe, _, wanted, sizeAddress, statusAddress) {
      try {
        const address = map(pipe, wanted, sizeAddress);
        host.connection.storeInt(statusAddress, address === 0 ? cl.CL_OUT_OF_RESOURCES : cl.CL_SUCCESS);
        return address;
      } catch (error) {
        if (error instanceof CLError) host.connection.storeInt(statusAddress, error.status);
        throw error;
      }
    },

    clUnmapHostPipeIntelFPGA(handle, address, bytes, sizeAddress) {
      const { shape, stream } = hostPipe(handle);
      const open = mappings.get(handle) ?? [];
      const mapping = open.find((candidate) => candidate.address === address);
      if (!mapping || bytes > mapping.bytes - mapping.unmapped)
        throw new CLError('CL_INVALID_VALUE', `${handle} has no ${bytes} bytes mapped at 0x${address.toString(16)}`);
      mapping.unmapped += bytes;
      // Packets go in the order in which their room was mapped.
      while (open.length > 0) {
        const [first] = open;
        if (shape.hostAccess === 'write') {
          const packets = new Uint8Array(first.unmapped - first.sent);
          host.bytesBehind(first.address).read(first.sent, packets);
          stream.toDevice.push(packets);
        }
        first.sent = first.unmapped;
        if (first.sent < first.bytes) break;
        host.connection.instruct(OPERATIONS.FREE, first.address, first.bytes);
        open.shift();
      }
      host.connection.storeWord(sizeAddress, bytes);
    },
  } satisfies Partial<Handlers>;
}
