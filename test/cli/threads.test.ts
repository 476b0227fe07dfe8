import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { scratchPaths } from '../diagnostics/host.js';
import { fpgacl, fpgaclJson } from './command.js';

describe('fpgacl threads', () => {
  const scratch = scratchPaths();

  it('replays all five, each with reported figures and an inference that is marked as ours', () => {
    const threads = fpgaclJson('threads');
    assert.deepEqual(
      threads.map(({ number }) => number),
      [1, 2, 3, 4, 5],
    );
    for (const { comparisons, reasons } of threads) {
      assert.ok(comparisons.some(({ reported }) => reported !== undefined));
      assert.ok(comparisons.every(({ emulated }) => typeof emulated === 'string' || Number.isFinite(emulated)));
      assert.ok(reasons.some(({ ours }) => ours));
    }
  });

  it('prints one as a table, and writes a report of its runs', () => {
    const { stdout, stderr } = fpgacl('threads', '4', '--report', scratch('threads.html'));
    assert.equal(stderr, '');
    assert.match(stdout, /^4\. A longer kernel[\s\S]*1,697 GFLOPS +1,\d{3} GFLOPS[\s\S]*Our inference:/);
    assert.doesNotMatch(stdout, /^[1235]\. /m);
    assert.match(readFileSync(scratch('threads.html'), 'utf8'), /4: 512 steps/);
  });

  it('reports a build that does not fit, and findings at their .cl and .ts lines though the hosts are compiled', () => {
    const reportOf = (number) => {
      fpgacl('threads', number, '--report', scratch('threads.html'));
      return readFileSync(scratch('threads.html'), 'utf8');
    };
    assert.match(reportOf('1'), /"1: chain per item","answers":\[\{"tone":"error","headline":"A program does not fit/);
    assert.match(reportOf('5'), /"place":"[^"]*reported-as-one\/host\.ts:\d+".*"place":"[^"]*orbit\.cl:\d+"/);
  });

  it('names the threads that there are', () => {
    const { status, stderr } = fpgacl('threads', '6');
    assert.equal(status, 1);
    assert.match(stderr, /1, 2, 3, 4, 5/);
  });
});
