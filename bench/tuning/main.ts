// Sets what `fpgacl tune` finds for three naive kernels beside the best of a sweep over a grid chosen for each.
// Arguments name the kernels to run, and the default is all.
import { execFileSync } from 'node:child_process';
import { DEFAULT_BOARD, loadBoard } from '#src/boards/catalog.js';
import { table } from '#src/cli/output.js';
import { formatDuration } from '#src/support/format.js';
import { packagePath } from '#src/support/package-path.js';

/** As `tune` has by default. */
const MAX_AREA = 0.9;

const CASES = {
  dot: { launch: '--global 1048576', grid: '--unroll 1,4,8,12,16,24,32,64,128' },
  matmul: {
    launch: '--global 128x128',
    grid: '--unroll 8,16,32,64 --simd 4,8,16 --compute-units 1,2,4 --local 16x16,64x4,16x64,32x32',
  },
  fir: {
    launch: '--arg rows=16 --arg len=4096',
    grid: '--define COALESCE=0,1 --define SAMPLES=8,16,24,32,40',
  },
};

function fpgacl(command, file, options) {
  const words = [
    packagePath('bin', 'fpgacl.js'),
    command,
    file,
    '--board',
    DEFAULT_BOARD,
    '--json',
    ...options.split(' '),
  ];
  return JSON.parse(execFileSync(process.execPath, words, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }));
}

function compare(name) {
  const { launch, grid } = CASES[name];
  const { resources } = loadBoard(DEFAULT_BOARD);
  const { steps, variants } = fpgacl('tune', packagePath('host-examples', 'tuning', `${name}.cl`), launch);
  const swept = fpgacl('sweep', packagePath('bench', 'tuning', `${name}.cl`), `${launch} ${grid} -fp-relaxed`);
  const fits = (row) => ['alms', 'ramBlocks', 'dsps'].every((key) => row[key] <= MAX_AREA * resources[key]);
  const usable = swept.filter((row) => row.status === 'ok' && row.output !== 'differs' && fits(row));
  const bestNs = Math.min(...usable.map(({ durationNs }) => durationNs));
  const [writtenNs, tunedNs] = [steps[0].durationNs, steps.at(-1).durationNs];
  const changes = steps
    .slice(1)
    .map(({ change }) => change)
    .join('; ');
  return [
    name,
    ...[writtenNs, tunedNs].map(formatDuration),
    variants,
    formatDuration(bestNs),
    swept.length,
    (tunedNs / bestNs).toFixed(2),
    changes,
  ];
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES);
console.log(
  table(
    ['Kernel', 'As written', 'Tuned', 'Variants', 'Best of the grid', 'Variants', 'Ratio', 'Changes'],
    names.map(compare),
  ),
);
