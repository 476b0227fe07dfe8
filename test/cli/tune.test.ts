import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { scratchPaths } from '../diagnostics/host.js';
import { fpgacl, fpgaclJson, kernelFile } from './command.js';

const FILE = kernelFile('tunable.cl');
const launchOf = (kernel, size) => ['--kernel', kernel, '--global', String(size)];

describe('fpgacl tune', () => {
  const scratch = scratchPaths();

  it('writes a faster file, which explain times the same, and says what the host must guarantee', () => {
    const [launch, fast] = [launchOf('total', 8192), scratch('fast.cl')];
    const tuned = fpgaclJson('tune', FILE, ...launch, '--budget', '4', '-o', fast, '--report', scratch('tune.html'));
    assert.ok(tuned.speedup > 2 && tuned.budgetSpent);
    assert.match(tuned.diff, /^\+kernel void total\(global const int \*restrict x, global int \*restrict sum/m);
    assert.deepEqual(tuned.buildOptions, [], 'relaxed floats gain nothing here');
    assert.match(tuned.guarantees.join(), /No buffer that total writes may overlap/);
    assert.equal(fpgaclJson('explain', fast, ...launch).durationNs, tuned.steps.at(-1).durationNs);
    assert.ok(readFileSync(scratch('tune.html'), 'utf8').includes('times as fast'));
  });

  it('gives SIMD the group size that it needs, and keeps away from sizes that change the output', () => {
    const { status, stdout } = fpgacl(
      'tune',
      FILE,
      ...launchOf('grouped', 65_536),
      '--without',
      'units,floats,restrict',
      '--budget',
      '9',
    );
    assert.equal(status, 0);
    assert.match(
      stdout,
      /^\+__attribute__\(\(reqd_work_group_size\(64, 1, 1\)\)\)\n\+__attribute__\(\(num_simd_work_items/m,
    );
    assert.match(stdout, /local size of 64.*\d other output/s);
  });

  it("sets a macro in the file's own definition, to the fastest value whose output is close", () => {
    const alone = ['--without', 'restrict,floats,coalesce,unroll,group,simd,units'];
    const tuned = fpgaclJson('tune', FILE, ...launchOf('series', 4096), ...alone, '--define', 'TERMS=16,12,1');
    assert.match(tuned.diff, /^-#define TERMS 16\n\+#define TERMS 12$/m);
    assert.deepEqual([tuned.output, tuned.budgetSpent, tuned.guarantees], ['close', false, []]);
  });

  it('gives one pragma to a loop that is built twice', () => {
    const { diff } = fpgaclJson(
      'tune',
      FILE,
      ...launchOf('twice', 16_384),
      '--without',
      'restrict,floats',
      '--budget',
      '3',
    );
    assert.equal(diff.match(/#pragma unroll/g).length, 1);
  });

  it('refuses what it cannot do safely', () => {
    const refusals = [
      [['-o', FILE], /is the file being tuned/],
      [['--kernel', 'silent'], /no output to keep/],
      [['--budget', 'soon'], /number of variants/],
      [['--without', 'luck'], /'luck' is not one of/],
    ];
    for (const [words, message] of refusals) {
      const { status, stderr } = fpgacl('tune', FILE, ...words);
      assert.equal(status, 1);
      assert.match(stderr, message);
    }
  });
});
