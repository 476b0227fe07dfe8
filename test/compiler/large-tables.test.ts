import assert from 'node:assert/strict';
import { compile } from '#src/compiler/compile.js';
import { programOf } from '../support/compile.js';
import { kernelsOf } from '../support/execute.js';

/** Long literals make the text large while clang, where it must read them, stays quick. */
const ROWS = 3000;
const rows = (row: (i: number) => string) => Array.from({ length: ROWS }, (_, i) => row(i)).join(',\n');
const padded = (i: number) => `0x${i.toString(16).padStart(100, '0')}`;
const decimal = (i: number) => `-${i}.${'1'.repeat(50)}`;

const SOURCE = `
typedef short word;
static constant word words[${ROWS + 5}] = {${rows((i) => padded(40_000 + i))},};
constant float pairs[][2] = {${rows((i) => `{${decimal(i)}f, ${decimal(i)}e-3}`)}};
kernel void k(global float *out) {
  int i = get_global_id(0);
  out[i] = i < ${ROWS} ? pairs[i][i & 1] : words[i - ${ROWS}];
  if (words[1] == 0 || sizeof pairs != ${8 * ROWS}) out[i] = 0;
}`;

describe('large tables', () => {
  it('are converted without clang, to what C says', () => {
    assert.deepEqual(
      programOf(SOURCE).variables.map(({ contents }) => contents?.length),
      [2 * ROWS + 10, 8 * ROWS],
    );
    const out = new Float32Array(2 * ROWS + 5);
    kernelsOf(SOURCE)('k', [out], { global: [out.length] });
    const word = (i) => (i < ROWS ? 40_000 + i - 2 ** 16 : 0);
    assert.deepEqual(
      out,
      out.map((_, i) => (i < ROWS ? Number(decimal(i) + (i & 1 ? 'e-3' : '')) : word(i - ROWS))),
    );
  });

  it('leave later lines where they were', () => {
    const line = SOURCE.split('\n').length + 1;
    const { log } = compile({ source: `${SOURCE}\nint f(void) { return 1.5; }` });
    assert.equal(log.match(new RegExp(`:${line}:\\d+: warning`, 'g'))?.length, 1, log);
  });

  for (const [what, declarations, expected] of [
    ['an expression', `constant int t[] = {1+2, ${rows(padded)}};`, 3],
    ['vectors', `constant int2 v[] = {${rows((i) => padded(i + 4))}};\n#define t (&v[0])->s01`, 4],
    ['a value that is needed while compiling', `constant int u[] = {${rows(padded)}}; constant int t[] = {u[9]};`, 9],
  ] as const) {
    it(`are left to clang for ${what}`, () => {
      const out = new Int32Array(1);
      kernelsOf(`${declarations}\nkernel void k(global int *out) { *out = t[*out]; }`)('k', [out]);
      assert.equal(out[0], expected);
    });
  }
});
