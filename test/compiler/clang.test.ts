import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { version } from '@yowasp/clang';
import { CLANG_VERSION, runTool } from '#src/compiler/clang/run.js';
import { packagePath } from '#src/support/package-path.js';

function preprocess(text: string): string {
  const { stdout } = runTool({ command: ['clang', '-cc1', '-E', '-P', 'a.c'], files: { 'a.c': text } });
  return Buffer.from(stdout).toString().trim();
}

describe('running clang', () => {
  const SETTINGS = ['FPGACL_CACHE_DIR', 'FPGACL_COMPILE_TIMEOUT'];
  const saved = { ...process.env };
  let folder: string;
  const entries = () => readdirSync(join(folder, 'clang')).map((name) => join(folder, 'clang', name));

  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'fpgacl-cache-'));
    process.env.FPGACL_CACHE_DIR = folder;
  });

  afterEach(() => {
    for (const name of SETTINGS) {
      if (name in saved) process.env[name] = saved[name];
      else delete process.env[name];
    }
    rmSync(folder, { recursive: true });
  });

  it('keys the cache on the installed version', () => assert.equal(CLANG_VERSION, version));

  it('answers a repeated job from the cache', () => {
    assert.equal(preprocess('#define A 1\nA'), '1');
    const written = statSync(entries()[0]).ino;
    assert.equal(preprocess('#define A 1\nA'), '1');
    assert.deepEqual(
      entries().map((entry) => statSync(entry).ino),
      [written],
    );
  });

  it('rebuilds an entry that is cut short or changed', () => {
    preprocess('original');
    const [entry] = entries();
    const whole = readFileSync(entry);
    for (const damaged of [
      whole.subarray(0, 40),
      Buffer.from(whole.toString('latin1').replace('original', 'tampered'), 'latin1'),
    ]) {
      writeFileSync(entry, damaged);
      assert.equal(preprocess('original'), 'original');
      assert.notDeepEqual(readFileSync(entry), damaged);
    }
  });

  it('works when the cache cannot be written', () => {
    writeFileSync(join(folder, 'clang'), 'a file where the folder should be');
    assert.equal(preprocess('still'), 'still');
  });

  it('survives a crash', () => {
    assert.throws(() => preprocess('#pragma clang __debug crash'), /the compiler crashed/);
    assert.equal(preprocess('after'), 'after');
  });

  it('stops at the time limit, and then starts afresh', () => {
    const doublings = Array.from({ length: 60 }, (_, n) => `#define M${n + 1} M${n} M${n}\n`).join('');
    process.env.FPGACL_COMPILE_TIMEOUT = '0.3';
    assert.throws(() => preprocess(`#define M0\n${doublings}M60`), /stopped after 0.3 s/);
    delete process.env.FPGACL_COMPILE_TIMEOUT;
    assert.equal(preprocess('after'), 'after');
  });

  it('lets two processes fill one entry and then exit', async () => {
    const script = `import { runTool } from '#src/compiler/clang/run.js';
      process.stdout.write(runTool({ command: ['clang', '-cc1', '-E', '-P', 'a.c'], files: { 'a.c': 'shared' } }).stdout);`;
    const run = () =>
      promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { cwd: packagePath() });
    assert.deepEqual(
      (await Promise.all([run(), run()])).map(({ stdout }) => stdout.trim()),
      ['shared', 'shared'],
    );
    assert.equal(entries().length, 1);
  });
});
