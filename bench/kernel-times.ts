import assert from 'node:assert/strict';
import { kernelCases, SOURCE } from './cases.js';
import { median, openBoard, runOnFpgacl, runOnPeer } from './hosts.js';

const RUNS = 21;
const OCLGRIND_SHRINK = 64;

const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

export function kernelTimes() {
  const cases = kernelCases();
  const board = openBoard(SOURCE);
  const ours = cases.map((kernelCase) => runOnFpgacl(board, kernelCase, RUNS));
  board.runtime.dispose();
  const pocl = runOnPeer('pocl', SOURCE, cases, RUNS);
  const oclgrind = runOnPeer('oclgrind', SOURCE, kernelCases(OCLGRIND_SHRINK), 1);
  const results = cases.map(({ name }, index) => {
    // PoCL fuses multiplies and adds, so the last bits differ.
    assert.ok(Math.abs(ours[index].sum / pocl[index].sum - 1) < 1e-5, `${name} gives another result than on PoCL`);
    const [time, poclTime] = [ours, pocl].map((each) => median(each[index].times));
    const oclgrindTime = oclgrind[index].times[0] * OCLGRIND_SHRINK;
    return { name, first: ours[index].times[0], time, poclTime, slower: time / poclTime, faster: oclgrindTime / time };
  });
  const ratios = (slower, faster) => [`${slower.toFixed(2)}x`, `${Math.round(faster)}x`];
  const means = ['slower', 'faster'].map((key) => geometricMean(results.map((result) => result[key])));
  return {
    head: ['Kernel', 'First launch, ms', 'Median, ms', 'PoCL, ms', "Time over PoCL's", "Speed over Oclgrind's"],
    rows: [
      ...results.map(({ name, first, time, poclTime, slower, faster }) => [
        name,
        first.toFixed(0),
        time.toFixed(1),
        poclTime.toFixed(1),
        ...ratios(slower, faster),
      ]),
      ['geometric mean', '', '', '', ...ratios(...means)],
    ],
  };
}
