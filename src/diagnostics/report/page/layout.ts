import { packRows } from '../../rows.js';
import type { SpanData, TimelineData } from '../data.js';

export const ROW_HEIGHT = 20;
const TRACK_GAP = 8;
const MAX_ROWS = 5;

export interface PlacedTrack {
  name: string;
  top: number;
  height: number;
  rows: SpanData[][];
}

export function firstStamp([, start, , queued]: SpanData): number {
  return Math.min(start, queued ?? start);
}

export function placeTracks({ tracks }: TimelineData): PlacedTrack[] {
  let bottom = 0;
  return tracks.map(({ name, spans }) => {
    const rows = packRows(spans, firstStamp, MAX_ROWS);
    const placed = { name, top: bottom, height: rows.length * ROW_HEIGHT + TRACK_GAP, rows };
    bottom += placed.height;
    return placed;
  });
}

export function rowTop(track: PlacedTrack, row: number): number {
  return track.top + TRACK_GAP / 2 + row * ROW_HEIGHT;
}

/** The span running nearest to `time` in the row at height `y`, or else one that is waiting then. */
export function spanAt(tracks: PlacedTrack[], y: number, time: number, slack: number): SpanData | undefined {
  const track = tracks.find(({ top, height }) => y >= top && y < top + height);
  const spans = track?.rows[Math.floor((y - rowTop(track, 0)) / ROW_HEIGHT)] ?? [];
  return (
    spans.find(([, start, end]) => start <= time && time <= end) ??
    spans.find(([, start, end]) => start - slack <= time && time <= end + slack) ??
    spans.find((span) => firstStamp(span) <= time && time <= span[2])
  );
}
