import type { CLBuffer, CLContext, CLDevice, CLQueue } from '../../runtime/handles.js';
import { LocalBytes } from '../../runtime/host-bytes.js';
import type { Buffer } from '../../runtime/objects/buffer.js';
import type { Context } from '../../runtime/objects/context.js';
import type { Queue } from '../../runtime/objects/queue.js';
import { checked } from '../arguments.js';
import * as c from '../constants.js';
import type { ContextProperties } from '../types.js';
import { answersAbout } from './answer.js';
import { infoCalls } from './info-call.js';

const ofContext = answersAbout<Context>();
const ofQueue = answersAbout<Queue>();
const ofBuffer = answersAbout<Buffer>();

export const { typed: clGetContextInfo, raw: clGetContextInfoRaw } = infoCalls('clGetContextInfo', {
  subject: (context: CLContext) => checked('context', context),
  queries: {
    [c.CL_CONTEXT_REFERENCE_COUNT]: ofContext.int(({ references }) => references),
    [c.CL_CONTEXT_NUM_DEVICES]: ofContext.int(({ devices }) => devices.length),
    [c.CL_CONTEXT_DEVICES]: ofContext.typed<CLDevice[]>('handles', ({ devices }) => [...devices]),
    [c.CL_CONTEXT_PROPERTIES]: ofContext.typed<ContextProperties>('properties', ({ settings }) => [
      ...settings.properties,
    ]),
  },
});

export const { typed: clGetCommandQueueInfo, raw: clGetCommandQueueInfoRaw } = infoCalls('clGetCommandQueueInfo', {
  subject: (queue: CLQueue) => checked('queue', queue),
  queries: {
    [c.CL_QUEUE_CONTEXT]: ofQueue.typed<CLContext>('handle', ({ context }) => context.lend()),
    [c.CL_QUEUE_DEVICE]: ofQueue.typed<CLDevice>('handle', ({ device }) => device),
    [c.CL_QUEUE_REFERENCE_COUNT]: ofQueue.int(({ references }) => references),
    [c.CL_QUEUE_PROPERTIES]: ofQueue.ulong(
      ({ inOrder, profiling }) =>
        (inOrder ? 0 : c.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) | (profiling ? c.CL_QUEUE_PROFILING_ENABLE : 0),
    ),
  },
});

function hostMemoryOf({ settings: { backing }, origin, size }: Buffer): Uint8Array | null {
  return backing instanceof LocalBytes ? backing.bytes.subarray(origin, origin + size) : null;
}

export const { typed: clGetMemObjectInfo, raw: clGetMemObjectInfoRaw } = infoCalls('clGetMemObjectInfo', {
  subject: (buffer: CLBuffer) => checked('buffer', buffer),
  queries: {
    [c.CL_MEM_TYPE]: ofBuffer.int(c.CL_MEM_OBJECT_BUFFER),
    [c.CL_MEM_FLAGS]: ofBuffer.ulong(({ flags }) => flags),
    [c.CL_MEM_SIZE]: ofBuffer.ulong(({ size }) => size),
    [c.CL_MEM_HOST_PTR]: {
      ...ofBuffer.typed('hostMemory', hostMemoryOf),
      exact: ({ hostAddress }: Buffer) => BigInt(hostAddress),
    },
    [c.CL_MEM_MAP_COUNT]: ofBuffer.int(({ mappings }) => mappings.length),
    [c.CL_MEM_REFERENCE_COUNT]: ofBuffer.int(({ references }) => references),
    [c.CL_MEM_CONTEXT]: ofBuffer.typed<CLContext>('handle', ({ context }) => context.lend()),
    [c.CL_MEM_ASSOCIATED_MEMOBJECT]: ofBuffer.typed<CLBuffer | null>('handle', ({ parent }) => parent?.lend() ?? null),
    [c.CL_MEM_OFFSET]: ofBuffer.ulong(({ origin }) => origin),
  },
});
