import { fileURLToPath } from 'node:url';
import type { CaseArgument, ValidationCase } from '../case.js';

/** The design's tests check the loops of the same kernels. */
const KERNELS = new URL('../../test/model/design/cases/', import.meta.url);
const COPIED = 500_000;
const BINNED = 2 ** 20;
const bytes = (...sizes: number[]): CaseArgument[] => sizes.map((buffer) => ({ buffer }));

/** The file, the kernel, its options, its arguments, how much more the published run did, and its milliseconds. */
const RUNS: [string, string, string, CaseArgument[], number, number][] = [
  ['copy-without-restrict', 'loose', '', [...bytes(4 * COPIED, 4 * COPIED), COPIED], 10, 2360],
  ['copy-without-restrict', 'strict', '', [...bytes(4 * COPIED, 4 * COPIED), COPIED], 10, 24.8],
  ['histogram-ii', 'plain', '', [...bytes(4 * BINNED, 256), BINNED], 16, 114],
  ['histogram-ii', 'forwarded', '', [...bytes(4 * BINNED, 256), BINNED], 16, 59],
  ['safelen-fold', 'fold', '-DSAFE=1', bytes(65_536, 65_536), 1, 51],
  ['safelen-fold', 'fold', '-DSAFE=128', bytes(65_536, 65_536), 1, 10],
  ['sibling-loops-overlap', 'fill_then_sum', '', [...bytes(32_768, 4), 500, 3], 100, 1457],
  ['sibling-loops-overlap', 'fill_then_sum', '-DC=1', [...bytes(32_768, 4), 500, 3], 100, 2948],
  ['sibling-loops-overlap', 'fill_then_sum', '-DC=2', [...bytes(32_768, 4), 500, 3], 100, 1472],
  ['speculated-exit', 'climb', '-DS=0', [...bytes(4), 6], 100, 8565],
  ['speculated-exit', 'climb', '-DS=10', [...bytes(4), 6], 100, 952],
  ['speculated-exit', 'climb', '-DS=27', [...bytes(4), 6], 100, 317],
];

/** The originals are in SYCL, and give no clock. */
export const tutorialCases = RUNS.map(
  ([file, kernel, options, args, scale, ms]): ValidationCase => ({
    name: `${file}, ${options || kernel}`,
    family: 'loop tutorials',
    board: 'pac_a10',
    credit: "Intel's FPGA tutorials (github.com/oneapi-src/oneAPI-samples, 2021.3)",
    work: {
      kind: 'kernels',
      source: fileURLToPath(new URL(`${file}.cl`, KERNELS)),
      options: `${options} -sdk-release=21.1`,
      launches: () => [{ kernel, global: [1], local: [1], arguments: args }],
      timing: 'events',
      scale,
    },
    measured: { ns: ms * 1e6 },
  }),
);
