import type uPlot from 'uplot';
import type { SpanData, SpanKind, SpanLabel } from '../data.js';
import { font } from './chart.js';
import { colour } from './dom.js';
import { type PlacedTrack, ROW_HEIGHT, rowTop } from './layout.js';

/** In CSS pixels. */
const MIN_LABELLED_WIDTH = 24;
const MIN_SOLID_WIDTH = 3;
/** A column that only a brief span touches stays visible. */
const MIN_OPACITY = 0.55;

/** QUEUED to SUBMIT and SUBMIT to START, by their places in a span. */
const WAITS = [
  { from: 3, to: 4, height: 1.5, opacity: 0.5 },
  { from: 4, to: 1, height: 8, opacity: 0.4 },
] as const;

class TrackPainter {
  private readonly context: CanvasRenderingContext2D;
  private readonly fills: Map<SpanKind, string>;
  private readonly ink = colour('card');
  private readonly min: number;
  private readonly max: number;

  constructor(
    private readonly plot: uPlot,
    private readonly labels: SpanLabel[],
  ) {
    this.context = plot.ctx;
    this.fills = new Map([...new Set(labels.map(({ kind }) => kind))].map((kind) => [kind, colour(kind)]));
    ({ min: this.min = 0, max: this.max = 1 } = plot.scales.x);
  }

  paint(track: PlacedTrack): void {
    const { left, width } = this.plot.bbox;
    this.context.globalAlpha = 1;
    this.context.fillStyle = colour('rule');
    this.context.fillRect(0, this.y(track.top), left + width, 1);
    const height = (track.rowHeight - (track.rowHeight < ROW_HEIGHT ? 1 : 3)) * devicePixelRatio;
    for (const [row, spans] of track.rows.entries()) {
      const middle = this.y(rowTop(track, row) + track.rowHeight / 2);
      for (const wait of WAITS) this.paintWaits(spans, wait, middle, height);
      this.paintBars(spans, Math.round(middle - height / 2), height, track.rowHeight === ROW_HEIGHT);
    }
  }

  private paintWaits(spans: SpanData[], wait: (typeof WAITS)[number], middle: number, maxHeight: number): void {
    const height = Math.min(wait.height * devicePixelRatio, maxHeight);
    this.context.globalAlpha = wait.opacity;
    // No pixel is painted twice, which keeps a hundred thousand spans quick.
    let painted = 0;
    for (const span of spans) {
      const [from, to] = [span[wait.from], span[wait.to]];
      if (from === undefined || to === undefined) continue;
      const [first, last] = [Math.max(Math.round(this.x(from)), painted), Math.round(this.x(to))];
      if (last <= painted) continue;
      painted = last;
      this.fill(this.labels[span[0]].kind, first, middle - height / 2, last - first, height);
    }
  }

  private paintBars(spans: SpanData[], top: number, height: number, labelled: boolean): void {
    const coverage = new Map<SpanKind, Float32Array>();
    this.context.globalAlpha = 1;
    for (const [label, start, end] of spans) {
      if (end < this.min || start > this.max) continue;
      const { kind, name } = this.labels[label];
      const [from, to] = [this.x(start), this.x(end)];
      if (to - from < MIN_SOLID_WIDTH * devicePixelRatio) {
        const columns = coverage.get(kind) ?? new Float32Array(Math.ceil(this.plot.bbox.width) + 1);
        coverage.set(kind, columns);
        const last = Math.max(to, from + 1e-6);
        for (let column = Math.floor(from); column < last; column++)
          columns[column] += Math.min(last, column + 1) - Math.max(from, column);
        continue;
      }
      const [first, last] = [Math.round(from), Math.round(to)];
      this.fill(kind, first, top, last - first - 1, height);
      if (labelled && last - first >= MIN_LABELLED_WIDTH * devicePixelRatio)
        this.text(name, first + 5 * devicePixelRatio, last - 3, top + height / 2);
    }
    if (coverage.size > 0) this.paintCoverage([...coverage], top, height);
  }

  /** Spans too narrow to draw share each column of pixels, top to bottom, by the time that they take of it. */
  private paintCoverage(coverage: [SpanKind, Float32Array][], top: number, height: number): void {
    coverage.sort(([a], [b]) => a.localeCompare(b));
    for (let column = 0; column < coverage[0][1].length; column++) {
      const covered = coverage.reduce((sum, [, columns]) => sum + columns[column], 0);
      if (covered === 0) continue;
      this.context.globalAlpha = Math.min(1, MIN_OPACITY + covered);
      let share = 0;
      for (const [kind, columns] of coverage) {
        const from = Math.round(share * height);
        share += columns[column] / covered;
        this.fill(kind, column, top + from, 1, Math.round(share * height) - from);
      }
    }
  }

  private fill(kind: SpanKind, x: number, y: number, width: number, height: number): void {
    this.context.fillStyle = this.fills.get(kind) ?? '';
    this.context.fillRect(this.plot.bbox.left + x, y, width, height);
  }

  private text(text: string, from: number, to: number, middle: number): void {
    let shown = text.slice(0, 80);
    const fits = (candidate: string): boolean => this.context.measureText(candidate).width <= to - from;
    while (shown.length > 1 && !fits(shown)) shown = `${shown.slice(0, -2)}…`;
    this.context.fillStyle = this.ink;
    this.context.fillText(shown, this.plot.bbox.left + from, middle + devicePixelRatio);
  }

  /** In device pixels from the plot's left edge, and never outside it. */
  private x(time: number): number {
    return (Math.max(0, Math.min(time, this.max) - this.min) / (this.max - this.min)) * this.plot.bbox.width;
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
