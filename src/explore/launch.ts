import { checked } from '../api/arguments.js';
import * as cl from '../api/calls.js';
import { CL_MEM_READ_WRITE, CL_MEM_SIZE, CL_QUEUE_PROFILING_ENABLE } from '../api/constants.js';
import { KernelFault } from '../exec/errors.js';
import { CLError } from '../runtime/error.js';
import type {
  CLBuffer,
  CLContext,
  CLDevice,
  CLEvent,
  CLKernel,
  CLProgram,
  CLQueue,
  KernelArgument,
} from '../runtime/handles.js';
import { elementOf, makeContents } from './contents.js';
import type { Output } from './outputs.js';
import type { ArgumentPlan, LaunchPlan } from './plan.js';

const MAX_GUESS_BYTES = 2 ** 30;
const MAX_GROWTH = 8;
const MAX_MARGIN = 16;

export interface LaunchTarget {
  context: CLContext;
  device: CLDevice;
  program: CLProgram;
}

function makeArgument(
  { parameter, contents, length }: ArgumentPlan,
  context: CLContext,
  queue: CLQueue,
): KernelArgument {
  if (parameter.passing === 'local') return { local: length * elementOf(parameter).bytes };
  const bytes = makeContents(parameter, contents, length);
  if (parameter.passing !== 'buffer') return bytes;
  const buffer = cl.clCreateBuffer(context, CL_MEM_READ_WRITE, bytes.length, null);
  cl.clEnqueueWriteBuffer(queue, buffer, true, 0, bytes.length, bytes);
  return buffer;
}

export interface Launches {
  events: CLEvent[];
  /** Reads back each buffer that a kernel may have written. */
  readOutputs(): Output[];
}

/** In shared memory, so that every worker can compare with it and none needs a copy. */
function readOutput(queue: CLQueue, name: string, { parameter }: ArgumentPlan, buffer: CLBuffer): Output {
  const bytes = new Uint8Array(new SharedArrayBuffer(cl.clGetMemObjectInfo(buffer, CL_MEM_SIZE)));
  cl.clEnqueueReadBuffer(queue, buffer, true, 0, bytes.length, bytes);
  return { name: `${name}.${parameter.name}`, scalar: elementOf(parameter).scalar, bytes };
}

/** Runs the launches one after another, or all at once if channels join them. */
export function launchAll(
  { context, device, program }: LaunchTarget,
  plans: LaunchPlan[],
  together: boolean,
): Launches {
  const readers: (() => Output)[] = [];
  const prepare = (plan: LaunchPlan): { plan: LaunchPlan; queue: CLQueue; kernel: CLKernel } => {
    const queue = cl.clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE);
    const kernel = cl.clCreateKernel(program, plan.kernel);
    for (const argument of plan.arguments) {
      const { index, passing } = argument.parameter;
      const value = makeArgument(argument, context, queue);
      cl.clSetKernelArg(kernel, index, value);
      const isWritten = passing === 'buffer' && checked('kernel', kernel).definition.parameters?.[index].use?.writes;
      if (isWritten) readers.push(() => readOutput(queue, plan.kernel, argument, value as CLBuffer));
    }
    return { plan, queue, kernel };
  };
  const events = (together && plans.length > 0 ? [plans] : plans.map((plan) => [plan])).flatMap((batch) => {
    const started = batch
      .map(prepare)
      .map(({ plan: { global, local, offset }, queue, kernel }) =>
        cl.clEnqueueNDRangeKernel(queue, kernel, global.length, offset ?? null, global, local),
      );
    cl.clWaitForEvents(started);
    return started;
  });
  return { events, readOutputs: () => readers.map((read) => read()) };
}

export function faultOf(error: unknown): KernelFault | undefined {
  if (error instanceof KernelFault) return error;
  return error instanceof CLError ? faultOf(error.cause) : undefined;
}

function enlarge(overrun: ArgumentPlan, offset: number): boolean {
  if (overrun.fixedLength || overrun.parameter.passing !== 'buffer') return false;
  const { bytes } = elementOf(overrun.parameter);
  const needed = Math.floor(offset / bytes) + 1;
  // One overrun is often just a halo, but several mean a matrix that was taken for a vector.
  const wanted = Math.max(overrun.length * overrun.growth, 2 ** Math.ceil(Math.log2(needed)));
  const length = Math.min(wanted, Math.floor(MAX_GUESS_BYTES / bytes));
  if (length < needed || length <= overrun.length) return false;
  overrun.growth = Math.min(2 * overrun.growth, MAX_GROWTH);
  overrun.length = length;
  return true;
}

/** A stencil with no test for the border reaches back from its first work-item, so its host launches it further in. */
function moveInward(plan: LaunchPlan): boolean {
  const margin = Math.max(1, 2 * (plan.offset?.[0] ?? 0));
  if (plan.fixedOffset || margin > MAX_MARGIN) return false;
  plan.offset = plan.global.map(() => margin);
  return true;
}

/** Changes what was guessed, after an access outside a buffer. False if no such change can be the cure. */
export function adjustAfter({ kernel, argument = -1, offset }: KernelFault, plans: LaunchPlan[]): boolean {
  const plan = plans.find((candidate) => candidate.kernel === kernel);
  const overrun = plan?.arguments[argument];
  if (!overrun || offset === undefined) return false;
  return offset < 0 ? moveInward(plan) : enlarge(overrun, offset);
}
