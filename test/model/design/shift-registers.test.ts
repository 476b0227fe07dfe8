import assert from 'node:assert/strict';
import { formatReport } from '#src/model/design/report.js';
import { Kernels } from './support.js';

describe('the design of a long shift register', () => {
  const kernels = new Kernels('shift-registers.cl');
  const iiOf = (name: string) => kernels.kernel(name).loops.at(-1)?.ii;

  it('has an II of 1, and a RAM for each stretch between taps', () => {
    assert.equal(iiOf('long_line'), 1);
    const [{ implementation, banks, stallCycles, area }] = kernels.kernel('long_line').memories;
    assert.deepEqual([implementation, banks, stallCycles], ['ram', 2, 1]);
    assert.match(formatReport(kernels.design('long_line')), /Memory line .*: shift register, 2 x 32-bit delay lines/);
    // A block holds 512 words of 32 bits.
    assert.equal(area.ramBlocks, 2 * Math.ceil(10_000 / 512));
  });

  it('spreads feedback over the distance between its taps, as a short one does', () => {
    assert.equal(iiOf('far_feedback'), 1);
    assert.ok(iiOf('short_feedback') > 4);
    assert.ok(Math.abs(iiOf('near_feedback') - iiOf('short_feedback')) <= 1);
  });

  it('sees no feedback from a value that is overwritten on its way', () => assert.equal(iiOf('two_stages'), 1));
});
