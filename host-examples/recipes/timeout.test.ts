import assert from 'node:assert/strict';
import cl, { type CLEvent } from 'fpgacl';
import { openBoard, type TestBoard } from 'fpgacl/testing';
import sinon from 'sinon';

/** The code under test. It uses only OpenCL and JavaScript's own clock. */
async function waitWithTimeout(event: CLEvent, timeoutMs: number): Promise<void> {
  const deadline = Date.now() + timeoutMs;
  while (cl.clGetEventInfo(event, cl.CL_EVENT_COMMAND_EXECUTION_STATUS) > cl.CL_COMPLETE) {
    if (Date.now() >= deadline) throw new Error(`no result after ${timeoutMs} ms`);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

describe('recipe: a timeout', () => {
  let timers: sinon.SinonFakeTimers;
  let board: TestBoard;

  beforeEach(() => {
    timers = sinon.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
    board = openBoard('', { kernels: { solve: { durationNs: 1.95e9, run: 'nothing' } } });
    board.runtime.clock.join(timers);
  });

  afterEach(() => {
    board.dispose();
    timers.restore();
  });

  it('returns at the first poll after the kernel has ended', async () => {
    await Promise.all([waitWithTimeout(board.launch('solve'), 5000), timers.runAllAsync()]);
    assert.equal(Date.now(), 2000);
  });

  it('gives up on time when the kernel never completes', async () => {
    board.runtime.inject({ kernel: 'solve', hang: true });
    await Promise.all([
      assert.rejects(waitWithTimeout(board.launch('solve'), 5000), /no result/),
      timers.runAllAsync(),
    ]);
    assert.equal(Date.now(), 5000);
  });
});
