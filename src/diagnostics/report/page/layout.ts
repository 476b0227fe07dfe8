import { packRows } from '../../rows.js';
import type { SpanData, TimelineData } from '../data.js';

export const ROW_HEIGHT = 20;
const TRACK_GAP = 8;
/** A queue shows each command's wait on a row of its own, if this many rows are enough for that. */
const MAX_WAITING_ROWS = 5;
const MAX_ROWS = 64;
/** Many spans that run at once, such as a GPU's groups, get thinner rows that share this height. */
const CROWDED_HEIGHT = 48;
const MIN_ROW_HEIGHT = 3;

export interface PlacedTrack {
  name: string;
  top: number;
  height: number;
  rowHeight: number;
  rows: SpanData[][];
}

export function firstStamp([, start, , queued]: SpanData): number {
  return Math.min(start, queued ?? start);
}

function rowsOf(spans: SpanData[]): SpanData[][] {
  const withWaits = packRows(spans, firstStamp, MAX_WAITING_ROWS + 1);
  return withWaits.length <= MAX_WAITING_ROWS ? withWaits : packRows(spans, ([, start]) => start, MAX_ROWS);
}

export function placeTracks({ tracks }: TimelineData): PlacedTrack[] {
  let bottom = 0;
  return tracks.map(({ name, spans }) => {
    const rows = rowsOf(spans);
    const rowHeight =
      rows.length <= MAX_WAITING_ROWS ? ROW_HEIGHT : Math.max(MIN_ROW_HEIGHT, Math.floor(CROWDED_HEIGHT / rows.length));
    const placed = { name, top: bottom, height: rows.length * rowHeight + TRACK_GAP, rowHeight, rows };
    bottom += placed.height;
    return placed;
  });
}

export function rowTop(track: PlacedTrack, row: number): number {
  return track.top + TRACK_GAP / 2 + row * track.rowHeight;
}

/** The span running nearest to `time` in the row at height `y`, or else one that is waiting then. */
export function spanAt(tracks: PlacedTrack[], y: number, time: number, slack: number): SpanData | undefined {
  const track = tracks.find(({ top, height }) => y >= top && y < top + height);
  const spans = track?.rows[Math.floor((y - rowTop(track, 0)) / track.rowHeight)] ?? [];
  return (
    spans.find(([, start, end]) => start <= time && time <= end) ??
    spans.find(([, start, end]) => start - slack <= time && time <= end + slack) ??
    spans.find((span) => firstStamp(span) <= time && time <= span[2])
  );
}
