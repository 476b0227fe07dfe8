import type { Section } from '../section.js';
import type { BoardState } from '../time-use.js';

/** What the page is given. Times are nanoseconds from the start of the run, so they stay exact at any clock origin. */
export interface ReportData {
  title: string;
  /** Above the overview. */
  answers?: Answer[];
  overview: Section[];
  runs: RunData[];
}

/** A conclusion, for the top of a tab. */
export interface Answer {
  tone: 'error' | 'plain';
  headline: string;
  details: string[];
  /** The card that has more, or in an overview the index of the run that has. */
  anchor?: string;
  run?: number;
}

export interface RunData {
  name: string;
  answers: Answer[];
  timeUse?: Record<BoardState, number>;
  figures: { label: string; value: string }[];
  notes: string[];
  findings: FindingData[];
  timeline: TimelineData;
  cards: CardData[];
  rooflines: RooflineData[];
}

export interface FindingData {
  id: string;
  level: 'error' | 'warning' | 'note';
  count: number;
  message: string;
  fix: string;
  excerpts: Excerpt[];
}

export interface Excerpt {
  place: string;
  /** Empty when the file is not at hand. */
  lines: { number: number; text: string; marked: boolean }[];
}

export type SpanKind = 'kernel' | 'write' | 'read' | 'copy' | 'other' | 'wait' | 'groups' | 'failed';

export interface SpanLabel {
  name: string;
  kind: SpanKind;
  detail: string;
}

/** A tuple, as there can be hundreds of thousands. `label` indexes `TimelineData.labels`. */
export type SpanData = [label: number, start: number, end: number, queued?: number, submit?: number];

export interface TimelineData {
  labels: SpanLabel[];
  tracks: { name: string; spans: SpanData[] }[];
}

/** A kernel, a design, the channels or a failure. */
export interface CardData {
  /** What links call it. No two cards of a run share one. */
  anchor: string;
  title: string;
  summary: string;
  log?: string;
  excerpt?: Excerpt;
  sections: Section[];
  /** The groups of a kernel's longest launch on each compute unit. */
  dispatch?: { title: string; timeline: TimelineData };
}

export interface RooflineData {
  board: string;
  gigabytesPerSecond: number;
  gigaflops: number;
  points: { name: string; flopsPerByte: number; gigaflops: number }[];
}
