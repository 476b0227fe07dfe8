import { fileURLToPath } from 'node:url';
import { CLError, explainFile, type Runtime } from 'fpgacl';
import { buildProgram, openBench } from '../bench.js';
import { designOf, type Thread } from '../thread.js';
import { BOARD, CHAIN, timeChain } from './host.js';

function perItemDsps(runtime: Runtime): string {
  try {
    buildProgram(openBench(runtime), CHAIN, '-DPER_ITEM');
  } catch (error) {
    // The runtime keeps the failure for its report.
    if (!(error instanceof CLError)) throw error;
  }
  const { fits, area } = explainFile(fileURLToPath(CHAIN), { board: BOARD, buildOptions: '-DPER_ITEM' });
  return `${area.dsps.toLocaleString('en-US')}: ${fits ? 'fits' : 'does not fit'}`;
}

export const thread: Thread = {
  title: 'More GFLOPS than the chip has',
  source: '"Unexpected performance results of OpenCL kernel execution", Altera forum, 2017',
  board: BOARD,
  replay(open) {
    const { assumedGflops, realGflops, explanation } = timeChain(open('shared chain'));
    const unused = timeChain(open('unused chain'), '-DUNUSED');
    return {
      comparisons: [
        { what: "The host's formula", reported: 2451, emulated: assumedGflops, unit: 'GFLOPS' },
        { what: 'Operations really done', emulated: realGflops, unit: 'GFLOPS' },
        { what: 'DSPs with 16 lanes', reported: 'about 1,024', emulated: designOf(explanation).area.dsps },
        { what: 'DSPs if the chain depends on the work-item', emulated: perItemDsps(open('chain per item')) },
        { what: 'DSPs if its result is unused', emulated: designOf(unused.explanation).area.dsps },
      ],
      reasons: [
        {
          ours: false,
          text: "The chip's ceiling is 1,463 GFLOPS: 1,518 DSPs, each a multiply-add a cycle at 482 MHz.",
        },
        { ours: false, text: 'A replier found as many DSPs as the source has multiply-adds, not 16 times as many.' },
        {
          ours: true,
          text:
            'The chain is the same in all 16 lanes, so it is built once, and the host counts it 16 times. The ' +
            "launch size was not posted and the formula's result depends on it, so 2,451 itself is no target.",
        },
      ],
    };
  },
};
