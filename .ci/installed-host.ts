// What check-install compiles and runs against the installed package.
import assert from 'node:assert/strict';
import cl, { createRuntime } from 'fpgacl';
import { assertDuration } from 'fpgacl/testing';

const runtime = createRuntime({ boards: ['de10_standard_sharedonly'] });
const [device] = cl.clGetDeviceIDs(runtime.platform, cl.CL_DEVICE_TYPE_ALL);
const context = cl.clCreateContext(null, [device]);
const queue = cl.clCreateCommandQueue(context, device, cl.CL_QUEUE_PROFILING_ENABLE);
const program = cl.clCreateProgramWithSource(context, [
  'kernel void powers(global float *x) { x[get_global_id(0)] = exp2(x[get_global_id(0)]); }',
]);
cl.clBuildProgram(program, [device], '');

const data = new Float32Array([0, 1, 2, 3]);
const buffer = cl.clCreateBuffer(context, cl.CL_MEM_COPY_HOST_PTR, data.byteLength, data);
const kernel = cl.clCreateKernel(program, 'powers');
cl.clSetKernelArg(kernel, 0, buffer);
const event = cl.clEnqueueNDRangeKernel(queue, kernel, 1, null, [data.length], null);
cl.clEnqueueReadBuffer(queue, buffer, true, 0, data.byteLength, data);

const start: number = cl.clGetEventProfilingInfo(event, cl.CL_PROFILING_COMMAND_START);
const end: number = cl.clGetEventProfilingInfo(event, cl.CL_PROFILING_COMMAND_END);
assert.deepEqual([...data], [1, 2, 4, 8]);
assertDuration(event, { min: 1, max: end - start });
runtime.dispose();
