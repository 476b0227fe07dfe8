import assert from 'node:assert/strict';
import { Storage } from '#src/exec/memory/storage.js';

describe('storage', () => {
  it('hands freed memory out again, joined and zeroed', () => {
    const size = 2 ** 27;
    const pieces = [0, 1, 2].map(() => new Storage(size));
    const end = Math.max(...pieces.map(({ address }) => address + size));
    for (const piece of [pieces[0], pieces[2], pieces[1]]) {
      piece.bytes[size - 1] = 1;
      piece.free();
    }
    const whole = new Storage(3 * size);
    assert.ok(whole.address < end);
    assert.equal(Buffer.from(whole.bytes.buffer, whole.address, whole.size).indexOf(1), -1);
    whole.free();
  });

  it('says so when the emulator cannot hold what a board might', () => {
    assert.throws(() => new Storage(2 ** 32), {
      name: 'EmulatorLimitError',
      message: /cannot hold 4294967296 more bytes/,
    });
  });
});
