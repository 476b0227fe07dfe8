/** The runs whose reports the page is tested on. Each writes its report to `path`, and gives what a test compares it with. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import cl, { writeReport } from 'fpgacl';
import { openBoard, stampsOf } from 'fpgacl/testing';
import { packagePath } from '#src/support/package-path.js';
import { fpgacl, kernelFile } from '../../cli/command.js';
import { openHost } from '../host.js';

export const MARKUP = '</script><img src=x onerror="document.title=1"><!--';
export const LONG_NAME = 'a_kernel_whose_name_is_far_too_long_for_the_column_of_names';

const STAGES = `#pragma OPENCL EXTENSION cl_intel_channels : enable
channel float samples __attribute__((depth(16)));
kernel void feed(int n) { for (int i = 0; i < n; i++) write_channel_intel(samples, i); }
kernel void slow(global float *out, int n) {
  float x = 1;
  for (int i = 0; i < n; i++) x = sqrt(x + read_channel_intel(samples));
  *out = x;
}
kernel void overrun(global int *out) { out[1] = 1; }`;

const units = (name, margin = '') => `${margin}__attribute__((num_compute_units(2)))
kernel void ${name}(global int *out) { out[get_global_id(0)] = ${margin.length}; }`;

function addProgram({ context }, source, options = '') {
  const program = cl.clCreateProgramWithSource(context, [source]);
  cl.clBuildProgram(program, null, options);
  return program;
}

function rounds(path, count, bytes) {
  using board = openBoard('', { kernels: { tick: { durationNs: 20_000, run: 'nothing' } } });
  const [buffer, data] = [board.buffer(bytes), new Uint8Array(bytes)];
  const events = Array.from({ length: count }, () => [board.write(buffer, data), board.launch('tick', [buffer])]);
  board.finish();
  writeReport(path, board.runtime);
  const [write, launch] = events[0].map(stampsOf).map(({ start, end }) => end - start);
  return {
    totalNs: stampsOf(events.at(-1)[1]).end - stampsOf(events[0][0]).queued,
    transferShare: write / (write + launch),
  };
}

export const RUNS = {
  healthy(path) {
    const host = openHost({ boards: ['pac_a10'] });
    const queue = host.queue();
    const first = host.launch(queue, 'ungrouped', [host.empty()]);
    host.launch(queue, 'scale', [host.filled(), host.empty()]);
    const last = host.launch(queue, 'grouped', [host.empty()]);
    cl.clFinish(queue);
    writeReport(path, host.runtime);
    return { lastEndNs: stampsOf(last).end - stampsOf(first).queued };
  },

  /** Tabs: a stalled channel, a deadlock, an overrun, a build that fails, and one that does not fit. */
  troubles(path) {
    const boards = [0, 1, 2, 3, 4].map(() => openBoard(STAGES, { board: 'p385a_sch_ax115' }));
    const [stalled, deadlocked, overrun, broken, large] = boards;
    stalled.launch('feed', [10_000], { queue: stalled.newQueue() });
    stalled.run('slow', [new Float32Array(1), 10_000]);
    assert.throws(() => deadlocked.run('slow', [new Float32Array(1), 1]), /deadlock/);
    assert.throws(() => overrun.run('overrun', [new Int32Array(1)]));
    assert.throws(() => addProgram(broken, 'kernel void k(global int *out) {\n  *out = missing;\n}'));
    const chain = readFileSync(packagePath('host-examples', 'thread-1-gflops', 'chain.cl'));
    assert.throws(() => addProgram(large, chain, '-DPER_ITEM'), /does not fit/);
    const names = ['stalled', 'deadlock', 'overrun', 'broken', 'large'];
    writeReport(
      path,
      boards.map(({ runtime }, index) => ({ name: names[index], runtime })),
    );
  },

  long: (path) => rounds(path, 100_000, 64),
  dense: (path) => rounds(path, 1000, 4096),

  twins(path) {
    using board = openBoard(`${units('add')}\n${units(LONG_NAME)}`);
    const buffer = board.buffer(256);
    for (const name of ['add', LONG_NAME]) board.launch(name, [buffer], { global: 64 });
    const second = cl.clCreateKernel(addProgram(board, units('add', '\n\n\n\n\n')), 'add');
    cl.clSetKernelArg(second, 0, buffer);
    cl.clEnqueueNDRangeKernel(board.queue, second, 1, null, [64], null);
    board.finish();
    writeReport(path, board.runtime);
  },

  gpu(path) {
    fpgacl(
      'explain',
      kernelFile('add.cl'),
      '--board',
      'tesla_k40m',
      '--global',
      `${552 * 128}`,
      '--local',
      '128',
      '--report',
      path,
    );
  },

  sweep(path) {
    const launch = ['--board', 'de10_standard_sharedonly', '--global', '65536', '--local', '64'];
    fpgacl('sweep', kernelFile('add.cl'), ...launch, '--simd', '1,4', '--compute-units', '1,64', '--report', path);
  },

  markup(path) {
    const source = `kernel void copy(global int *a, global int *b) { *a = *b; } // ${MARKUP}`;
    const [plain, named] = [openHost(), openHost({}, source)];
    named.launch(named.queue(), 'copy', [named.empty(), named.empty()], { global: 1 });
    named.settle();
    const tables = [{ title: 'Own', head: ['Name'], rows: [[MARKUP]] }];
    writeReport(path, [plain.runtime, { name: MARKUP, runtime: named.runtime }], { title: MARKUP, tables });
  },
};
