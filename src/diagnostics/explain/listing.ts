import type { KernelDesign } from '../../model/design/types.js';
import { groupBy } from '../../support/collections.js';
import { formatNumber } from '../../support/format.js';
import type { Section } from '../section.js';
import type { KernelSummary, LineSummary, SourceLocation } from '../types.js';
import { publicArea } from './records.js';

/** More lines than this with nothing to show are left out. */
const MAX_GAP = 6;
const MAX_LINE_LENGTH = 160;

/** The text of a file that locations name, or '' if it is not at hand. */
export type SourceOf = (file: string) => string;

/** Each line that has hardware or a loop, in the order of the files. */
export function summariseLines(design: KernelDesign): LineSummary[] {
  const lines = new Map<string, LineSummary>();
  const at = (location: SourceLocation | undefined): Partial<LineSummary> => {
    if (!location?.line) return {};
    const { file, line } = location;
    const summary = lines.get(`${line} ${file}`) ?? {
      file,
      line,
      area: { alms: 0, ramBlocks: 0, dsps: 0 },
      ii: undefined,
    };
    lines.set(`${line} ${file}`, summary);
    return summary;
  };
  at(design.kernel.location);
  for (const { location, area } of design.lines) at(location).area = publicArea(area);
  for (const { location, ii, remainder } of design.loops)
    if (!remainder) at(location).ii = Math.max(ii, at(location).ii ?? 0);
  return [...lines.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}

function figuresOf({ area, ii }: LineSummary): string[] {
  const amounts = [area.alms, area.ramBlocks, area.dsps].map((amount) =>
    amount >= 0.5 ? formatNumber(Math.round(amount)) : '',
  );
  return [...amounts, ii === undefined ? '' : String(ii)];
}

function rowsOf(lines: LineSummary[], source: string): string[][] {
  const texts = source.split(/\r?\n/);
  const row = (line: number, figures = ['', '', '', '']): string[] => [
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
        ? [['', '', '', '', '', '...']]
        : Array.from({ length: gap }, (_, offset) => row(previous + 1 + offset));
    return [...between, row(summary.line, figuresOf(summary))];
  });
}

/** The kernel's source, with what each line costs. */
export function listingSections({ lines, location }: KernelSummary, sourceOf: SourceOf): Section[] {
  return [...groupBy(lines, ({ file }) => file)].flatMap(([file, inFile]) => {
    const source = sourceOf(file);
    const name = file === location?.file ? 'Source' : file;
    const head = ['ALMs', 'RAM', 'DSPs', 'II', 'Line', name];
    return source ? { title: name, head, rows: rowsOf(inFile, source), notes: [], isListing: true } : [];
  });
}
