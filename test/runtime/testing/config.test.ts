import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import fc from 'fast-check';
import { createRuntime } from 'fpgacl';
import { ConfigError, parseConfig } from '#src/runtime/testing/config.js';

const CONFIG = {
  version: 1,
  driver: 'standard',
  clock: { origin: '9007199254740993', resolution: 1 },
  kernels: { origin: { durationNs: 5000, run: 'nothing' } },
  faults: [
    { command: 'read', nth: 2, slowdown: 4 },
    { call: 'clFinish', error: 'CL_OUT_OF_RESOURCES' },
  ],
  seed: 7,
  jitter: 0.1,
  shuffle: true,
};

const parse = (text) => parseConfig(Buffer.from(text), 'my tests/fpgacl.json');

describe('config files', () => {
  it('gives options with an exact origin, from a file with a BOM and CRLF', () => {
    const runtime = createRuntime(parse(`\uFEFF${JSON.stringify(CONFIG, null, 2).replaceAll('\n', '\r\n')}`));
    assert.equal(runtime.clock.nowExact(), 2n ** 53n + 1n);
    runtime.dispose();
  });

  it('looks for board files beside itself', () => {
    const { boards } = parse('{ "version": 1, "boards": ["pac_a10", "mine.json"] }');
    assert.deepEqual(boards, ['pac_a10', resolve('my tests/mine.json')]);
  });

  it('names the file and the cause', () => {
    assert.throws(() => parse('{ "seed": 1 }'), /my tests\/fpgacl\.json: .*"version": 1/);
    assert.throws(() => parse('{ "version": 2 }'), /version 2, and this fpgacl reads 1/);
    assert.throws(() => parse('{ "version": 1, }'), /fpgacl\.json: .*JSON/);
    assert.throws(() => parse('{ "version": 1, "faults": [{ "fail": -5 }] }'), /faults\[0\]\.fail must be the name/);
    assert.throws(() => parse('{ "version": 1, "clock": { "origin": 9007199254740993 } }'), /string of digits/);
  });

  it('refuses a damaged file with a ConfigError, or else gives options that work', () => {
    const text = JSON.stringify(CONFIG);
    const leaves = [...text.matchAll(/"[^"]*"|[\d.]+|true/g)];
    const property = fc.property(fc.constantFrom(...leaves), fc.oneof(fc.json(), fc.string()), (leaf, damage) => {
      try {
        createRuntime(parse(text.slice(0, leaf.index) + damage + text.slice(leaf.index + leaf[0].length))).dispose();
      } catch (error) {
        assert.ok(error instanceof ConfigError || /no such call/.test(error.message), error.stack);
      }
    });
    fc.assert(property, { seed: 4, numRuns: 2000 });
  });
});
