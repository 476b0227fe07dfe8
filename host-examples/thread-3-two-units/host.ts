// "Slowdown when increasing the number of compute units": two units are about 30% slower than one.
import cl, { type CLKernel, type Runtime } from 'fpgacl';
import { type Bench, buildProgram, kernelFile, openBench, type Timed, timeEvents } from '../bench.js';

export const BOARD = 'pcie385n_d5';
const STAND_IN = kernelFile('thread-3-two-units/stand-in.cl');
const ELEMENTS = 1_048_576;
const GROUP_SIZE = 128;
const STAND_IN_GROUP_SIZE = 1024;
const ROUNDS = 4096;

function launch({ runtime, queue }: Bench, kernel: CLKernel, workItems: number, groupSize = GROUP_SIZE): Timed {
  const event = cl.clEnqueueNDRangeKernel(queue, kernel, 1, null, [workItems], [groupSize]);
  return timeEvents(runtime, [event]);
}

export function timeScale(runtime: Runtime, units: number, width: number, options = ''): Timed {
  const bench = openBench(runtime);
  const program = buildProgram(bench, STAND_IN, `-DUNITS=${units} -DWIDTH=${width} ${options}`);
  const kernel = cl.clCreateKernel(program, 'scale');
  const data = new Float32Array(ELEMENTS).fill(1);
  cl.clSetKernelArg(kernel, 0, cl.clCreateBuffer(bench.context, cl.CL_MEM_COPY_HOST_PTR, data.byteLength, data));
  cl.clSetKernelArg(kernel, 1, 0.5);
  return launch(bench, kernel, ELEMENTS / width, STAND_IN_GROUP_SIZE);
}

export function queryUnits(runtime: Runtime): number {
  return cl.clGetDeviceInfo(openBench(runtime).device, cl.CL_DEVICE_MAX_COMPUTE_UNITS);
}

export function timeGroups(runtime: Runtime, groups: number): Timed {
  const bench = openBench(runtime);
  const kernel = cl.clCreateKernel(buildProgram(bench, kernelFile('thread-3-two-units/dispatch.cl'), ''), 'scramble');
  cl.clSetKernelArg(kernel, 0, cl.clCreateBuffer(bench.context, cl.CL_MEM_WRITE_ONLY, groups * GROUP_SIZE * 4));
  cl.clSetKernelArg(kernel, 1, ROUNDS);
  return launch(bench, kernel, groups * GROUP_SIZE);
}

export function timePattern(runtime: Runtime, name: 'by_id' | 'by_modulus'): Timed {
  const bench = openBench(runtime);
  const kernel = cl.clCreateKernel(buildProgram(bench, kernelFile('thread-3-two-units/patterns.cl'), ''), name);
  const keys = new Uint32Array(ELEMENTS);
  for (let i = 0; i < ELEMENTS; i++) keys[i] = Math.imul(i, 0x9e3779b1) >>> 16;
  cl.clSetKernelArg(kernel, 0, cl.clCreateBuffer(bench.context, cl.CL_MEM_COPY_HOST_PTR, keys.byteLength, keys));
  cl.clSetKernelArg(kernel, 1, cl.clCreateBuffer(bench.context, cl.CL_MEM_WRITE_ONLY, 4 * keys.byteLength));
  return launch(bench, kernel, ELEMENTS);
}
