import assert from 'node:assert/strict';
import cl from 'fpgacl';
import {
  assertDuration,
  assertNoFindings,
  assertNoOverlap,
  assertOrder,
  assertOverlap,
  durationOf,
  openBoard,
  stampsOf,
  textTimeline,
} from 'fpgacl/testing';

const SOURCE = `kernel void scale(global const int *in, global int *out, int2 by, local int *spare) {
  int i = get_global_id(0);
  out[i] = in[i] * by.x + by.y;
}`;
const idle = (durationNs) => ({ durationNs, run: 'nothing' });

describe('fpgacl/testing', () => {
  describe('a board', () => {
    const rest = [Int32Array.of(10, 1), { local: 4 }];

    it('makes buffers of typed arrays, and reads back those that the kernel writes', () => {
      using board = openBoard(SOURCE);
      const [input, output] = [Int32Array.of(1, 2, 3), new Int32Array(3)];
      board.run('scale', [input, output, ...rest], { global: 2, offset: 1 });
      assert.deepEqual([...output], [0, 21, 31]);
      board.run('scale', [input, input, ...rest], { global: [3] });
      assert.deepEqual([...input], [11, 21, 31]);
      assertNoFindings(board);
    });

    it('enqueues without waiting, so a missing dependency is found', () => {
      using board = openBoard(SOURCE);
      const buffer = board.buffer(4);
      board.write(buffer, Int32Array.of(1), { queue: board.newQueue() });
      const launch = board.launch('scale', [buffer, new Int32Array(1), ...rest]);
      assert.throws(() => stampsOf(launch), /kernel scale \(event \d+\) has not ended.*not started/s);
      board.finish();
      assert.throws(() => assertNoFindings(board), /error missing-dependency at .*testing\.test\.ts/);
      assertNoFindings(board.runtime, { except: ['missing-dependency'], level: 'error' });
    });

    it('names the cause of a mistake', () => {
      using board = openBoard(SOURCE, { faults: [{ kernel: 'scale', fail: 'CL_OUT_OF_RESOURCES' }] });
      const args = [new Int32Array(1), new Int32Array(1), ...rest];
      assert.throws(() => board.run('scale', [null]), /scale\(in, out, by, spare\) takes 4 arguments, not 1/);
      assert.throws(() => board.run('scale', args, { globl: 4 }), /globl/);
      assert.throws(() => board.run('scale', args), /an injected fault/);
      assert.throws(() => openBoard(SOURCE, { boards: ['pac_a10'] }), /takes one board/);
    });
  });

  describe('assertions', () => {
    let [board, first, second, beside] = [];
    beforeEach(() => {
      board = openBoard('', { kernels: { a: idle(1e6), b: idle(3e6), c: idle(2e6) }, clock: { origin: 5000 } });
      [first, second, beside] = [
        board.launch('a'),
        board.launch('b'),
        board.launch('c', [], { queue: board.newQueue() }),
      ];
      board.finish();
    });
    afterEach(() => board.dispose());

    it('read the stamps that the host gets, and leave the clock alone', () => {
      const now = board.runtime.clock.now();
      const stamps = stampsOf(second);
      assert.equal(board.runtime.clock.now(), now);
      for (const [name, ns] of Object.entries(stamps))
        assert.equal(ns, cl.clGetEventProfilingInfo(second, cl[`CL_PROFILING_COMMAND_${name.toUpperCase()}`]));
      assert.equal(durationOf(second), 3e6);
    });

    it('pass when they hold', () => {
      assertOrder(first, second);
      assertNoOverlap(second, first);
      assertOverlap(second, beside);
      assertDuration(first, { min: 1e6, max: 1e6 });
      assertDuration([first, second], { near: 4e6 });
    });

    it('fail with the figures and a timeline, at the line of the test', () => {
      const failures = [
        [() => assertOrder(second, first), /kernel a .* started 4\S* ms before kernel b .* ended/],
        [() => assertNoOverlap(first, beside), /before kernel a/],
        [() => assertOverlap(first, second, beside), /never ran at once/],
        [() => assertDuration(first, { max: 999_999 }), /took 1,000,000 ns \(1 ms\), more than 999,999 ns/],
        [() => assertDuration(first, { near: 2e6, tolerance: 0.1 }), /less than 1,800,000 ns/],
      ];
      for (const [check, message] of failures)
        assert.throws(check, { message, stack: /#+ *\| .*# running\n+ +at [^\n]*testing\.test\.ts/s });
      const [a, b] = textTimeline([first, second]).split('\n');
      assert.ok(a.lastIndexOf('#') < b.indexOf('#') && b.includes('.#'), `${a}\n${b}`);
    });

    it('cannot pass by saying nothing', () => {
      assert.throws(() => assertOrder(first), /at least 2/);
      assert.throws(() => assertDuration(first, {}), /need min, max or near/);
      assert.throws(() => assertDuration(first, { maximum: 1 }), /maximum/);
      board.runtime.inject({ kernel: 'a', fail: 'CL_OUT_OF_RESOURCES' });
      const failed = board.launch('a');
      board.finish();
      assert.throws(() => assertOrder(second, failed), /failed: CL_OUT_OF_RESOURCES/);
    });
  });

  describe('unused-fault', () => {
    const unused = (board) => {
      board.finish();
      board.dispose();
      return board.runtime.findings.filter(({ id }) => id === 'unused-fault').map(({ message }) => message);
    };

    it('is raised for a misspelt kernel, a count never reached, and a fault taken away unused', () => {
      const board = openBoard('', { kernels: { solve: idle(1), slove: idle(1) } });
      board.runtime.inject({ kernel: 'solv', hang: true });
      board.runtime.inject({ kernel: 'solve', nth: 2, slowdown: 2 });
      board.runtime.inject({ call: 'clFlush', error: 'CL_OUT_OF_RESOURCES' })();
      board.launch('solve');
      assert.throws(() => assertNoFindings(board), /unused-fault: The fault \{ kernel: 'solv'/);
      const expected = [
        /matched nothing.*no kernel solv: it launched solve/,
        /had only 1 match/,
        /clFlush/,
        /script for slove/,
      ];
      const messages = unused(board);
      assert.equal(messages.length, expected.length);
      for (const [index, pattern] of expected.entries()) assert.match(messages[index], pattern);
    });

    it('is not raised for those that were used', () => {
      const board = openBoard('', { kernels: { solve: idle(1) }, faults: [{ fail: 'CL_OUT_OF_RESOURCES' }] });
      board.launch('solve');
      assert.deepEqual(unused(board), []);
    });
  });
});
