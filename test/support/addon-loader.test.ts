import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '#src/support/package-path.js';

describe('the addon, in a package whose install script never ran', () => {
  let folder: string;
  before(() => {
    folder = mkdtempSync(join(tmpdir(), 'fpgacl-addon-'));
    for (const part of ['package.json', 'binding.gyp', 'native/addon', 'dist/src']) {
      cpSync(packagePath(part), join(folder, part), { recursive: true });
    }
    symlinkSync(packagePath('node_modules'), join(folder, 'node_modules'));
  });
  after(() => rmSync(folder, { recursive: true }));

  function load(env) {
    const script = "import('./dist/src/model/timing/addon.js').then((m) => console.log(typeof m.addon().tracePort))";
    return spawnSync(process.execPath, ['-e', script], {
      cwd: folder,
      env: { ...process.env, FPGACL_CACHE_DIR: join(folder, 'a cache'), ...env },
      encoding: 'utf8',
    });
  }

  it('says what to run when it cannot be built, is built when it can, and then needs no compiler', () => {
    const failed = load({ CXX: 'false' });
    assert.notEqual(failed.status, 0);
    assert.match(failed.stderr, /C\+\+ compiler[\s\S]*npm rebuild fpgacl/);

    const built = load({});
    assert.equal(built.stdout, 'function\n', built.stderr);
    assert.equal(load({ CXX: 'false' }).stdout, 'function\n');
    assert.equal(readdirSync(join(folder, 'a cache', 'addon')).length, 1);
  });
});
