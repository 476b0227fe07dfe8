import assert from 'node:assert/strict';
import { Float16Array, f16round } from '@petamoriken/float16';
import { compile } from '#src/compiler/compile.js';
import { kernelsOf } from '../support/execute.js';

/** Each expression of the halves `x` and `y`, and its value before rounding. */
const HALF_CASES: [string, (x: number, y: number) => number][] = [
  ['x + y', (x, y) => x + y],
  ['x - y', (x, y) => x - y],
  ['x * y', (x, y) => x * y],
  ['x / y', (x, y) => x / y],
  ['-x', (x) => -x],
  ['x < y ? x : 0.1h', (x, y) => (x < y ? x : 0.1)],
  ['(float)x * 0.3f', (x) => Math.fround(x * Math.fround(0.3))],
  ['(double)x / 3', (x) => x / 3],
  [
    '(int)clamp(x, -9.0h, 9.0h) * 1001',
    (x) => Math.trunc(Number.isNaN(x) ? -9 : Math.min(Math.max(x, -9), 9)) * 1001 + 0,
  ],
  ['sqrt(x)', Math.sqrt],
  ['fma(x, y, x)', (x, y) => x * y + x],
  ['((half2)(x, y) * (half2)(y, 3)).y', (_, y) => y * 3],
  ['select(x, y, (short)isnormal(x))', (x, y) => (Number.isFinite(x) && Math.abs(x) >= 2 ** -14 ? y : x)],
  ['(modf(x, &y), y)', Math.trunc],
];

const SOURCE = `
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_intel_arbitrary_precision_integers : enable
#include "ihc_apint.h"
#include <ihc_apint.h>
kernel void halves(global const half *a, global const half *b, global half *out) {
  size_t i = get_global_id(0), n = get_global_size(0);
  ${HALF_CASES.map(([expression], k) => `{ half x = a[i], y = b[i]; out[${k} * n + i] = ${expression}; }`).join('\n')}
}
kernel void edges(global half *v, half gain) {
  half whole;
  v[0] = nextafter(v[0], gain); v[1] = nextafter(v[1], -gain); v[2] = fract(v[2], &whole);
  v[3] = convert_half_rtz(2051 + (int)v[3]); v[4] = HALF_MAX / gain;
  printf("%g %v2hg\\n", gain, (half2)(gain, whole));
}

typedef unsigned int __attribute__((__ap_int(5))) five;
typedef int wide __attribute__((__ap_int(40)));
kernel void narrow(global long *v, int12_t given) {
  int10_t a = v[0], b = v[1];
  five f = v[0];
  ap_uint<3> three = v[1];
  wide w = v[2];
  uint1_t bit = v[0];
  v[0] = a * b; v[1] = (int20_t)a * b; v[2] = w + w; v[3] = f; v[4] = three; v[5] = bit; v[6] = given / (int12_t)2;
  v[7] = given == (int12_t)-6;
}`;

describe('half and arbitrary-precision integers', () => {
  const run = kernelsOf(SOURCE);
  const bitsOf = (halves) => new Uint16Array(halves.buffer);

  it('build without a warning', () => assert.equal(compile({ source: SOURCE }).log, ''));

  it('round each operation on every half correctly', () => {
    const n = 2 ** 16;
    const [a, b] = [1, 40_503].map(
      (step) => new Float16Array(Uint16Array.from({ length: n }, (_, i) => i * step).buffer),
    );
    const out = new Float16Array(n * HALF_CASES.length);
    run('halves', [a, b, out].map(bitsOf), { global: [n], local: [64] });
    const [xs, ys, results] = [a, b, out].map((halves) => [...halves]);
    for (const [k, [expression, exact]] of HALF_CASES.entries()) {
      const wrong = xs.findIndex((x, i) => !Object.is(results[k * n + i], f16round(exact(x, ys[i]))));
      assert.equal(wrong, -1, `${expression} of ${xs[wrong]} and ${ys[wrong]} gave ${results[k * n + wrong]}`);
    }
  });

  it("step, truncate and print at a half's own precision", () => {
    const v = Float16Array.of(1, 0, -(2 ** -20), 0, 0);
    const { output } = run('edges', [bitsOf(v), bitsOf(Float16Array.of(2))]);
    assert.deepEqual([...v], [1 + 2 ** -10, -(2 ** -24), 1 - 2 ** -11, 2050, 32_752]);
    assert.equal(output, '2 2,-1\n');
  });

  it('wrap at the declared width, unless an operand is cast to a wider one', () => {
    const v = BigInt64Array.of(301n, -203n, 2n ** 38n + 1n, 0n, 0n, 0n, 0n, 0n);
    run('narrow', [v, Int16Array.of(-6)]);
    assert.deepEqual([...v], [BigInt.asIntN(10, 301n * -203n), 301n * -203n, 2n - 2n ** 39n, 13n, 5n, 1n, -3n, 1n]);
  });

  it('stop at 64 bits', () => {
    const source = 'kernel void k(global long *v) { ap_int<65> x = v[0]; v[0] = x >> 1; }';
    assert.throws(() => compile({ source }), /integers of more than 64 bits are not supported/);
  });
});
