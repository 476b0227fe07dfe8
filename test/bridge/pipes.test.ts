import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { requires } from '../support/requires.js';
import { C_TOOLS, Launcher, scratchFolder } from './support.js';

describe('host pipes and I/O channels from C', () => {
  it("stream by packet and by map, and find files in the host's folder", async function () {
    requires(this, ...C_TOOLS);
    const cwd = scratchFolder();
    writeFileSync(join(cwd, 'pipes.c'), readFileSync(new URL('pipes.c', import.meta.url)));
    writeFileSync(join(cwd, 'offset'), Int32Array.of(7));
    const launcher = await Launcher.open(['--board', 'pac_a10']);
    try {
      const script = 'cc $(aocl compile-config) pipes.c $(aocl link-config) -o pipes && ./pipes';
      assert.equal((await launcher.runWell(['sh', '-ec', script], { cwd })).stdout, '200 packets\n');
    } finally {
      await launcher.close();
    }
  });
});
