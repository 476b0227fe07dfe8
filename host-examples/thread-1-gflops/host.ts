// "Unexpected performance results of OpenCL kernel execution": the host counts more GFLOPS than the chip can do.
import cl, { type Explanation, type Runtime } from 'fpgacl';
import { buildProgram, kernelFile, openBench } from '../bench.js';

export const BOARD = 'p385a_sch_ax115';
export const CHAIN = kernelFile('thread-1-gflops/chain.cl');
const CHAIN_LENGTH = 1024;
/** The thread does not give its launch size. */
const WORK_ITEMS = 262_144;

interface ChainRun {
  results: Float32Array;
  explanation: Explanation;
  assumedGflops: number;
  realGflops: number;
}

export function timeChain(runtime: Runtime, options = ''): ChainRun {
  const bench = openBench(runtime);
  const kernel = cl.clCreateKernel(buildProgram(bench, CHAIN, options), 'chain');
  const results = new Float32Array(WORK_ITEMS);
  const out = cl.clCreateBuffer(bench.context, cl.CL_MEM_WRITE_ONLY, results.byteLength);
  cl.clSetKernelArg(kernel, 0, out);
  cl.clSetKernelArg(kernel, 1, 1);

  const event = cl.clEnqueueNDRangeKernel(bench.queue, kernel, 1, null, [WORK_ITEMS], [256]);
  cl.clWaitForEvents([event]);
  const start = cl.clGetEventProfilingInfo(event, cl.CL_PROFILING_COMMAND_START);
  const end = cl.clGetEventProfilingInfo(event, cl.CL_PROFILING_COMMAND_END);
  cl.clEnqueueReadBuffer(bench.queue, out, true, 0, results.byteLength, results);

  const explanation = runtime.explain(event);
  return {
    results,
    explanation,
    // The poster's formula, which assumes that every work-item does the whole chain.
    assumedGflops: (2 * CHAIN_LENGTH * WORK_ITEMS) / (end - start),
    realGflops: explanation.operations.float / (end - start),
  };
}
