import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import cl, { createRuntime } from 'fpgacl';
import { inputOf, type KernelCase } from './cases.js';

export const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export function timed(action: () => unknown) {
  const started = performance.now();
  action();
  return performance.now() - started;
}

export function median(values: number[]) {
  return values.toSorted((left, right) => left - right)[values.length >> 1];
}

/** A built program on a large board, with the timing model, bounds checks and findings on, as by default. */
export function openBoard(source: string) {
  const runtime = createRuntime({ boards: ['p520_hpc_sg280l'] });
  const [device] = cl.clGetDeviceIDs(runtime.platform, cl.CL_DEVICE_TYPE_ALL);
  const context = cl.clCreateContext(null, [device]);
  const newQueue = (properties = 0) =>
    cl.clCreateCommandQueue(context, device, cl.CL_QUEUE_PROFILING_ENABLE | properties);
  const program = cl.clCreateProgramWithSource(context, [source]);
  cl.clBuildProgram(program, [device], '');
  const bufferOf = (array) => cl.clCreateBuffer(context, cl.CL_MEM_COPY_HOST_PTR, array.byteLength, array);
  const kernelOf = (name, ...args) => {
    const kernel = cl.clCreateKernel(program, name);
    for (const [index, argument] of args.entries()) cl.clSetKernelArg(kernel, index, argument);
    return kernel;
  };
  return { runtime, context, queue: newQueue(), newQueue, bufferOf, kernelOf };
}

/** Gives the same record as peer.py. */
export function runOnFpgacl(
  board: ReturnType<typeof openBoard>,
  { name, global, local, ...rest }: KernelCase,
  runs: number,
) {
  const arrays = rest.arguments.map((argument) => {
    if (typeof argument === 'number') return undefined;
    if ('input' in argument) return inputOf(argument.input);
    return new (argument.type === 'int32' ? Int32Array : Float32Array)(argument.output);
  });
  const buffers = arrays.map((array) => array && board.bufferOf(array));
  const kernel = board.kernelOf(name, ...rest.arguments.map((argument, index) => buffers[index] ?? argument));
  const launch = () =>
    cl.clWaitForEvents([cl.clEnqueueNDRangeKernel(board.queue, kernel, global.length, null, global, local)]);
  const first = timed(launch);
  const output = arrays.findLast(Boolean);
  cl.clEnqueueReadBuffer(board.queue, buffers.findLast(Boolean), true, 0, output.byteLength, output);
  const times = [first, ...Array.from({ length: runs - 1 }, () => timed(launch))];
  for (const buffer of buffers.filter(Boolean)) cl.clReleaseMemObject(buffer);
  return { times, sum: output.reduce((sum, value) => sum + value, 0) };
}

const PYTHON = '/usr/bin/python3';
const PEERS = {
  pocl: { platform: 'Portable Computing Language', command: [PYTHON] },
  oclgrind: { platform: 'Oclgrind', command: ['oclgrind', PYTHON] },
};

export function runOnPeer(peer: keyof typeof PEERS, source: string, cases: KernelCase[], runs: number) {
  const { platform, command } = PEERS[peer];
  const answer = execFileSync(command[0], [...command.slice(1), here('peer.py')], {
    input: JSON.stringify({ platform, source, cases, runs }),
    encoding: 'utf8',
    env: { ...process.env, PYOPENCL_NO_CACHE: '1', POCL_KERNEL_CACHE: '0' },
  });
  return JSON.parse(answer);
}
