import { readFileSync } from 'node:fs';
import cl, { createRuntime } from 'fpgacl';
import { loadBoard } from '#src/boards/catalog.js';
import { parseBuildOptions } from '#src/compiler/build-options.js';
import { buildDesign, designOptionsOf } from '#src/model/design/build-design.js';
import { timingOf } from '#src/model/timing/timing-model.js';
import { programOf } from '../test/support/compile.js';
import type { CaseArgument, KernelWork, TransferWork, ValidationCase } from './case.js';
import type { Prediction } from './score.js';

const QUEUED_LAUNCHES = 1000;

export function predict(each: ValidationCase): Prediction {
  const { work, board, measured } = each;
  if (work.kind === 'transfer') return { case: each, pinnedNs: transferNs(board, work) };
  if (work.kind === 'launch-interval') return { case: each, pinnedNs: launchIntervalNs(board) };

  const source = readFileSync(work.source, 'utf8');
  const pinned = measured.clockMhz ? run(board, work, source, `-measured-fmax=${measured.clockMhz}`) : undefined;
  if (each.clockForced) return { case: each, pinnedNs: pinned?.ns, bottleneck: pinned?.bottleneck };
  const estimated = run(board, work, source, '');
  const options = designOptionsOf(parseBuildOptions(work.options));
  return {
    case: each,
    pinnedNs: pinned?.ns,
    estimatedNs: estimated.ns,
    estimatedClockMhz: estimated.clockMhz,
    alms: measured.alms && buildDesign(programOf(source, work.options), loadBoard(board), options).area.alms,
    bottleneck: (pinned ?? estimated).bottleneck,
  };
}

/** Asked of the model directly, since really moving the bytes would add nothing. */
function transferNs(board: string, { direction, bytes }: TransferWork): number {
  const placement = { address: 0, bytes, bank: undefined };
  return timingOf(loadBoard(board)).transfer({ direction, placement, hostAddress: 0 }).aloneNs;
}

function open(board: string, source: string, options: string) {
  const runtime = createRuntime({ boards: [board] });
  const [device] = cl.clGetDeviceIDs(runtime.platform, cl.CL_DEVICE_TYPE_ALL);
  const context = cl.clCreateContext(null, [device]);
  const program = cl.clCreateProgramWithSource(context, [source]);
  cl.clBuildProgram(program, [device], options);
  const newQueue = () => cl.clCreateCommandQueue(context, device, cl.CL_QUEUE_PROFILING_ENABLE);
  return { runtime, context, program, newQueue };
}

function launchIntervalNs(board: string): number {
  const { runtime, program, newQueue } = open(board, 'kernel void empty() {}', '');
  const [queue, kernel] = [newQueue(), cl.clCreateKernel(program, 'empty')];
  const launchAll = (count: number): number => {
    for (let launch = 0; launch < count; launch++) cl.clReleaseEvent(cl.clEnqueueTask(queue, kernel));
    cl.clFinish(queue);
    return runtime.clock.now();
  };
  const warmAt = launchAll(1);
  const ns = (launchAll(QUEUED_LAUNCHES) - warmAt) / QUEUED_LAUNCHES;
  runtime.dispose();
  return ns;
}

/** Runs the work as a host would. Loading the image and writing the buffers are not counted. */
function run(board: string, work: KernelWork, source: string, clockOption: string) {
  const { runtime, context, program, newQueue } = open(board, source, `${work.options} ${clockOption}`);
  const shared = newQueue();
  const buffers = new Map();
  const argumentOf = (argument: CaseArgument) => {
    if (typeof argument === 'number' || 'local' in argument) return argument;
    if (!buffers.has(argument)) {
      const data = typeof argument.buffer === 'number' ? new Uint8Array(argument.buffer) : argument.buffer;
      const buffer = cl.clCreateBuffer(context, cl.CL_MEM_READ_WRITE | ((argument.bank ?? 0) << 16), data.byteLength);
      cl.clEnqueueWriteBuffer(shared, buffer, true, 0, data.byteLength, data);
      buffers.set(argument, buffer);
    }
    return buffers.get(argument);
  };
  const launches = work.launches().map((launch) => {
    const kernel = cl.clCreateKernel(program, launch.kernel);
    for (const [index, argument] of launch.arguments.entries()) cl.clSetKernelArg(kernel, index, argumentOf(argument));
    return { ...launch, kernel, queue: work.concurrent ? newQueue() : shared };
  });

  const events = launches.map(({ queue, kernel, global, local }) =>
    cl.clEnqueueNDRangeKernel(queue, kernel, global.length, null, global, local ?? null),
  );
  cl.clWaitForEvents(events);
  const explanations = events.map((event) => runtime.explain(event));
  const lastEnd = Math.max(...events.map((event) => cl.clGetEventProfilingInfo(event, cl.CL_PROFILING_COMMAND_END)));
  const wallNs = lastEnd - cl.clGetEventProfilingInfo(events[0], cl.CL_PROFILING_COMMAND_QUEUED);
  runtime.dispose();

  const total = (parts: { ns: number }[]): number => parts.reduce((sum, { ns }) => sum + ns, 0);
  const causes = explanations.flatMap((explanation) => explanation.causes);
  const loading = explanations.flatMap(({ delays }) => delays.filter(({ id }) => id === 'reprogram'));
  const growing = causes.filter(({ id }) => id !== 'launch' && id !== 'pipeline-fill');
  const ranNs = work.timing === 'wall' ? wallNs - total(loading) : total(causes);
  const [{ bottleneck, clockMhz }] = explanations;
  return { ns: ranNs + total(growing) * ((work.scale ?? 1) - 1), bottleneck: bottleneck.id, clockMhz };
}
