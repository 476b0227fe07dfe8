import assert from 'node:assert/strict';
import { kernelsOf } from '../support/execute.js';

describe("C's names for float functions", () => {
  it('work, unless the source has its own', () => {
    const run = kernelsOf(`int floorf(int x) { return 100 * x; }
      kernel void k(global float *x) { x[0] = floorf(1) + ceilf(x[0]) * fmaxf(2, 4); }`);
    const x = Float32Array.of(2.5);
    run('k', [x]);
    assert.equal(x[0], 112);
  });
});
