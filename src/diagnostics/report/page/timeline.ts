import type uPlot from 'uplot';
import { maxOf, minOf } from '../../../support/collections.js';
import { formatDuration, formatNumber } from '../../../support/format.js';
import type { SpanData, SpanKind, SpanLabel, TimelineData } from '../data.js';
import { axis, chart } from './chart.js';
import { element } from './dom.js';
import { drawTracks } from './draw-tracks.js';
import { firstStamp, type PlacedTrack, placeTracks, rowTop, spanAt } from './layout.js';
import { confine, type Extent, zoomControls } from './zoom.js';

const NAME_WIDTH = 200;
/** Names mostly differ at their end, which also has the unit's number, so a long one is cut in the middle. */
const KEPT_END = 16;
const AXIS_HEIGHT = 30;
const MIN_VIEW_NS = 10;
const TOOLTIP_GAP = 14;
const UNITS = ['ns', 'us', 'ms', 's'];

const KINDS: Record<SpanKind, string> = {
  kernel: 'kernel',
  write: 'to the board',
  read: 'from the board',
  copy: 'on the board',
  groups: 'work-groups',
  wait: 'host waits',
  other: 'other',
  failed: 'failed or unfinished',
};

function unitFor(ns: number): number {
  return Math.min(UNITS.length - 1, Math.floor(Math.log10(Math.max(1, ns)) / 3));
}

/** Ticks share a unit and have as many digits as their spacing needs, so they differ at any zoom. */
function tickLabels(ticks: number[], spacing: number, unit: number): string[] {
  const digits = Math.max(0, 3 * unit - Math.floor(Math.log10(spacing)) + 1);
  return ticks.map((tick) => `${Number((tick / 1000 ** unit).toFixed(digits))} ${UNITS[unit]}`);
}

function ticksBetween(min: number, max: number, spacing: number, zero: number): number[] {
  const lowest = zero + Math.ceil((min - zero) / spacing) * spacing;
  return Array.from({ length: Math.floor((max - lowest) / spacing) + 1 }, (_, tick) => lowest + tick * spacing);
}

/** Times are those of the axis, in its unit. */
function describe(
  [, start, end, queued, submit]: SpanData,
  label: SpanLabel,
  zero: number,
  unit: number,
): HTMLElement[] {
  const stamps = Object.entries({ QUEUED: queued, SUBMIT: submit, START: start, END: end }).flatMap(([name, ns]) =>
    ns === undefined
      ? []
      : [
          element('dt', '', name),
          element('dd', '', `${((ns - zero) / 1000 ** unit).toFixed(3 * unit)} ${UNITS[unit]}`),
        ],
  );
  const origin = queued === undefined ? '' : `The axis starts ${formatNumber(zero)} ns into the run.`;
  return [
    element('strong', '', `${label.name}: ${formatDuration(end - start)}`),
    element('dl', '', ...stamps),
    element('div', 'detail', [label.detail, origin].filter(Boolean).join('\n')),
  ];
}

/** Beside the pointer, on whichever side has room in the window. */
function place(tooltip: HTMLElement, x: number, y: number): void {
  const along = (at: number, size: number, room: number): number =>
    Math.max(0, at + TOOLTIP_GAP + size <= room ? at + TOOLTIP_GAP : at - TOOLTIP_GAP - size);
  const { clientWidth, clientHeight } = document.documentElement;
  tooltip.style.translate = `${along(x, tooltip.offsetWidth, clientWidth)}px ${along(y, tooltip.offsetHeight, clientHeight)}px`;
}

function renderName(track: PlacedTrack): HTMLElement {
  const { name } = track;
  const label = element(
    'div',
    'track-name',
    element('span', 'start', name.slice(0, -KEPT_END)),
    element('span', '', name.slice(-KEPT_END)),
  );
  label.title = name;
  Object.assign(label.style, { top: `${rowTop(track, 0)}px`, width: `${NAME_WIDTH - 8}px` });
  return label;
}

/** Zooming stops where the briefest bar or wait fills the view. */
function extentOf(spans: SpanData[]): Extent {
  const first = minOf(spans, firstStamp);
  const last = maxOf(spans, (span) => span[2], first + MIN_VIEW_NS);
  const briefest = minOf(spans, ([, start, end, , submit = start]) =>
    Math.min(end - start || Infinity, start - submit || Infinity),
  );
  return { first, last, minLength: Math.max(MIN_VIEW_NS, Math.min(briefest, (last - first) / 16)) };
}

/** The axis counts from the first stamp. */
export function renderTimeline(data: TimelineData): HTMLElement {
  const tracks = placeTracks(data);
  const extent = extentOf(data.tracks.flatMap((track) => track.spans));
  const { first, last } = extent;
  const view = element('span', 'view muted');
  const tooltip = element('div', 'tooltip');
  const unitOf = (plot: uPlot): number => unitFor((plot.scales.x.max ?? last) - first);

  const showView = (plot: uPlot): void => {
    const { min = first, max = last } = plot.scales.x;
    view.textContent = `Showing ${formatDuration(max - min)}. Drag across to zoom; point for details.`;
  };
  const showTooltip = (plot: uPlot): void => {
    const { left = -1, top = -1 } = plot.cursor;
    const time = plot.posToVal(left, 'x');
    const span = spanAt(tracks, top, time, plot.posToVal(left + 3, 'x') - time);
    tooltip.replaceChildren(...(span ? describe(span, data.labels[span[0]], first, unitOf(plot)) : []));
    const box = plot.over.getBoundingClientRect();
    place(tooltip, box.left + left, box.top + top);
  };
  const [holder, plot] = chart(
    {
      height: tracks.reduce((sum, track) => sum + track.height, AXIS_HEIGHT),
      padding: [0, 24, 0, NAME_WIDTH],
      scales: { x: { time: false, range: (_, min, max) => confine(extent, min, max) }, y: { range: [0, 1] } },
      series: [{}, { paths: () => null, points: { show: false } }],
      axes: [
        axis({
          size: AXIS_HEIGHT,
          space: 110,
          splits: (_, __, min, max, spacing) => ticksBetween(min, max, spacing, first),
          values: (drawn, ticks, __, ___, spacing) =>
            tickLabels(
              ticks.map((tick) => tick - first),
              spacing,
              unitOf(drawn),
            ),
        }),
        { show: false },
      ],
      cursor: { y: false, points: { show: false } },
      hooks: { draw: [(drawn) => drawTracks(drawn, tracks, data.labels), showView], setCursor: [showTooltip] },
    },
    [
      [first, last],
      [0, 0],
    ],
  );
  holder.append(...tracks.map(renderName), tooltip);
  return element('div', 'timeline', element('div', 'controls', view, ...zoomControls(plot, extent)), holder);
}

export function renderStampLegend({ labels }: TimelineData): HTMLElement {
  const stamps = {
    'stamp queued': 'QUEUED to SUBMIT',
    'stamp submitted': 'SUBMIT to START',
    'stamp running': 'START to END',
  };
  const kinds = Object.entries(KINDS).filter(([kind]) => labels.some((label) => label.kind === kind));
  const keys = [...Object.entries(stamps), ...kinds].map(([name, text]) =>
    element('span', '', element('i', name), text),
  );
  return element('div', 'legend', ...keys);
}
