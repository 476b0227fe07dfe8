import assert from 'node:assert/strict';
import { CASES } from './cases.js';
import { regressions, score } from './score.js';

function point(name, measuredNs, predictedNs, stepsFrom = []) {
  return { case: { name, measured: { ns: measuredNs }, stepsFrom }, pinnedNs: predictedNs, estimatedNs: predictedNs };
}

describe('validation', () => {
  it('has over 60 points with names of their own on six boards', () => {
    assert.ok(CASES.length >= 60);
    assert.equal(new Set(CASES.map(({ name }) => name)).size, CASES.length);
    assert.ok(new Set(CASES.map(({ board }) => board)).size >= 6);
  });

  it('summarises the sizes of errors', () => {
    const { pinned } = score([point('a', 8, 10), point('b', 8, 4), point('c', 8, 8), point('d', 8, 24)]);
    assert.deepEqual(pinned, { points: 4, median: 0.375, mean: 0.6875, worst: 2 });
  });

  it('finds a family that is far off among good ones', () => {
    const inFamily = (family, predictedNs) => ({ case: { family, measured: { ns: 100 } }, pinnedNs: predictedNs });
    const good = [101, 99, 103].map((ns) => inFamily('good', ns));
    assert.deepEqual(regressions(good), []);
    assert.deepEqual(regressions([...good, inFamily('bad', 130)]), ['bad: a median error of 30.0% is over 15%']);
  });

  it('judges only the steps that moved the measured time by over 10%', () => {
    const steps = [
      point('right', 50, 90, ['base']),
      point('wrong', 150, 90, ['base']),
      point('still', 95, 200, ['base']),
    ];
    assert.deepEqual(score([point('base', 100, 100), ...steps]).steps, { moved: 2, right: 1 });
  });
});
