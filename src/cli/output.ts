import Table from 'cli-table3';
import { cellText, holdsFigures, type Section } from '../diagnostics/section.js';
import { lineWidth, wrap } from '../diagnostics/wrap.js';
import { maxOf } from '../support/collections.js';

export { wrap };

const GAP = 2;
const BORDERS = ['top', 'bottom'].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const SIDES = ['left', 'left-mid', 'mid', 'mid-mid', 'right', 'right-mid', 'middle'];
const NO_LINES = Object.fromEntries([...BORDERS, ...SIDES].map((name) => [name, '']));

export type Cell = string | number;

/** Aligned columns without rules. Columns of figures go right, and the last column wraps. `head` may be empty. */
export function table(head: string[], rows: Cell[][], indent = ''): string {
  const body = rows.map((row) => row.map(String));
  const all = head.length > 0 ? [head, ...body] : body;
  if (all.length === 0) return '';
  const widths = all[0].map((_, column) => all.reduce((widest, row) => Math.max(widest, row[column].length), 0));
  const last = widths.length - 1;
  const room = widths.slice(0, last).reduce((left, width) => left - width - GAP, lineWidth() - indent.length);
  const layout = new Table({
    chars: NO_LINES,
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': GAP },
    colAligns: widths.map((_, column) => (holdsFigures(body.map((row) => row[column])) ? 'right' : 'left')),
  });
  for (const row of all) layout.push(row.with(last, wrap(row[last], '', '', room)));
  return layout
    .toString()
    .split('\n')
    .map((line) => (indent + line).trimEnd())
    .join('\n');
}

/** Figures, and then the code, which is cut and not wrapped. */
function listing(rows: string[][], indent: string): string {
  const widths = rows[0].map((_, column) => maxOf(rows, (row) => row[column].length));
  const lines = rows.map(
    (row) =>
      indent +
      row.map((text, column) => (column < row.length - 1 ? text.padStart(widths[column]) : text)).join(' '.repeat(GAP)),
  );
  return lines
    .map((line) => (line.length > lineWidth() ? `${line.slice(0, lineWidth() - 3)}...` : line.trimEnd()))
    .join('\n');
}

export function formatSection({ head, rows, notes, isListing }: Section, indent = ''): string {
  if (isListing) return listing([head, ...rows.map((row) => row.map(cellText))], indent);
  const remarks = notes.map((note) => wrap(note, indent, `${indent}  `));
  return [
    table(
      head,
      rows.map((row) => row.map(cellText)),
      indent,
    ),
    remarks.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Prints `data` as JSON under `--json`, and otherwise the text. */
export function print(options: { json?: boolean }, data: unknown, text: () => string): void {
  console.log(options.json ? JSON.stringify(data, undefined, 2) : text());
}
