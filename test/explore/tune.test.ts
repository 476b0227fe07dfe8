import assert from 'node:assert/strict';
import { compareOutputs } from '#src/explore/outputs.js';
import { search, simplify } from '#src/explore/tune/search.js';
import { KernelSource } from '#src/explore/tune/source.js';

const at = (line, column = 1) => ({ file: 'k.cl', line, column });

describe("tuning's edits", () => {
  const edit = (text, change) => {
    const source = new KernelSource(Buffer.from(text), 'k.cl');
    return source.apply(change(source)).toString();
  };

  it('keep a BOM, CRLF, comments and other bytes as they are', () => {
    const lines = [
      '\uFEFFkernel void k(global int* a /* größe, *b */,',
      '  global int *b) {',
      '\t/* for',
      ' */ for (;;) for (;;) {}',
      '}',
    ];
    const edited = edit(lines.join('\r\n'), (source) => [
      source.kernelAttribute('k', at(1), 'num_compute_units', false)('2'),
      source.restrict('k', at(1), 'a'),
      source.restrict('k', at(1), 'b'),
      source.loopPragma(at(4, 14), 'unroll')('4'),
    ]);
    assert.deepEqual(edited.split('\r\n'), [
      '\uFEFF__attribute__((num_compute_units(2)))',
      'kernel void k(global int* restrict a /* größe, *b */,',
      '  global int *restrict b) {',
      '\t/* for',
      ' */ for (;;) ',
      '   #pragma unroll 4',
      '   for (;;) {}',
      '}',
    ]);
  });

  it('change a number that is there, and leave alone what a macro gives', () => {
    const text =
      '__attribute__((num_simd_work_items(2), num_compute_units(N)))\nkernel void k() {\n#pragma unroll 2 // why\n#pragma ivdep\nfor (;;) {}\n#pragma unroll N\nfor (;;) {}\nLOOP }';
    const edited = edit(text, (source) => {
      assert.equal(source.kernelAttribute('k', at(2), 'num_compute_units', true), undefined);
      for (const line of [7, 8]) assert.equal(source.loopPragma(at(line), 'unroll'), undefined);
      return [
        source.kernelAttribute('k', at(2), 'num_simd_work_items', true)('8'),
        source.loopPragma(at(5), 'unroll')('16'),
      ];
    });
    assert.equal(edited, text.replace('items(2)', 'items(8)').replace('unroll 2', 'unroll 16'));
  });
});

describe("tuning's search", () => {
  const knob = (means, count, scales = true) => ({
    means,
    choices: Array(count).fill({}),
    initial: 0,
    copies: scales ? [...Array(count).keys()] : undefined,
  });
  const best = async (knobs, cost) => {
    const costs = async (points) => points.map(cost);
    return simplify(knobs, await search(knobs, costs), costs);
  };

  it('finds what pays only with restrict, and drops what does not pay', async () => {
    const knobs = [knob('restrict', 2, false), knob('floats', 2, false), knob('unroll', 8)];
    assert.deepEqual(
      await best(knobs, ([restrict, , unroll]) => (restrict ? 2 ** -Math.min(unroll, 5) : 1 + unroll)),
      [1, 0, 5],
    );
  });

  it('trades one knob for another when the chip is full', async () => {
    const cost = ([unroll, simd]) =>
      unroll + simd > 4 ? Infinity : 1 / (1 + 3 * Math.min(unroll, 1) + unroll / 9 + simd * Math.min(unroll, 1));
    assert.deepEqual(await best([knob('unroll', 5), knob('simd', 5)], cost), [1, 3]);
  });
});

describe('comparing outputs', () => {
  const verdict = (scalar, ...arrays) =>
    compareOutputs(...arrays.map(({ buffer }) => [{ name: 'k.out', scalar, bytes: new Uint8Array(buffer) }])).verdict;
  const floats = (first, second) => verdict('float', Float32Array.from(first), Float32Array.from(second));

  it('allows rounding in floats alone, and no NaN or infinity in place of a number', () => {
    assert.equal(floats([1, NaN], [1, NaN]), 'same');
    assert.equal(floats([1000, 0, NaN, Infinity], [1000.5, 0.01, NaN, Infinity]), 'close');
    for (const other of [1002, NaN, Infinity]) assert.equal(floats([1000], [other]), 'differs');
    assert.equal(floats([Infinity, 1], [Infinity, 2]), 'differs');
    assert.equal(verdict('int', Int32Array.of(1e9), Int32Array.of(1e9 + 1)), 'differs');
  });
});
