import type uPlot from 'uplot';
import type { SpanData, SpanLabel } from '../data.js';
import { font } from './chart.js';
import { colour } from './dom.js';
import { type PlacedTrack, ROW_HEIGHT, rowTop } from './layout.js';

const BAR_HEIGHT = ROW_HEIGHT - 3;
const MIN_LABELLED_WIDTH = 24;

interface Phase {
  from(span: SpanData): number | undefined;
  to(span: SpanData): number | undefined;
  height: number;
  opacity: number;
}

/** QUEUED to SUBMIT, SUBMIT to START, START to END. */
const PHASES: Phase[] = [
  { from: (span) => span[3], to: (span) => span[4], height: 1.5, opacity: 0.5 },
  { from: (span) => span[4], to: (span) => span[1], height: 8, opacity: 0.4 },
  { from: (span) => span[1], to: (span) => span[2], height: BAR_HEIGHT, opacity: 1 },
];

class TrackPainter {
  private readonly context: CanvasRenderingContext2D;
  private readonly fills: string[];
  private readonly ink = colour('card');

  constructor(
    private readonly plot: uPlot,
    private readonly labels: SpanLabel[],
  ) {
    this.context = plot.ctx;
    const colours = new Map([...new Set(labels.map(({ kind }) => kind))].map((kind) => [kind, colour(kind)]));
    this.fills = labels.map(({ kind }) => colours.get(kind) ?? '');
  }

  paint(track: PlacedTrack): void {
    const { left, width } = this.plot.bbox;
    this.context.fillStyle = colour('rule');
    this.context.fillRect(0, this.y(track.top), left + width, 1);
    this.context.fillStyle = colour('text');
    this.text(track.name, 0, left - 8, this.y(rowTop(track, 0) + ROW_HEIGHT / 2));
    for (const [row, spans] of track.rows.entries()) {
      for (const phase of PHASES) this.paintPhase(spans, phase, this.y(rowTop(track, row) + ROW_HEIGHT / 2));
    }
  }

  private paintPhase(spans: SpanData[], phase: Phase, middle: number): void {
    const { left, width } = this.plot.bbox;
    const { min = 0, max = 1 } = this.plot.scales.x;
    const x = (time: number): number =>
      Math.round(left + (Math.max(0, Math.min(time, max) - min) / (max - min)) * width);
    const height = phase.height * devicePixelRatio;
    this.context.globalAlpha = phase.opacity;
    // No pixel is painted twice, which keeps a hundred thousand spans quick.
    let painted = 0;
    for (const span of spans) {
      const [from, to] = [phase.from(span), phase.to(span)];
      if (from === undefined || to === undefined || to < min || from > max) continue;
      const [first, last] = [Math.max(x(from), painted), Math.max(x(to), x(from) + 1)];
      if (last <= painted) continue;
      painted = last;
      const gap = last - first > 3 ? 1 : 0;
      this.context.fillStyle = this.fills[span[0]];
      this.context.fillRect(first, middle - height / 2, last - first - gap, height);
      if (phase.height < BAR_HEIGHT || last - first < MIN_LABELLED_WIDTH * devicePixelRatio) continue;
      this.context.fillStyle = this.ink;
      this.text(this.labels[span[0]].name, first + 5 * devicePixelRatio, last - 3, middle);
    }
  }

  private text(text: string, from: number, to: number, middle: number): void {
    let shown = text.slice(0, 80);
    const fits = (candidate: string): boolean => this.context.measureText(candidate).width <= to - from;
    while (shown.length > 1 && !fits(shown)) shown = `${shown.slice(0, -2)}…`;
    this.context.fillText(shown, from, middle + devicePixelRatio);
  }

  private y(cssPixels: number): number {
    return this.plot.bbox.top + cssPixels * devicePixelRatio;
  }
}

export function drawTracks(plot: uPlot, tracks: PlacedTrack[], labels: SpanLabel[]): void {
  plot.ctx.save();
  Object.assign(plot.ctx, { font: font(), textAlign: 'left', textBaseline: 'middle' });
  const painter = new TrackPainter(plot, labels);
  for (const track of tracks) painter.paint(track);
  plot.ctx.restore();
}
