import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sinon from 'sinon';
import { readCache, writeCache } from '#src/support/cache.js';

describe('the compile cache', () => {
  let folder: string;
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'fpgacl-cache-'));
    sinon.stub(process, 'env').value({ FPGACL_CACHE_DIR: folder, FPGACL_CACHE_MAX_MIB: '1' });
  });
  afterEach(() => {
    sinon.restore();
    rmSync(folder, { recursive: true });
  });

  it('evicts the least recently used entries past its bound', () => {
    const content = Buffer.alloc(300_000, 7);
    for (const [second, key] of ['a', 'b', 'c'].entries()) {
      writeCache(key, content);
      utimesSync(join(folder, 'clang', key), second, second);
    }
    assert.deepEqual(readCache('a'), content);
    writeCache('d', content);
    assert.deepEqual(readdirSync(join(folder, 'clang')).sort(), ['a', 'c', 'd']);
  });

  it('refuses a bound that is no number', () => {
    process.env.FPGACL_CACHE_MAX_MIB = '1G';
    assert.throws(() => writeCache('a', Buffer.of(1)), /FPGACL_CACHE_MAX_MIB must be a positive number, not '1G'/);
  });
});
