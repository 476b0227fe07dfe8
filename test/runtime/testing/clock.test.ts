import assert from 'node:assert/strict';
import cl from 'fpgacl';
import sinon from 'sinon';
import { openScriptedHost, stampsOf, statusOf, timesOf } from '../../support/host.js';

const MS = 1e6;
const open = (options) => openScriptedHost({ short: 10 * MS, long: 100 * MS }, options);

describe('the clock', () => {
  it('advances by just what it is told, and takes commands along', () => {
    const host = open();
    const events = [host.launch(host.kernel('short')), host.launch(host.kernel('long'))];
    const before = host.clock.now();
    host.clock.advance(50 * MS);
    assert.equal(host.clock.now(), before + 50 * MS);
    assert.deepEqual(events.map(statusOf), [cl.CL_COMPLETE, cl.CL_RUNNING]);
    const exact = host.clock.nowExact();
    host.clock.advance(5n);
    assert.equal(host.clock.nowExact(), exact + 5n);
    assert.throws(() => host.clock.advance(-1), RangeError);
    assert.throws(() => host.clock.advance(Infinity), RangeError);
  });

  it('steps from one stamp to the next, and runs until idle', () => {
    const host = open();
    const event = host.launch(host.kernel('short'));
    const stops = [];
    while (host.clock.step()) stops.push(host.clock.now());
    const { submit, start, end } = stampsOf(event);
    assert.deepEqual(stops, [submit, start, end]);
    const next = host.launch(host.kernel('long'));
    host.clock.runUntilIdle();
    assert.equal(host.clock.now(), stampsOf(next).end);
  });

  it('leaves a dependent command idle while the host sleeps, on request', () => {
    const host = open({ idleWhileHostSleeps: true });
    const events = [host.launch(host.kernel('short')), host.launch(host.kernel('long'))];
    host.clock.advance(1000 * MS);
    const awake = host.clock.now();
    const [first, second] = timesOf(...events);
    assert.ok(first.end < awake);
    assert.equal(second.submit, awake);
  });

  it('is exact past 2^53 in the Raw form', () => {
    const origin = 2n ** 63n + 1n;
    const endOf = (clock) => {
      const host = open({ clock });
      const event = host.launch(host.kernel('short'));
      cl.clWaitForEvents([event]);
      const now = host.clock.nowExact();
      const end = new BigUint64Array(1);
      cl.clGetEventProfilingInfoRaw(event, cl.CL_PROFILING_COMMAND_END, 8, end);
      assert.equal(end[0], now);
      return end[0];
    };
    assert.equal(endOf({ origin }), origin + endOf({}));
  });

  it('rounds stamps down to its resolution, which the device reports', () => {
    const host = open({ clock: { origin: 2 ** 32 + 7, resolution: 1000 } });
    const [{ start, end }] = timesOf(host.launch(host.kernel('short')));
    assert.ok(start > 2 ** 32 && start % 1000 === 0 && end % 1000 === 0);
    assert.equal(cl.clGetDeviceInfo(host.device, cl.CL_DEVICE_PROFILING_TIMER_RESOLUTION), 1000);
  });
});

describe('events as promises', () => {
  it('resolves each at the time of its own end', async () => {
    const host = open();
    const events = [host.launch(host.kernel('long')), host.launch(host.kernel('short'), 1, { on: host.newQueue() })];
    const times = await Promise.all(events.map((event) => host.runtime.completion(event).then(host.clock.now)));
    assert.deepEqual(
      times,
      events.map((event) => stampsOf(event).end),
    );
  });

  it('waits for a user event that other asynchronous code sets', async () => {
    const host = open();
    const gate = cl.clCreateUserEvent(host.context);
    const event = host.launch(host.kernel('short'), 1, { after: [gate] });
    setTimeout(() => cl.clSetUserEventStatus(gate, cl.CL_COMPLETE), 5);
    await host.runtime.completion(event);
    assert.equal(statusOf(event), cl.CL_COMPLETE);
  });

  it('rejects on a failure, a hang and a disposal', async () => {
    const host = open({
      faults: [
        { kernel: 'short', fail: 'CL_OUT_OF_RESOURCES' },
        { kernel: 'long', hang: true },
      ],
    });
    const { completion, dispose } = host.runtime;
    await assert.rejects(completion(host.launch(host.kernel('short'))), /CL_OUT_OF_RESOURCES/);
    await assert.rejects(completion(host.launch(host.kernel('long'))), /never completes/);
    const pending = completion(cl.clCreateUserEvent(host.context));
    dispose();
    await assert.rejects(pending, /disposed/);
  });
});

describe('joined fake timers', () => {
  let timers: sinon.SinonFakeTimers;
  beforeEach(() => {
    timers = sinon.useFakeTimers({
      now: 1_700_000_000_000,
      toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout'],
    });
  });
  afterEach(() => timers.restore());

  it('moves Date, performance.now and setTimeout with a wait', () => {
    const host = open();
    host.clock.join(timers);
    const [date, precise, board] = [Date.now(), performance.now(), host.clock.now()];
    const event = host.launch(host.kernel('long'));
    let seen: number;
    setTimeout(() => {
      seen = statusOf(event);
    }, 50);
    cl.clWaitForEvents([event]);
    assert.equal(seen, cl.CL_RUNNING);
    assert.equal(Date.now() - date, 100);
    assert.equal(Math.round((performance.now() - precise) * MS), host.clock.now() - board);
  });

  it('moves the board with a tick, callbacks included, and gives the same stamps', () => {
    const run = (joined) => {
      const host = open();
      if (joined) host.clock.join(timers);
      const event = host.launch(host.kernel('short'));
      const callback = sinon.spy();
      cl.clSetEventCallback(event, cl.CL_COMPLETE, callback);
      const pass = (ms) => (joined ? timers.tick(ms) : host.clock.advance(ms * MS));
      pass(9);
      assert.equal(callback.callCount, 0);
      pass(3);
      assert.equal(callback.callCount, 1);
      return [stampsOf(event), host.clock.now()];
    };
    assert.deepEqual(run(true), run(false));
  });

  it('lets a timer win a race against a slower kernel', async () => {
    const host = open();
    host.clock.join(timers);
    const race = async (name) => {
      const done = host.runtime.completion(host.launch(host.kernel(name))).then(() => 'done');
      const winner = Promise.race([done, new Promise((resolve) => setTimeout(resolve, 50, 'timeout'))]);
      await timers.runAllAsync();
      return winner;
    };
    assert.deepEqual([await race('short'), await race('long')], ['done', 'timeout']);
  });

  it('parts again, and leaves no timer behind', () => {
    const host = open();
    const part = host.clock.join(timers);
    const event = host.launch(host.kernel('short'));
    part();
    assert.equal(timers.countTimers(), 0);
    timers.tick(1000);
    assert.notEqual(statusOf(event), cl.CL_COMPLETE);
  });
});
