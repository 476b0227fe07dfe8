import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { BoardError, sourceOf } from '#src/boards/board.js';
import { listBoards, loadBoard } from '#src/boards/catalog.js';
import { timingOf } from '#src/model/timing/timing-model.js';
import { CheckError } from '#src/support/check.js';

const FASTER = { version: 1, extends: 'de5net_a7', name: 'faster', memory: { clockMhz: 233 } };

describe('board files', () => {
  let folder: string;
  before(() => {
    folder = mkdtempSync(join(tmpdir(), 'fpgacl cartes é '));
  });
  after(() => rmSync(folder, { recursive: true }));

  function load(contents) {
    const path = join(folder, 'my board.json');
    writeFileSync(
      path,
      typeof contents === 'string' || Buffer.isBuffer(contents) ? contents : JSON.stringify(contents),
    );
    return loadBoard(path);
  }

  it('change some figures of a built-in board and keep the rest', () => {
    const base = loadBoard('de5net_a7');
    const board = load(FASTER);
    assert.deepEqual(board.memory, { ...base.memory, clockMhz: 233 });
    assert.deepEqual(board.link, base.link);
    assert.equal(base.memory.clockMhz, 200);
  });

  it('become the source of the figures that they change', () => {
    const board = load({ ...FASTER, driver: { launchNs: 9 }, sources: { driver: 'Our own test' } });
    assert.equal(sourceOf(board, 'memory.clockMhz'), 'The board file my board.json');
    assert.equal(sourceOf(board, 'driver.launchNs'), 'Our own test');
    assert.match(sourceOf(board, 'driver.callNs'), /^Assumed/);
  });

  it('can describe a whole board', () => {
    for (const board of listBoards()) {
      assert.deepEqual({ ...load({ version: 1, ...board }), sources: {} }, { ...board, sources: {} });
    }
  });

  it('read the same with a byte order mark and CRLF', () => {
    const text = JSON.stringify(FASTER, undefined, 2).replaceAll('\n', '\r\n');
    assert.deepEqual(load(`\ufeff${text}`), load(FASTER));
  });

  const faults = {
    'broken JSON': ['{"version": 1,', /not JSON/],
    'UTF-16': [Buffer.from(`\ufeff${JSON.stringify(FASTER)}`, 'utf16le'), /not JSON in UTF-8/],
    'a list': [[], /one JSON object/],
    'no version': [{ ...FASTER, version: undefined }, /no version number.*"version": 1/],
    'a later version': [{ ...FASTER, version: 2 }, /has version 2/],
    'a quoted version': [{ ...FASTER, version: '1' }, /has version "1".*without quotes/],
    'missing figures': [{ version: 1, name: 'a', kind: 'gpu' }, /title is missing.*; warpSize is missing/],
    'no name': [{ ...FASTER, name: undefined }, /needs a "name"/],
    'an unknown base': [{ ...FASTER, extends: 'de5' }, /"extends" must name a built-in board.*de5net_a7/],
    'a misspelt key': [{ ...FASTER, memory: { clockMHz: 1 } }, /no member memory\.clockMHz.*clockMhz/],
    'no banks': [{ ...FASTER, memory: { banks: 0 } }, /memory\.banks must be a whole number from 1/],
    'an odd word': [{ ...FASTER, memory: { wordBytes: 48 } }, /memory\.wordBytes must be a power of two/],
    'too small a chip': [{ ...FASTER, resources: { alms: 100 } }, /staticResources: .*more than the chip has/],
    'too many bytes': [' '.repeat(2 ** 20 + 1), /the limit is 1048576/],
  };
  for (const [fault, [contents, message]] of Object.entries(faults)) {
    it(`are refused for ${fault}, by name and with the cause`, () => {
      assert.throws(() => load(contents), { name: 'BoardError', message });
      assert.throws(() => load(contents), { message: /my board\.json/ });
    });
  }

  it('are refused when missing, or a folder', () => {
    assert.throws(() => loadBoard(join(folder, 'none.json')), { name: 'BoardError', message: /no such file/ });
    assert.throws(() => loadBoard(folder), { name: 'BoardError', message: /holds no board_spec.xml/ });
  });

  it('give a usable board or a BoardError, whatever they hold', () => {
    const whole = JSON.stringify({ version: 1, ...loadBoard('pac_a10'), sources: {} });
    const spliced = fc
      .tuple(fc.nat(whole.length), fc.nat(4), fc.stringMatching(/^[-\d.e"{}[\],]{0,4}$/))
      .map(([at, cut, text]) => whole.slice(0, at) + text + whole.slice(at + cut));
    const keys = fc.constantFrom('__proto__', 'constructor', ...Object.keys(loadBoard('pac_a10').memory));
    const changed = fc
      .dictionary(keys, fc.oneof(fc.nat(70), fc.double(), fc.jsonValue()), { maxKeys: 2 })
      .map((memory) => ({ ...FASTER, memory }));
    const place = { address: 1024, bytes: 4096, bank: undefined };
    const property = fc.property(fc.oneof(spliced, changed, fc.jsonValue()), (contents) => {
      try {
        assert.ok(Number.isFinite(timingOf(load(contents)).copy(place, place).aloneNs));
      } catch (error) {
        if (!(error instanceof BoardError)) throw error;
        assert.ok([Error, CheckError].includes(error.cause.constructor), error.cause);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
