import assert from 'node:assert/strict';
import { forEachSeed, type RuntimeOptions } from 'fpgacl';
import { openBoard, type TestBoard } from 'fpgacl/testing';

const SOURCE = 'kernel void square(global int *data) { data[get_global_id(0)] *= data[get_global_id(0)]; }';

/** The code under test. It uploads on one queue and computes on another, and may forget to order the two. */
function squares(board: TestBoard, waitsForUpload: boolean): number[] {
  const [input, output] = [Int32Array.of(1, 2, 3, 4), new Int32Array(4)];
  const buffer = board.buffer(input.byteLength);
  const upload = board.write(buffer, input, { queue: board.newQueue() });
  board.launch('square', [buffer], { global: input.length, after: waitsForUpload ? [upload] : [] });
  board.read(buffer, output);
  board.finish();
  return [...output];
}

function check(options: RuntimeOptions, waitsForUpload: boolean): string[] {
  using board = openBoard(SOURCE, { board: 'de10_standard_sharedonly', ...options });
  assert.deepEqual(squares(board, waitsForUpload), [1, 4, 9, 16]);
  return board.runtime.findings.filter(({ level }) => level === 'error').map(({ id }) => id);
}

describe('recipe: a missing wait', () => {
  it('gives right results by luck, as the upload happens to be quick, though there is a finding', () => {
    assert.ok(check({}, false).includes('missing-dependency'));
  });

  it('gives wrong results under some seed, which the failure names', () => {
    assert.throws(() => forEachSeed((seed) => check({ seed, shuffle: true }, false)), /Failed with seed \d+/);
  });

  it('passes under every seed once the kernel waits for the upload', () => {
    forEachSeed((seed) => assert.deepEqual(check({ seed, shuffle: true, jitter: 0.2 }, true), []));
  });
});
