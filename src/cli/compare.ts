import type { Command } from 'commander';
import { parseBuildOptions } from '../compiler/build-options.js';
import { compareGroup } from '../explore/compare/compare.js';
import { type Tally, tally } from '../explore/compare/tally.js';
import { type Areas, type BuildComparison, type Item, MEASURES } from '../explore/compare/types.js';
import { formatNumber, formatPercent } from '../support/format.js';
import { type Cell, print, table } from './output.js';

interface CompareOptions {
  board?: string;
  source?: string;
  options?: string;
  differences?: boolean;
  tally?: boolean;
  json?: boolean;
}

const QUANTITIES = { alms: 'ALMs', ramBlocks: 'RAM blocks', dsps: 'DSP blocks', clock: 'Clock' };

function differs({ agrees }: Item): boolean {
  return Object.values(agrees).includes(false);
}

function figureOf(value: number | undefined): string {
  return value === undefined ? '-' : formatNumber(value);
}

function areaRows(name: string, { ours, estimate, fitted }: Areas): Cell[][] {
  return (['alms', 'ramBlocks', 'dsps'] as const).map((resource, row) => [
    row === 0 ? name : '',
    QUANTITIES[resource],
    ...[estimate, fitted, ours].map((area) => figureOf(area?.[resource])),
  ]);
}

function buildText(build: BuildComparison, onlyDifferences: boolean): string {
  const { path, board, release, notes, kernels, area, clockMhz } = build;
  const heading = [`${path}: ${board}`, release && `release ${release.toFixed(1)}`, ...notes]
    .filter(Boolean)
    .join(', ');
  const sections = kernels.flatMap(({ name, items }) => {
    const rows = items
      .filter((item) => !onlyDifferences || differs(item))
      .map((item) => [differs(item) ? '!' : '', item.subject, item.line ?? '-', item.vendor, item.ours]);
    return rows.length > 0 ? [`Kernel ${name}\n${table(['', '', 'Line', 'Vendor', 'fpgacl'], rows, '  ')}`] : [];
  });
  if (onlyDifferences) return sections.length > 0 ? [heading, ...sections].join('\n\n') : '';
  const figures = [
    ...kernels.flatMap((kernel) => areaRows(kernel.name, kernel.area)),
    ...areaRows('Design', area),
    ['', 'MHz', '-', figureOf(clockMhz.fitted), figureOf(clockMhz.ours)],
  ];
  return [heading, ...sections, table(['', '', "Vendor's estimate", 'Quartus', 'fpgacl'], figures)].join('\n\n');
}

function tallyText({ agreements, errors }: Tally): string {
  const shares = agreements.map((row) => [MEASURES[row.measure], row.groups, row.items, formatPercent(row.share)]);
  const medians = errors.map(({ family, quantity, groups, items, ratio, error }) => [
    `${family}, ${QUANTITIES[quantity]}`,
    groups,
    items,
    ratio.toFixed(2),
    formatPercent(error),
  ]);
  return [
    shares.length > 0 && table(['Against the compiler', 'Paths', 'Distinct', 'Same'], shares),
    medians.length > 0 && table(['Against Quartus', 'Paths', 'Distinct', 'Median ratio', 'Median error'], medians),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** A report is another's file, and its names must not steer the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, '?');
}

function compare(paths: string[], options: CompareOptions): void {
  const given = { ...options, buildOptions: parseBuildOptions(options.options) };
  const groups = paths.map((path) => compareGroup(path, given));
  const builds = groups.flatMap((group) => group.builds);
  const totals = tally(groups);
  for (const { message } of groups.flatMap(({ failures }) => failures)) {
    console.error(printable(`fpgacl: ${message}`));
    process.exitCode = 1;
  }
  if (builds.length === 0 && !options.json) return;
  print(options, options.tally ? { tally: totals } : { groups, tally: totals }, () => {
    const details = options.tally ? [] : builds.map((build) => buildText(build, options.differences ?? false));
    return printable([...details, tallyText(totals)].filter(Boolean).join('\n\n'));
  });
}

export function register(program: Command): void {
  program
    .command('compare')
    .description("set the vendor's reports of real builds beside what fpgacl builds from the same source")
    .argument('<paths...>', 'report folders, .aoco or .aocx files, or folders to search; each weighs the same')
    .option('--source <file>', 'the kernel file, in place of the source in the report')
    .option('--board <board>', "a board's name or file, in place of the report's")
    .option('--options <options>', "more build options, after the report's own")
    .option('--differences', 'list only the loops and units that differ')
    .option('--tally', 'print only the tally')
    .option('--json', 'print JSON')
    .action(compare);
}
