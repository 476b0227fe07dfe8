import assert from 'node:assert/strict';
import cl, { forEachSeed } from 'fpgacl';
import { assertFails, openScriptedHost, statusOf, timesOf } from '../../support/host.js';

const open = (options) => openScriptedHost({ a: 1e6, b: 3e6 }, options);

describe('injected faults', () => {
  it('fails the chosen calls', () => {
    const host = open({ faults: [{ call: 'clCreateBuffer', nth: 2, times: 2, error: 'CL_OUT_OF_HOST_MEMORY' }] });
    host.buffer(4);
    assertFails(() => host.buffer(4), 'CL_OUT_OF_HOST_MEMORY', /injected/);
    assertFails(() => host.buffer(4), 'CL_OUT_OF_HOST_MEMORY');
    host.buffer(4);
  });

  it("fails one kernel's enqueues until the fault is taken away", () => {
    const host = open();
    const remove = host.runtime.inject({ call: 'clEnqueueNDRangeKernel', kernel: 'b', error: 'CL_OUT_OF_RESOURCES' });
    host.launch(host.kernel('a'));
    assertFails(() => host.launch(host.kernel('b')), 'CL_OUT_OF_RESOURCES');
    remove();
    host.launch(host.kernel('b'));
  });

  it('fails a command, which then moves nothing', () => {
    const host = open({ faults: [{ command: 'write', fail: 'CL_OUT_OF_RESOURCES' }] });
    const data = host.buffer(Int32Array.of(1));
    const event = cl.clEnqueueWriteBuffer(host.queue, data, false, 0, 4, Int32Array.of(2));
    assert.deepEqual(host.read(data), [1]);
    assert.equal(statusOf(event), cl.CL_OUT_OF_RESOURCES);
  });

  it('hangs a command until a wait gives up on it, after which the kernel runs again', () => {
    const host = open({ faults: [{ kernel: 'a', nth: 1, hang: true }] });
    const events = [host.launch(host.kernel('a')), host.launch(host.kernel('a'))];
    host.clock.advance(1e12);
    assert.deepEqual(events.map(statusOf), [cl.CL_RUNNING, cl.CL_QUEUED]);
    assertFails(() => cl.clFinish(host.queue), 'CL_OUT_OF_RESOURCES', /kernel a \(event \d+\) never completes/);
    assert.deepEqual(events.map(statusOf), [cl.CL_OUT_OF_RESOURCES, cl.CL_OUT_OF_RESOURCES]);
    assert.equal(timesOf(host.launch(host.kernel('a')))[0].duration, 1e6);
  });

  it('slows a transfer down, and explains the difference', () => {
    const host = open({ faults: [{ command: 'read', nth: 2, slowdown: 10 }] });
    const data = host.buffer(4096);
    const reads = [1, 2].map(() => cl.clEnqueueReadBuffer(host.queue, data, false, 0, 4096, new Uint8Array(4096)));
    const [normal, slow] = timesOf(...reads);
    assert.equal(slow.duration, 10 * normal.duration);
    assert.equal(host.runtime.explain(reads[1]).causes[0].ns, 9 * normal.duration);
  });

  it('reverses stamps', () => {
    const host = open({ faults: [{ reverseStamps: true }] });
    assert.equal(timesOf(host.launch(host.kernel('a')))[0].duration, -1e6);
  });
});

describe('seeds', () => {
  const SEEDS = Array.from({ length: 30 }, (_, index) => index);

  it('jitters durations within the bound, the same way for the same seed', () => {
    const duration = (seed) => {
      const host = open({ seed, jitter: 0.1 });
      return timesOf(host.launch(host.kernel('a')))[0].duration;
    };
    const durations = SEEDS.map(duration);
    assert.ok(durations.every((ns) => ns >= 1e6 && ns <= 1.1e6));
    assert.equal(new Set(durations).size, SEEDS.length);
    assert.deepEqual(SEEDS.map(duration), durations);
  });

  it('shuffles unordered commands into either order, even when one is far longer', () => {
    const orders = SEEDS.map((seed) => {
      const host = open({ seed, shuffle: true });
      const [a, b] = timesOf(host.launch(host.kernel('a')), host.launch(host.kernel('b'), 1, { on: host.newQueue() }));
      return a.end <= b.start ? 'a first' : b.end <= a.start ? 'b first' : 'together';
    });
    assert.deepEqual([...new Set(orders)].sort(), ['a first', 'b first', 'together']);
  });

  it('names the first failing seed, of an asynchronous test too', async () => {
    const tried = [];
    const test = (seed) => assert.notEqual(tried.push(seed) && seed, 3, 'unlucky');
    assert.throws(() => forEachSeed(test), { seed: 3, message: /seed 3 \(FPGACL_SEED=3.*unlucky/ });
    await assert.rejects(
      forEachSeed(async (seed) => test(seed)),
      { seed: 3 },
    );
    forEachSeed(test, { seed: 9 });
    forEachSeed(test, { runs: 2 });
    assert.deepEqual(tried, [1, 2, 3, 1, 2, 3, 9, 1, 2]);
  });
});
