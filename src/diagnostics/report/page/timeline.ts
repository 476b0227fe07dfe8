import type uPlot from 'uplot';
import { maxOf, minOf } from '../../../support/collections.js';
import { formatDuration, formatNumber } from '../../../support/format.js';
import type { SpanData, SpanLabel, TimelineData } from '../data.js';
import { axis, chart } from './chart.js';
import { button, element } from './dom.js';
import { drawTracks } from './draw-tracks.js';
import { firstStamp, placeTracks, spanAt } from './layout.js';

const NAME_WIDTH = 190;
const AXIS_HEIGHT = 30;
const MIN_VIEW_NS = 10;
const UNITS = ['ns', 'us', 'ms', 's'];

/** Ticks share a unit and have as many digits as their spacing needs, so they differ at any zoom. */
function tickLabels(ticks: number[], spacing: number): string[] {
  const unit = Math.min(UNITS.length - 1, Math.floor(Math.log10(Math.max(1, ...ticks)) / 3));
  const digits = Math.max(0, 3 * unit - Math.floor(Math.log10(spacing)) + 1);
  return ticks.map((tick) => `${Number((tick / 1000 ** unit).toFixed(digits))} ${UNITS[unit]}`);
}

function ticksBetween(min: number, max: number, spacing: number, zero: number): number[] {
  const lowest = zero + Math.ceil((min - zero) / spacing) * spacing;
  return Array.from({ length: Math.floor((max - lowest) / spacing) + 1 }, (_, tick) => lowest + tick * spacing);
}

function describe([, start, end, queued, submit]: SpanData, label: SpanLabel): HTMLElement[] {
  const stamps = Object.entries({ QUEUED: queued, SUBMIT: submit, START: start, END: end }).flatMap(([name, ns]) =>
    ns === undefined ? [] : [element('dt', '', name), element('dd', '', `${formatNumber(ns)} ns`)],
  );
  return [
    element('strong', '', `${label.name}: ${formatDuration(end - start)}`),
    element('dl', '', ...stamps),
    element('div', 'detail', label.detail),
  ];
}

function zoomControls(plot: uPlot, first: number, last: number): HTMLElement[] {
  /** Scales the view about a point given as a fraction of its width, then moves it by a fraction of its width. */
  const change = (factor: number, about: number, shift = 0): void => {
    const { min = first, max = last } = plot.scales.x;
    const length = Math.min(last - first, Math.max(MIN_VIEW_NS, (max - min) * factor));
    const wanted = min + (max - min - length) * about + shift * length;
    const from = Math.max(first, Math.min(wanted, last - length));
    plot.setScale('x', { min: from, max: from + length });
  };
  plot.over.addEventListener('wheel', (event) => {
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!sideways && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    if (sideways) change(1, 0, event.deltaX / plot.over.clientWidth);
    else change(event.deltaY > 0 ? 1.4 : 1 / 1.4, event.offsetX / plot.over.clientWidth);
  });
  return [
    button('Earlier', () => change(1, 0, -0.5)),
    button('Later', () => change(1, 0, 0.5)),
    button('Zoom in', () => change(0.25, 0.5)),
    button('Zoom out', () => change(4, 0.5)),
    button('Show all', () => change(Number.POSITIVE_INFINITY, 0)),
  ];
}

/** The axis counts from the first stamp. `firstSpans` zooms in on that many spans of the first track. */
export function renderTimeline(data: TimelineData, firstSpans = Number.POSITIVE_INFINITY): HTMLElement {
  const tracks = placeTracks(data);
  const spans = data.tracks.flatMap((track) => track.spans);
  const first = minOf(spans, firstStamp);
  const last = maxOf(spans, (span) => span[2], first + MIN_VIEW_NS);
  const view = element('span', 'view muted');
  const tooltip = element('div', 'tooltip');

  const showView = ({
    scales: {
      x: { min = first, max = last },
    },
  }: uPlot): void => {
    view.textContent = `Showing ${formatDuration(max - min)}. Drag across to zoom; point for details.`;
  };
  const showTooltip = (plot: uPlot): void => {
    const { left = -1, top = -1 } = plot.cursor;
    const time = plot.posToVal(left, 'x');
    const span = spanAt(tracks, top, time, plot.posToVal(left + 3, 'x') - time);
    tooltip.replaceChildren(...(span ? describe(span, data.labels[span[0]]) : []));
    const fitsRight = left + tooltip.offsetWidth + 16 < plot.over.clientWidth;
    tooltip.style.translate = `${fitsRight ? left + 14 : left - tooltip.offsetWidth - 14}px ${top + 14}px`;
  };
  const [holder, plot] = chart(
    {
      height: tracks.reduce((sum, track) => sum + track.height, AXIS_HEIGHT),
      padding: [0, 24, 0, NAME_WIDTH],
      scales: { x: { time: false }, y: { range: [0, 1] } },
      series: [{}, { paths: () => null, points: { show: false } }],
      axes: [
        axis({
          size: AXIS_HEIGHT,
          space: 110,
          splits: (_, __, min, max, spacing) => ticksBetween(min, max, spacing, first),
          values: (_, ticks, __, ___, spacing) =>
            tickLabels(
              ticks.map((tick) => tick - first),
              spacing,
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
  plot.over.append(tooltip);
  const cut = data.tracks[0].spans[firstSpans];
  if (cut) plot.setScale('x', { min: first, max: Math.max(cut[1], first + MIN_VIEW_NS) });
  return element('div', 'timeline', element('div', 'controls', view, ...zoomControls(plot, first, last)), holder);
}

export function renderStampLegend(): HTMLElement {
  const entries = {
    'stamp queued': 'QUEUED to SUBMIT',
    'stamp submitted': 'SUBMIT to START',
    'stamp running': 'START to END',
    kernel: 'kernel',
    write: 'to the board',
    read: 'from the board',
    copy: 'on the board',
    groups: 'work-groups',
    wait: 'host waits',
  };
  const keys = Object.entries(entries).map(([name, text]) => element('span', '', element('i', name), text));
  return element('div', 'legend', ...keys);
}
