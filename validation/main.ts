import { writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { print, table } from '#src/cli/output.js';
import { formatDuration } from '#src/support/format.js';
import { isHeldOut } from './case.js';
import { CASES } from './cases.js';
import { plot } from './plot.js';
import { predict } from './predict.js';
import { type Errors, type Prediction, relativeError, score, splitBySet, targets } from './score.js';

/** A fitted mean error above these is a regression. The held-out set gates nothing, so that nobody is led to tune to it. */
const FITTED_LIMITS = { pinned: 0.05, estimated: 0.09, logic: 0.05 };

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
  .option('--fitted', 'leave out the held-out cases, as whoever changes a constant must')
  .option('--plot <file>', 'write predicted against measured as SVG')
  .option('--json', 'print JSON')
  .parse()
  .opts();

const selected = CASES.filter((each) => new RegExp(options.only ?? '').test(each.name)).filter(
  (each) => !(options.fitted && isHeldOut(each)),
);
const predictions = selected.map((each, index) => {
  if (process.stderr.isTTY) process.stderr.write(`\r${index + 1} of ${selected.length}\r`);
  return predict(each);
});

const sets = splitBySet(predictions);
const verdicts = options.only || options.fitted ? [] : targets(score(sets['held out']));
const data = {
  fitted: score(sets.fitted),
  heldOut: score(sets['held out']),
  targets: verdicts,
  points: predictions.map(({ case: each, ...predicted }) => {
    const { name, family, board, credit, measured } = each;
    return { name, family, board, credit, heldOut: isHeldOut(each), measured, predicted };
  }),
};
print(options, data, () => {
  const filled = Object.entries(sets).filter(([, points]) => points.length > 0);
  return [
    ...filled.map(([set, points]) => `Errors of each point, ${set}\n${pointTable(points)}`),
    ...filled.map(([set, points]) => `Errors by family, ${set}\n${scoreTable(points)}`),
    verdicts.map(({ target, value, met }) => `${met ? 'met   ' : 'MISSED'}  ${target}: ${percent(value)}`).join('\n'),
  ].join('\n\n');
});
if (options.plot) writeFileSync(options.plot, plot(predictions));

for (const kind of options.only ? [] : (['pinned', 'estimated', 'logic'] as const)) {
  if (data.fitted[kind].mean <= FITTED_LIMITS[kind]) continue;
  console.error(`Regression: the fitted set's mean error (${kind}) is over ${percent(FITTED_LIMITS[kind])}.`);
  process.exitCode = 1;
}
