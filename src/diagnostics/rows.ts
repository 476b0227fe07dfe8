import type { SpanData } from './report/data.js';

/**
 * Spreads spans over rows so that none overlaps another, counting each from `from(span)` to its end. When `maxRows`
 * rows are taken, a span goes to the one that is free first.
 */
export function packRows(spans: SpanData[], from: (span: SpanData) => number, maxRows: number): SpanData[][] {
  const rows: SpanData[][] = [[]];
  const ends = [Number.NEGATIVE_INFINITY];
  for (const span of spans.toSorted((a, b) => a[1] - b[1])) {
    let row = ends.findIndex((end) => end <= from(span));
    if (row < 0) row = rows.length < maxRows ? rows.push([]) - 1 : ends.indexOf(Math.min(...ends));
    rows[row].push(span);
    ends[row] = span[2];
  }
  return rows;
}
