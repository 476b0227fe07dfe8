import { formatPercent } from '../support/format.js';

/** Text, or a figure that a page also draws as a bar filled to `share`. */
export type SectionCell = string | { text: string; share: number };

/** A titled table with remarks below it, which the terminal and the report each lay out in their own way. */
export interface Section {
  title: string;
  head: string[];
  rows: SectionCell[][];
  notes: string[];
  /** In a report's overview: each row opens the run of its own index. */
  opensRuns?: boolean;
  /** The last column is source code, which keeps its spaces. */
  isListing?: boolean;
  /** The row to draw the eye to. */
  marked?: number;
}

export function shareCell(part: number, whole: number): SectionCell {
  const share = whole > 0 ? part / whole : 0;
  return { text: formatPercent(share), share };
}

export function cellText(cell: SectionCell): string {
  return typeof cell === 'string' ? cell : cell.text;
}

const FIGURE = /^(-|[-+<]?[\d,.]+ ?([a-zA-Z/]{1,7}|%)?)$/;
const MAX_FIGURE_LENGTH = 16;

/** Whether a column holds figures, and so is aligned right. A short word such as "full" may stand among them. */
export function holdsFigures(column: string[]): boolean {
  return column.some((text) => FIGURE.test(text)) && column.every((text) => text.length <= MAX_FIGURE_LENGTH);
}
