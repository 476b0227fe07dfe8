import { usesOf } from '../../exec/channels/uses.js';
import type { KernelDesign } from '../../model/design/types.js';
import { groupBy, maxOf } from '../../support/collections.js';
import { formatNumber, formatPercent } from '../../support/format.js';
import type { Section } from '../section.js';
import type { ExplainedLaunch, KernelSummary, LineSummary, SourceLocation } from '../types.js';
import { channelVariable, publicArea } from './records.js';

/** More lines than this with nothing to show are left out. */
const MAX_GAP = 6;
const MAX_LINE_LENGTH = 160;
const MIN_STALL = 0.005;

/** The text of a file that locations name, or '' if it is not at hand. */
export type SourceOf = (file: string) => string;

/** A channel's stalls are known for each end, and so go to every call at that end. */
function channelStalls(
  { kernel }: KernelDesign,
  { channels, durationNs }: ExplainedLaunch,
): { location?: SourceLocation; stall: number }[] {
  return usesOf(kernel).map(({ location, variable, direction }) => {
    const own = channels.filter(({ channel }) => channelVariable(channel) === variable.name);
    return {
      location,
      stall: maxOf(own, (row) => (direction === 'write' ? row.writerStallNs : row.readerStallNs)) / durationNs,
    };
  });
}

/** Each line that has hardware or a loop, in the order of the files. */
export function summariseLines(design: KernelDesign, launch: ExplainedLaunch | undefined): LineSummary[] {
  const lines = new Map<string, LineSummary>();
  const at = (location: SourceLocation | undefined): Partial<LineSummary> => {
    if (!location?.line) return {};
    const { file, line } = location;
    const summary = lines.get(`${line} ${file}`) ?? {
      file,
      line,
      area: { alms: 0, ramBlocks: 0, dsps: 0 },
      ii: undefined,
      stall: undefined,
    };
    lines.set(`${line} ${file}`, summary);
    return summary;
  };
  at(design.kernel.location);
  for (const { location, area } of design.lines) at(location).area = publicArea(area);
  for (const { location, ii, remainder } of design.loops)
    if (!remainder) at(location).ii = Math.max(ii, at(location).ii ?? 0);
  const stalls = launch ? [...launch.loops, ...launch.ports, ...channelStalls(design, launch)] : [];
  for (const { location, stall } of stalls) at(location).stall = Math.max(stall, at(location).stall ?? 0);
  return [...lines.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}

function figuresOf({ area, ii, stall = 0 }: LineSummary): string[] {
  const amounts = [area.alms, area.ramBlocks, area.dsps].map((amount) =>
    amount >= 0.5 ? formatNumber(Math.round(amount)) : '',
  );
  return [...amounts, ii === undefined ? '' : String(ii), stall >= MIN_STALL ? formatPercent(stall) : ''];
}

function rowsOf(lines: LineSummary[], source: string): string[][] {
  const texts = source.split(/\r?\n/);
  const row = (line: number, figures = ['', '', '', '', '']): string[] => [
    ...figures,
    String(line),
    (texts[line - 1] ?? '')
      .replaceAll('\t', '    ')
      .replaceAll(/\p{Cc}/gu, ' ')
      .slice(0, MAX_LINE_LENGTH)
      .trimEnd(),
  ];
  return lines.flatMap((summary, index) => {
    const previous = lines[index - 1]?.line ?? summary.line - 1;
    const gap = summary.line - previous - 1;
    const between =
      gap > MAX_GAP
        ? [['', '', '', '', '', '', '...']]
        : Array.from({ length: gap }, (_, offset) => row(previous + 1 + offset));
    return [...between, row(summary.line, figuresOf(summary))];
  });
}

/** The kernel's source, with what each line costs. */
export function listingSections({ lines, location, launch }: KernelSummary, sourceOf: SourceOf): Section[] {
  return [...groupBy(lines, ({ file }) => file)].flatMap(([file, inFile]) => {
    const source = sourceOf(file);
    const name = file === location?.file ? 'Source' : file;
    const all = [['ALMs', 'RAM', 'DSPs', 'II', 'Stall', 'Line', name], ...rowsOf(inFile, source)];
    // Without a launch nothing stalls.
    const [head, ...rows] = launch ? all : all.map((cells) => cells.toSpliced(all[0].indexOf('Stall'), 1));
    return source ? { title: name, head, rows, notes: [], isListing: true } : [];
  });
}
