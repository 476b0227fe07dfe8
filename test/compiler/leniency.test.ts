import assert from 'node:assert/strict';
import { parseBuildOptions } from '#src/compiler/build-options.js';
import { compile } from '#src/compiler/compile.js';
import { kernelNamed, programOf } from '../support/compile.js';
import { kernelsOf } from '../support/execute.js';

const SOURCE = `
typedef struct { int t; } Box;
inline int swap(int v) {
  volatile local int t[2] __attribute__((numbanks(2))), *other = t + 1 - get_local_id(0), last;
  constant int weights[2] = {10, 100};
  Box box = {.t = sizeof t};
  t[get_local_id(0)] = v;
  for (int t = 0; t < 2; t++) if (t) box.t += t; else box.t += 2;
  { int t = 4; box.t += t; }
  if (get_local_id(0) == 1) last = v;
  barrier(CLK_LOCAL_MEM_FENCE);
  return *other * weights[get_local_id(0)] + 1000 * box.t + 100000 * (last + t[0]);
}
kernel void helper(global int *y) { y[get_global_id(0)] = swap(y[get_global_id(0)]); }

kernel void nested(global int *y) {
  if (y[0]) { __local Box box; box.t = 5; barrier(CLK_LOCAL_MEM_FENCE); atomic_inc(&box.t); y[0] = box.t; }
}

__attribute__((reqd_work_group_size(64, 0, 0), max_work_group_size(64, 0, 0))) kernel void flat() {}
__attribute__((reqd_work_group_size(8, 2))) kernel void plane() {}

__attribute__((stall_enable)) kernel void stray(global int *v, int n) {
  #pragma unroll 1
  int base = n * 2;
  #pragma HLS pipeline
  #pragma HLS inline
  for (int i = 0; i < n; i++) v[i] = base;
}`;

describe("what the vendor's compiler lets pass", () => {
  const run = kernelsOf(SOURCE);

  it('shares the local variables of a helper function within each work-group', () => {
    const y = Int32Array.of(1, 2, 3, 4);
    run('helper', [y], { global: [4], local: [2] });
    assert.deepEqual([...y], [315_020, 315_100, 715_040, 715_300]);
    const { space, attributes } = programOf(SOURCE).variables.find(({ name }) => name === 't');
    assert.deepEqual([space, [...attributes]], ['local', [['numbanks', [2]]]]);
  });

  it('takes a local variable in an inner block', () => {
    const y = Int32Array.of(1);
    run('nested', [y]);
    assert.equal(y[0], 6);
  });

  it('takes 0, or nothing, for an unused dimension of a work-group', () => {
    const attributes = (name) => Object.fromEntries(kernelNamed(programOf(SOURCE), name).attributes);
    assert.deepEqual(attributes('flat'), { reqd_work_group_size: [64, 1, 1], max_work_group_size: [64, 1, 1] });
    assert.deepEqual(attributes('plane'), { reqd_work_group_size: [8, 2, 1] });
  });

  it('warns of a stray pragma, and says once what has no effect', () => {
    assert.deepEqual(compile({ source: SOURCE }).log.match(/(?:warning|note): .*/g), [
      "note: the attribute 'stall_enable' has no effect in fpgacl",
      "warning: '#pragma unroll' is ignored, because no for, while or do loop follows it",
      "note: '#pragma HLS' has no effect in fpgacl",
    ]);
  });

  it('lets a note pass under -Werror', () => {
    const source = '__attribute__((stall_free)) kernel void k() {}';
    assert.match(compile({ source, options: parseBuildOptions('-Werror') }).log, /note: .*no effect/);
  });
});
