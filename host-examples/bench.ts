import { readFileSync } from 'node:fs';
import cl, {
  type CLContext,
  type CLDevice,
  type CLEvent,
  type CLProgram,
  type CLQueue,
  type Explanation,
  type Runtime,
} from 'fpgacl';

export interface Bench {
  runtime: Runtime;
  device: CLDevice;
  context: CLContext;
  queue: CLQueue;
}

/** What a host measured from event stamps, and the emulator's explanation of the launch. */
export interface Timed {
  ns: number;
  explanation: Explanation;
}

/** What every host starts with: the runtime's device, a context, and a queue that records times. */
export function openBench(runtime: Runtime): Bench {
  const [device] = cl.clGetDeviceIDs(runtime.platform, cl.CL_DEVICE_TYPE_ALL);
  const context = cl.clCreateContext(null, [device]);
  const queue = cl.clCreateCommandQueue(context, device, cl.CL_QUEUE_PROFILING_ENABLE);
  return { runtime, device, context, queue };
}

/** A kernel file under host-examples/, whether this module runs from there or compiled, from dist/. */
export function kernelFile(path: string): URL {
  return new URL(`host-examples/${path}`, import.meta.resolve('fpgacl/package.json'));
}

export function buildProgram({ context, device }: Bench, source: URL, options: string): CLProgram {
  const program = cl.clCreateProgramWithSource(context, [readFileSync(source, 'utf8')]);
  cl.clBuildProgram(program, [device], options);
  return program;
}

/** Waits for the events, and measures from the earliest START to the latest END. The first one is explained. */
export function timeEvents(runtime: Runtime, events: CLEvent[]): Timed {
  cl.clWaitForEvents(events);
  const starts = events.map((event) => cl.clGetEventProfilingInfo(event, cl.CL_PROFILING_COMMAND_START));
  const ends = events.map((event) => cl.clGetEventProfilingInfo(event, cl.CL_PROFILING_COMMAND_END));
  return { ns: Math.max(...ends) - Math.min(...starts), explanation: runtime.explain(events[0]) };
}
