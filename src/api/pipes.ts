import { CLError } from '../runtime/error.js';
import type { CLBuffer, CLContext, HostMemory } from '../runtime/handles.js';
import { Pipe } from '../runtime/objects/pipe.js';
import { bytesOf, checked, checkedSize, shown } from './arguments.js';
import * as c from './constants.js';
import { entry } from './entry.js';
import { hostPipe, readyPackets } from './pipe-access.js';

/** The vendor's `CL_DEVICE_PIPE_MAX_PACKET_SIZE`. */
const MAX_PACKET_BYTES = 1024;

/** By the flags that a pipe may have, what the host does with it. */
const HOST_ACCESS = new Map<number, 'read' | 'write' | undefined>([
  ...[0, c.CL_MEM_READ_WRITE, c.CL_MEM_READ_ONLY, c.CL_MEM_WRITE_ONLY].map((flags) => [flags, undefined] as const),
  ...[0, c.CL_MEM_WRITE_ONLY].map((flags) => [flags | c.CL_MEM_HOST_READ_ONLY, 'read'] as const),
  ...[0, c.CL_MEM_READ_ONLY].map((flags) => [flags | c.CL_MEM_HOST_WRITE_ONLY, 'write'] as const),
]);

/** With `CL_MEM_HOST_READ_ONLY` or `CL_MEM_HOST_WRITE_ONLY`, it is a host pipe that holds `maxPackets` on the host's side. */
export const clCreatePipe = entry(
  'clCreatePipe',
  (contextHandle: CLContext, flags: number, packetSize: number, maxPackets: number): CLBuffer => {
    const context = checked('context', contextHandle);
    if (!HOST_ACCESS.has(flags)) throw new CLError('CL_INVALID_VALUE', `a pipe cannot have the flags ${shown(flags)}`);
    const packetBytes = checkedSize('the size of a packet', packetSize, 'CL_INVALID_PIPE_SIZE');
    if (packetBytes === 0 || packetBytes > MAX_PACKET_BYTES)
      throw new CLError('CL_INVALID_PIPE_SIZE', `a packet has 1 to ${MAX_PACKET_BYTES} bytes, not ${packetBytes}`);
    const packets = checkedSize('the number of packets', maxPackets, 'CL_INVALID_PIPE_SIZE');
    if (packets === 0) throw new CLError('CL_INVALID_PIPE_SIZE', 'a pipe must hold at least one packet');
    return new Pipe(context, { flags, packetBytes, maxPackets: packets, hostAccess: HOST_ACCESS.get(flags) });
  },
);

function packetsIn(pipe: Pipe, memory: HostMemory): Uint8Array {
  const bytes = bytesOf(memory);
  if (bytes && bytes.length % pipe.size === 0) return bytes;
  throw new CLError('CL_INVALID_VALUE', `${pipe} takes whole packets of ${pipe.size} bytes, not ${shown(memory)}`);
}

/** Writes as many of the packets as there is room for, and gives their number. It never blocks. */
export const clWritePipeIntelFPGA = entry('clWritePipeIntelFPGA', (handle: CLBuffer, packets: HostMemory): number => {
  const pipe = hostPipe(handle, 'write');
  const bytes = packetsIn(pipe, packets);
  const count = Math.min(readyPackets('clWritePipeIntelFPGA', pipe), bytes.length / pipe.size);
  pipe.stream.toDevice.push(bytes.subarray(0, count * pipe.size));
  return count;
});

/** Reads as many packets as have come and fit, and gives their number. It never blocks. */
export const clReadPipeIntelFPGA = entry('clReadPipeIntelFPGA', (handle: CLBuffer, target: HostMemory): number => {
  const pipe = hostPipe(handle, 'read');
  const bytes = packetsIn(pipe, target);
  const count = Math.min(readyPackets('clReadPipeIntelFPGA', pipe), bytes.length / pipe.size);
  bytes.set(pipe.stream.fromDevice.shift(count * pipe.size));
  return count;
});
