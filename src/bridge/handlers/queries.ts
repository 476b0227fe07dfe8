import { hostAddressOf } from '../../api/foreign-host.js';
import { answerType } from '../../api/info/answer.js';
import type { SizeOut } from '../../api/types.js';
import cl from '../../index.js';
import { CLError } from '../../runtime/error.js';
import type { CLProgram, HostMemory } from '../../runtime/handles.js';
import type { Host } from '../host.js';
import { type Room, wordsAt } from '../protocol/parameters.js';
import { WORD_BYTES } from '../protocol/wire.js';
import type { Handlers } from './types.js';

/** Room for any list of devices or of properties. */
const MAX_HANDLES = 1024;

type RawQuery<Subject extends unknown[]> = (
  ...args: [...Subject, param: number, size: number, out: HostMemory | null, sizeOut: SizeOut | null]
) => number;

export function queryHandlers(host: Host) {
  /** The runtime writes an object as its id, and the host needs a pointer. */
  function storeWithPointers(address: number, param: number, words: BigUint64Array): void {
    const isList = answerType(param) === 'properties';
    words.forEach((word, index) => {
      const isHandle = !isList || (index % 2 === 1 && Number(words[index - 1]) === cl.CL_CONTEXT_PLATFORM);
      const value = isHandle ? host.handles.addressOfId(Number(word)) : Number(word);
      host.connection.storeWord(address + index * WORD_BYTES, value);
    });
  }

  /** Gives the status, since the Raw forms have already reported their failures. */
  function answer<Subject extends unknown[]>(
    raw: RawQuery<Subject>,
    subject: Subject,
    param: number,
    room: Room,
  ): number {
    const type = answerType(param);
    const hasHandles = room.address !== 0 && (type === 'handle' || type === 'handles' || type === 'properties');
    const words = hasHandles ? new BigUint64Array(MAX_HANDLES) : undefined;
    const needed = words || room.neededAddress !== 0 ? { value: 0 } : null;
    const status = raw(...subject, param, room.size, words ?? host.memoryAt(room.address), needed);
    if (status !== cl.CL_SUCCESS || !needed) return status;
    if (words) storeWithPointers(room.address, param, words.subarray(0, needed.value / WORD_BYTES));
    host.connection.storeWord(room.neededAddress, needed.value);
    return status;
  }

  /** Here the host gives an array of pointers to fill through, one for each device. */
  function storeBinaries(program: CLProgram, { size, address, neededAddress }: Room): void {
    const binaries = cl.clGetProgramInfo(program, cl.CL_PROGRAM_BINARIES);
    const needed = binaries.length * WORD_BYTES;
    if (address !== 0) {
      if (size < needed) throw new CLError('CL_INVALID_VALUE', `the pointers take ${needed} bytes, not ${size}`);
      const targets = wordsAt(host, address, binaries.length);
      for (const [index, target] of targets.entries()) host.connection.store(target, binaries[index]);
    }
    host.connection.storeWord(neededAddress, needed);
  }

  return {
    clGetDeviceInfo: (device, param, room) => answer(cl.clGetDeviceInfoRaw, [device], param, room),
    clGetContextInfo: (context, param, room) => answer(cl.clGetContextInfoRaw, [context], param, room),
    clGetCommandQueueInfo: (queue, param, room) => answer(cl.clGetCommandQueueInfoRaw, [queue], param, room),
    clGetKernelInfo: (kernel, param, room) => answer(cl.clGetKernelInfoRaw, [kernel], param, room),
    clGetEventProfilingInfo: (event, param, room) => answer(cl.clGetEventProfilingInfoRaw, [event], param, room),
    clGetKernelArgInfo: (kernel, index, param, room) => answer(cl.clGetKernelArgInfoRaw, [kernel, index], param, room),
    clGetKernelWorkGroupInfo: (kernel, device, param, room) =>
      answer(cl.clGetKernelWorkGroupInfoRaw, [kernel, device], param, room),
    clGetProgramBuildInfo: (program, device, param, room) =>
      answer(cl.clGetProgramBuildInfoRaw, [program, device], param, room),

    clGetPlatformInfo(platform, param, room) {
      if (param === cl.CL_PLATFORM_NAME && host.search === 'not begun') host.search = 'read the name';
      return answer(cl.clGetPlatformInfoRaw, [platform ?? host.runtime.platform], param, room);
    },

    clGetMemObjectInfo(buffer, param, room) {
      if (param !== cl.CL_MEM_HOST_PTR) return answer(cl.clGetMemObjectInfoRaw, [buffer], param, room);
      if (room.address !== 0 && room.size < WORD_BYTES) {
        throw new CLError('CL_INVALID_VALUE', `the answer takes ${WORD_BYTES} bytes, not ${room.size}`);
      }
      host.connection.storeWord(room.address, hostAddressOf(buffer));
      host.connection.storeWord(room.neededAddress, WORD_BYTES);
      return cl.CL_SUCCESS;
    },

    clGetProgramInfo: (program, param, room) =>
      param === cl.CL_PROGRAM_BINARIES
        ? storeBinaries(program, room)
        : answer(cl.clGetProgramInfoRaw, [program], param, room),

    clGetEventInfo(event, param, room) {
      const status = answer(cl.clGetEventInfoRaw, [event], param, room);
      if (status === cl.CL_SUCCESS) host.explainFailureOf(event);
      return status;
    },
  } satisfies Partial<Handlers>;
}
