import { writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { print, table } from '#src/cli/output.js';
import { formatDuration } from '#src/support/format.js';
import { CASES } from './cases.js';
import { plot } from './plot.js';
import { predict } from './predict.js';
import { type Errors, type Prediction, regressions, relativeError, score } from './score.js';

function percent(fraction: number | undefined, sign = ''): string {
  if (fraction === undefined || Number.isNaN(fraction)) return '-';
  return `${fraction > 0 ? sign : ''}${(fraction * 100).toFixed(1)}%`;
}

function pointTable(predictions: Prediction[]): string {
  const rows = predictions.map(({ case: { name, measured }, ...point }) => [
    name,
    formatDuration(measured.ns),
    percent(relativeError(point.pinnedNs, measured.ns), '+'),
    percent(relativeError(point.estimatedNs, measured.ns), '+'),
    percent(relativeError(point.estimatedClockMhz, measured.clockMhz), '+'),
    percent(relativeError(point.alms, measured.alms), '+'),
    point.bottleneck ?? '',
  ]);
  return table(['Case', 'Measured', 'Pinned', 'Estimated', 'Clock', 'Logic', 'Bottleneck'], rows);
}

function scoreTable(predictions: Prediction[]): string {
  const spread = ({ points, median, mean, worst }: Errors): string =>
    points === 0 ? '-' : [median, mean, worst].map((error) => percent(error)).join(' / ');
  const row = (name: string, points: Prediction[]): (string | number)[] => {
    const { pinned, estimated, logic, steps } = score(points);
    const right = steps.moved > 0 ? `${steps.right} of ${steps.moved}` : '-';
    return [name, points.length, spread(pinned), spread(estimated), spread(logic), right];
  };
  const families = [...new Set(predictions.map((point) => point.case.family))];
  const rows = families.map((family) =>
    row(
      family,
      predictions.filter((point) => point.case.family === family),
    ),
  );
  const head = [
    'Median / mean / worst',
    'Points',
    'Time, clock pinned',
    'Time, clock estimated',
    'Logic',
    'Steps right',
  ];
  return table(head, [...rows, row('all', predictions)]);
}

const options = new Command('npm run validate --')
  .description('Compares the emulator with published measurements of real boards')
  .option('--only <pattern>', 'only cases whose name matches')
  .option('--plot <file>', 'write predicted against measured as SVG')
  .option('--json', 'print JSON')
  .parse()
  .opts();

const selected = CASES.filter((each) => new RegExp(options.only ?? '').test(each.name));
const predictions = selected.map((each, index) => {
  if (process.stderr.isTTY) process.stderr.write(`\r${index + 1} of ${selected.length}\r`);
  return predict(each);
});

const data = {
  ...score(predictions),
  points: predictions.map(({ case: { name, family, board, credit, measured }, ...predicted }) => ({
    name,
    family,
    board,
    credit,
    measured,
    predicted,
  })),
};
print(
  options,
  data,
  () => `Errors of each point\n${pointTable(predictions)}\n\nErrors by family\n${scoreTable(predictions)}`,
);
if (options.plot) writeFileSync(options.plot, plot(predictions));

for (const regression of options.only ? [] : regressions(predictions)) {
  console.error(`Regression in ${regression}.`);
  process.exitCode = 1;
}
