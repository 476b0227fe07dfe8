import assert from 'node:assert/strict';
import cl, { type CLEvent } from 'fpgacl';
import { openBoard } from 'fpgacl/testing';

const KERNEL_NS = 3_000_001;

function stamp(event: CLEvent, which: number): bigint {
  const value = new BigUint64Array(1);
  assert.equal(cl.clGetEventProfilingInfoRaw(event, which, 8, value), cl.CL_SUCCESS);
  return value[0];
}

/** The code under test: three ways to find a duration. The first two are how hosts get it wrong. */
const inThirtyTwoBits = (start: bigint, end: bigint) => Number(BigInt.asUintN(32, end) - BigInt.asUintN(32, start));
const inDoubles = (start: bigint, end: bigint) => Number(end) - Number(start);
const inSixtyFourBits = (start: bigint, end: bigint) => Number(end - start);

function measure(origin: bigint, duration: (start: bigint, end: bigint) => number): number {
  using board = openBoard('', { clock: { origin }, kernels: { work: { durationNs: KERNEL_NS, run: 'nothing' } } });
  const event = board.run('work');
  return duration(stamp(event, cl.CL_PROFILING_COMMAND_START), stamp(event, cl.CL_PROFILING_COMMAND_END));
}

describe('recipe: a 32-bit wrap bug', () => {
  const justBeforeWrap = 2n ** 32n - 1_000_000n;
  const afterMonthsOfUptime = 2n ** 54n;

  it('goes unseen while the clock starts at 0', () => {
    assert.equal(measure(0n, inThirtyTwoBits), KERNEL_NS);
  });

  it('is caught when the kernel runs across 2^32 ns', () => {
    assert.equal(measure(justBeforeWrap, inThirtyTwoBits), KERNEL_NS - 2 ** 32);
    assert.equal(measure(justBeforeWrap, inSixtyFourBits), KERNEL_NS);
  });

  it('has a cousin past 2^53 ns, where doubles lose the last digits', () => {
    assert.notEqual(measure(afterMonthsOfUptime, inDoubles), KERNEL_NS);
    assert.equal(measure(afterMonthsOfUptime, inSixtyFourBits), KERNEL_NS);
  });
});
