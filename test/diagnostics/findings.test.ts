import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import cl from 'fpgacl';
import { diagnosticsOf } from '#src/diagnostics/diagnostics.js';
import { failsStrict, summariseFindings } from '#src/diagnostics/findings/summary.js';
import { BYTES, ITEMS, openHost } from './host.js';

const UNEVEN_LOOP = `__attribute__((num_simd_work_items(4), reqd_work_group_size(64, 1, 1)))
kernel void uneven(global int *data) {
  int steps = 0;
  for (int n = data[get_global_id(0)]; n > 1; n = n % 2 ? 3 * n + 1 : n / 2) steps++;
  data[get_global_id(0)] = steps;
}`;

describe('findings', () => {
  let host: ReturnType<typeof openHost>;
  const reopen = (options, source?) => {
    host.runtime.dispose();
    host = openHost(options, source);
  };
  const first = () => host.runtime.findings[0];
  beforeEach(() => {
    host = openHost();
  });
  afterEach(() => host.runtime.dispose());

  describe('profiling', () => {
    it('counts reads before completion, at the line that made them', () => {
      const event = host.launch(host.queue(), 'fill_from', [host.empty(), 0]);
      for (let read = 0; read < 3; read++) cl.clGetEventProfilingInfo(event, cl.CL_PROFILING_COMMAND_END);
      assert.deepEqual(host.settle(), ['error profiling-before-complete']);
      const { count, callSite } = first();
      assert.equal(count, 3);
      assert.match(readFileSync(callSite.file, 'utf8').split('\n')[callSite.line - 1], /read < 3/);
    });

    it('reports a queue without the flag', () => {
      const event = host.write(cl.clCreateCommandQueue(host.context, host.device, 0), host.empty());
      cl.clWaitForEvents([event]);
      assert.throws(() => cl.clGetEventProfilingInfo(event, cl.CL_PROFILING_COMMAND_END));
      assert.deepEqual(host.settle(), ['error profiling-not-enabled']);
    });
  });

  describe('host-buffer-reused', () => {
    for (const transfer of ['write', 'read']) {
      it(`finds one byte changed during a ${transfer}`, () => {
        const data = new Uint8Array(BYTES);
        host[transfer](host.queue(), host.filled(), { data });
        data[9001] = 1;
        assert.deepEqual(host.settle(), ['error host-buffer-reused']);
        assert.match(first().message, /byte 9001/);
      });
    }

    it('allows a change after the wait, and to bytes beside the transfer', () => {
      const memory = new Uint8Array(2 * BYTES);
      const written = host.write(host.queue(), host.empty(), { data: memory.subarray(0, BYTES) });
      memory[BYTES] = 1;
      cl.clWaitForEvents([written]);
      memory[0] = 1;
      assert.deepEqual(host.settle(), []);
    });

    it('allows memory that an earlier read in the queue fills', () => {
      const [queue, source, data] = [host.queue(), host.empty(), new Uint8Array(BYTES)];
      host.launch(queue, 'fill_from', [source, 0]);
      host.read(queue, source, { data });
      host.write(queue, host.empty(), { data });
      assert.deepEqual(host.settle(), []);
    });

    it('allows memory that is filled before a user event lets the write go', () => {
      const [gate, data] = [cl.clCreateUserEvent(host.context), new Uint8Array(BYTES)];
      host.write(host.queue(), host.empty(), { data, after: [gate] });
      data.fill(7);
      cl.clSetUserEventStatus(gate, cl.CL_COMPLETE);
      assert.deepEqual(host.settle(), []);
    });
  });

  describe('uninitialised-buffer', () => {
    it('finds an input that was written in elements and not bytes', () => {
      const [queue, input] = [host.queue(), host.empty()];
      host.write(queue, input, { data: new Uint8Array(ITEMS) });
      host.launch(queue, 'scale', [input, host.empty()]);
      assert.deepEqual(host.settle(), ['warning uninitialised-buffer']);
      assert.match(first().message, /through in, .*4,096 bytes of its 16,384/);
      assert.equal(first().kernelSite.line, 3);
    });

    it('finds a counter that was never cleared, and a read of nothing', () => {
      host.launch(host.queue(), 'count', [host.empty(4)]);
      host.read(host.queue(), host.empty());
      assert.deepEqual(host.settle(), ['warning uninitialised-buffer', 'warning uninitialised-buffer']);
    });

    it('allows scratch space, an unused tail, and buffers set by a fill or a map', () => {
      const [queue, roomy, cleared, mapped] = [host.queue(), host.empty(2 * BYTES), host.empty(), host.empty()];
      host.launch(queue, 'through_scratch', [host.empty(), host.empty()]);
      host.write(queue, roomy);
      cl.clEnqueueFillBuffer(queue, cleared, new Uint8Array(4), 0, BYTES);
      const { bytes } = cl.clEnqueueMapBuffer(queue, mapped, true, cl.CL_MAP_READ | cl.CL_MAP_WRITE, 0, BYTES);
      cl.clEnqueueUnmapMemObject(queue, mapped, bytes);
      for (const input of [roomy, cleared, mapped]) host.launch(queue, 'scale', [input, host.empty()]);
      assert.deepEqual(host.settle(), []);
    });
  });

  describe('wasted time', () => {
    it('gives the cost of a transfer that misses DMA, but not of one too small for it', () => {
      const memory = new Uint8Array(BYTES + 4);
      host.write(host.queue(), host.empty(), { data: memory.subarray(4, 20) });
      assert.deepEqual(host.settle(), []);
      host.write(host.queue(), host.empty(), { data: memory.subarray(4) });
      assert.deepEqual(host.settle(), ['warning unaligned-transfer']);
      assert.match(first().message, /4 bytes past a multiple of 64\. That cost \d/);
    });

    it('tells units that cannot be used from units with too few groups', () => {
      reopen({ boards: ['pac_a10'] });
      host.launch(host.queue(), 'grouped', [host.empty()]);
      assert.deepEqual(host.settle(), []);
      host.launch(host.queue(), 'ungrouped', [host.empty()]);
      host.settle();
      host.launch(host.queue(), 'grouped', [host.empty()], { global: 256 });
      assert.deepEqual(host.settle(), ['warning idle-compute-units', 'warning idle-compute-units']);
      const [ungrouped, grouped] = host.runtime.findings;
      assert.match(ungrouped.message, /1 of its 4 compute units.*one group/);
      assert.match(grouped.message, /1 of its 2 compute units.*4 groups/);
      assert.match(grouped.fix, /at least 5 groups/);
    });

    it('reports SIMD that was not built', () => {
      reopen({}, UNEVEN_LOOP);
      assert.deepEqual(host.settle(), ['warning simd-not-applied']);
      assert.match(first().message, /asks for 4 SIMD lanes and gets 1/);
    });

    it('reports one kernel launched from two queues, but not from one, nor on a GPU', () => {
      const launchTwice = (queues) => {
        for (const queue of queues) host.launch(queue, 'fill_from', [host.empty(), 0]);
        return host.settle();
      };
      const queue = host.queue();
      assert.deepEqual(launchTwice([queue, queue]), []);
      assert.deepEqual(launchTwice([host.queue(), host.queue()]), ['warning serialised-launches']);
      reopen({ boards: ['tesla_k40m'] });
      assert.deepEqual(launchTwice([host.queue(), host.queue()]), []);
    });

    it('reports one kernel launched from two queues when the second first waits to upload', () => {
      reopen({ kernels: { fill_from: { durationNs: 1e6 } } });
      for (const buffer of [host.filled(), host.filled()]) host.launch(host.queue(), 'fill_from', [buffer, 0]);
      assert.deepEqual(host.settle(), ['warning serialised-launches']);
    });
  });

  describe('what the vendor’s driver lets pass', () => {
    it('reports a local size that is not the required one', () => {
      host.launch(host.queue(), 'fixed_group', [host.empty()], { local: 32 });
      assert.deepEqual(host.settle(), ['error local-size-ignored']);
    });

    it('reports a single work-item kernel launched over a range', () => {
      host.launch(host.queue(), 'single', [host.empty()], { global: 8, local: 1 });
      assert.deepEqual(host.settle(), ['warning task-relaunched']);
    });

    it('reports a wait that succeeds after a failure', () => {
      reopen({ faults: [{ command: 'write', fail: 'CL_OUT_OF_RESOURCES' }] });
      cl.clWaitForEvents([host.write(host.queue(), host.empty())]);
      assert.deepEqual(host.settle(), ['warning failure-hidden']);
    });

    it('reports a command that runs after what it waited for has failed, which the standard driver prevents', () => {
      const findingsUnder = (driver) => {
        reopen({ driver, faults: [{ command: 'write', nth: 1, fail: 'CL_OUT_OF_RESOURCES' }] });
        const failed = host.write(host.queue(), host.empty());
        host.write(host.queue(), host.empty(), { after: [failed] });
        return host.settle();
      };
      assert.deepEqual(findingsUnder('vendor'), ['warning failed-dependency-ignored']);
      assert.deepEqual(findingsUnder('standard'), []);
    });

    it('reports a bank flag on an image that interleaves its banks', () => {
      host.launch(host.queue(), 'fill_from', [cl.clCreateBuffer(host.context, cl.CL_CHANNEL_2_INTELFPGA, BYTES), 0]);
      assert.deepEqual(host.settle(), ['warning bank-flag-ignored']);
      assert.match(first().message, /asks for bank 2/);
    });

    it('reports options for a binary, unless it was built with them', () => {
      cl.clBuildProgram(host.program, null, '-measured-fmax=200');
      const binaries = cl.clGetProgramInfo(host.program, cl.CL_PROGRAM_BINARIES);
      const findingsWith = (options) => {
        cl.clBuildProgram(cl.clCreateProgramWithBinary(host.context, [host.device], binaries), null, options);
        return host.settle();
      };
      assert.deepEqual([findingsWith(null), findingsWith('-measured-fmax=200')], [[], []]);
      assert.deepEqual(findingsWith('-DN=3'), ['note build-options-ignored']);
      assert.match(first().message, /"-DN=3" have no effect/);
    });

    it('warns of those options only when they change a macro that the source uses', () => {
      const program = cl.clCreateProgramWithSource(host.context, ['kernel void k(global int *out) { *out = N; }']);
      cl.clBuildProgram(program, null, '-D N=2');
      const binaries = cl.clGetProgramInfo(program, cl.CL_PROGRAM_BINARIES);
      for (const options of ['-I . -DN=2', '-DN=3'])
        cl.clBuildProgram(cl.clCreateProgramWithBinary(host.context, [host.device], binaries), null, options);
      assert.deepEqual(host.settle(), ['note build-options-ignored', 'warning build-options-ignored']);
    });

    it('reports a status set on an event that is not a user event', () => {
      cl.clSetUserEventStatus(cl.clCreateUserEvent(host.context), cl.CL_COMPLETE);
      assert.deepEqual(host.settle(), []);
      cl.clSetUserEventStatus(host.write(host.queue(), host.empty()), cl.CL_COMPLETE);
      assert.deepEqual(host.settle(), ['error not-a-user-event']);
    });
  });

  describe('failed-call', () => {
    it('points to the finding that has the reason, for a host that gets only a status', () => {
      const diagnostics = diagnosticsOf(host.runtime);
      const queue = host.queue();
      const failures = [
        () => host.launch(queue, 'ungrouped', [host.empty(4)]),
        () => cl.clCreateUserEvent(host.context),
      ];
      for (const fail of failures) {
        assert.throws(
          () => cl.clWaitForEvents([fail()]),
          (error) => !diagnostics.reportFailedCall(`wait ${failures.indexOf(fail)}`, error),
        );
      }
      assert.deepEqual(host.settle(), [
        'error kernel-fault',
        'error failed-call',
        'error deadlock',
        'error failed-call',
      ]);
      assert.match(host.runtime.findings[1].message, /see the kernel-fault finding/);
      assert.match(host.runtime.findings[3].message, /see the deadlock finding/);
    });

    it('is an error for a query whose buffer is too small', () => {
      cl.clGetDeviceInfoRaw(host.device, cl.CL_DEVICE_MAX_WORK_ITEM_SIZES, 8, new Uint8Array(24));
      assert.deepEqual(host.settle(), ['error failed-call']);
    });

    it('is a note for a query that the driver does not know, and nothing for an error that was thrown', () => {
      cl.clGetDeviceInfoRaw(host.device, 0x4000, 8, new Uint8Array(8));
      assert.throws(() => host.empty(0));
      assert.deepEqual(host.settle(), ['note failed-call']);
    });
  });

  it('counts the objects that are left when the runtime is disposed', () => {
    const [released] = [host.empty(), host.empty(), host.empty()];
    cl.clReleaseMemObject(released);
    cl.clReleaseProgram(host.program);
    cl.clReleaseContext(host.context);
    assert.deepEqual(host.settle(), []);
    host.runtime.dispose();
    assert.equal(host.runtime.findings.length, 1);
    assert.deepEqual([first().id, first().level], ['leaked-object', 'note']);
    assert.match(first().message, /2 of 3 buffers/);
    assert.match(first().callSite.file, /host\.ts$/);
  });

  it('warns of leaks only when they pile up', () => {
    for (let count = 0; count < 100; count++) host.empty();
    host.runtime.dispose();
    const [warning, note] = host.runtime.findings;
    assert.deepEqual([warning.level, warning.count, note.level], ['warning', 100, 'note']);
    assert.match(note.message, /1 of 1 context, 1 of 1 program/);
  });

  it('sums up with errors first, and fails a strict run only at the level asked for', () => {
    assert.equal(summariseFindings([]), '');
    host.read(host.queue(), host.empty());
    host.settle();
    assert.equal(failsStrict(host.runtime.findings), false);
    assert.equal(failsStrict(host.runtime.findings, 'warning'), true);
    cl.clGetEventProfilingInfo(host.write(host.queue(), host.empty()), cl.CL_PROFILING_COMMAND_END);
    assert.equal(failsStrict(host.runtime.findings), true);
    assert.match(
      summariseFindings(host.runtime.findings),
      /^fpgacl found 1 error, 1 warning:\nerror profiling-before-complete at test.*\nwarning uninitialised-buffer/s,
    );
  });
});
