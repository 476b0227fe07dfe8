import assert from 'node:assert/strict';
import { durationOf, openBoard } from 'fpgacl/testing';

const ITEMS = 65_536;
const STEPS = 32;
const LANES = 8;

/** The chains differ only in their start. One that is the same for every work-item is built once for all lanes. */
const SOURCE = `
#define CHAIN(name, start)                                                                    \\
  __attribute__((reqd_work_group_size(256, 1, 1))) __attribute__((num_simd_work_items(${LANES})))  \\
  kernel void name(global float *restrict out, float factor) {                               \\
    float x = start;                                                                          \\
    _Pragma("unroll") for (int step = 0; step < ${STEPS}; step++) x = x * factor + 0.5f;      \\
    out[get_global_id(0)] = x;                                                                \\
  }
CHAIN(own_start, out[get_global_id(0)])
CHAIN(same_start, factor)`;

/** The code under test: two operations for each step of each work-item. */
function claimedGflops(ns: number): number {
  return (2 * STEPS * ITEMS) / ns;
}

/** The host's figure over that of the operations which the hardware did. */
function overstatement(name: string): number {
  using board = openBoard(SOURCE, { board: 'p385a_sch_ax115' });
  const event = board.run(name, [new Float32Array(ITEMS), 0.5], { global: ITEMS, local: 256 });
  const { operations, durationNs } = board.runtime.explain(event);
  return claimedGflops(durationOf(event)) / (operations.float / durationNs);
}

describe('recipe: a GFLOPS formula checked against explain', () => {
  it('is right when each work-item has a chain of its own', () => {
    assert.equal(overstatement('own_start'), 1);
  });

  it('overstates by the SIMD width when the lanes share one chain', () => {
    assert.equal(overstatement('same_start'), LANES);
  });
});
