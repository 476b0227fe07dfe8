import { PIPE_ATTRIBUTE } from '../compiler/dialect/pipes.js';
import { CLError, EmulatorError } from '../runtime/error.js';
import { MAX_FRUITLESS_POLLS } from '../runtime/limits.js';
import type { ArgumentValue, Kernel } from '../runtime/objects/kernel.js';
import { Pipe } from '../runtime/objects/pipe.js';
import { checked } from './arguments.js';
import { argumentName } from './kernel-arguments.js';

export function hostPipe(handle: unknown, access?: 'read' | 'write'): Pipe {
  const pipe = checked('buffer', handle);
  if (!(pipe instanceof Pipe) || !pipe.shape.hostAccess)
    throw new CLError('CL_INVALID_MEM_OBJECT', `${pipe} is not a host pipe`);
  if (access && access !== pipe.shape.hostAccess)
    throw new CLError('CL_INVALID_MEM_OBJECT', `the host may only ${pipe.shape.hostAccess} ${pipe}`);
  if (!pipe.isBound)
    throw new CLError('CL_INVALID_KERNEL', `${pipe} has not been given to a kernel with clSetKernelArg`);
  return pipe;
}

/** A host that finds none is polling: time passes ever faster for it, and a wait that cannot end is a deadlock. */
export function readyPackets(call: string, pipe: Pipe): number {
  const { core } = pipe;
  if (pipe.readyPackets > 0) {
    core.polling.reset();
    pipe.idleCalls = 0;
    return pipe.readyPackets;
  }
  const launch = [...core.queues].flatMap((queue) => queue.pending()).find((command) => command.launch);
  if (launch) core.polling.poll(call, launch);
  else if (++pipe.idleCalls > MAX_FRUITLESS_POLLS) {
    pipe.idleCalls = 0;
    throw new EmulatorError(
      'CL_OUT_OF_RESOURCES',
      `deadlock: ${call} keeps polling ${pipe}, and no kernel is enqueued`,
    );
  }
  return pipe.readyPackets;
}

/** Checks that an argument is given a pipe exactly if it is one, and one that suits it. */
export function bindPipe(kernel: Kernel, index: number, value: ArgumentValue): void {
  const { compiled, name } = kernel.definition.parameters?.[index] ?? {};
  const [direction, packetBytes] = compiled?.attributes.get(PIPE_ATTRIBUTE) ?? [];
  const pipe = value.kind === 'buffer' && value.buffer instanceof Pipe ? value.buffer : undefined;
  if (!compiled || (!direction && !pipe) || kernel.core.connections.isSynthetic) return;
  const refusal = (problem: string): CLError =>
    new CLError('CL_INVALID_ARG_VALUE', `${argumentName(kernel, index)} ${problem}`);
  if (!pipe || !direction)
    throw refusal(pipe ? `is not a pipe, and is given ${pipe}` : 'takes a pipe from clCreatePipe');
  if (pipe.size !== packetBytes) throw refusal(`has packets of ${packetBytes} bytes, and ${pipe} of ${pipe.size}`);
  const channel = kernel.definition.build?.executable.program.variables.find(
    (known) => known.channel && known.name === name,
  );
  const access = channel?.attributes.has('intel_host_accessible')
    ? direction === 'read'
      ? 'write'
      : 'read'
    : undefined;
  if (access !== pipe.shape.hostAccess)
    throw refusal(
      access ? `needs a pipe with CL_MEM_HOST_${access.toUpperCase()}_ONLY` : 'is not intel_host_accessible',
    );
  pipe.isBound = true;
}
