import type uPlot from 'uplot';
import { button } from './dom.js';

/** A pinch comes as many small wheel events and a mouse's notch as one large one, so the zoom follows their size. */
const ZOOM_PER_PIXEL = 0.01;
const MAX_WHEEL_PIXELS = 30;
const PIXELS_PER_LINE = 16;

/** The stretch of time that a timeline has, and the least of it that may be shown. */
export interface Extent {
  first: number;
  last: number;
  minLength: number;
}

/** The nearest view to the one asked for that lies within the extent. */
export function confine({ first, last, minLength }: Extent, min: number, max: number): [number, number] {
  const length = Math.min(last - first, Math.max(minLength, max - min));
  const from = Math.max(first, Math.min((min + max - length) / 2, last - length));
  return [from, from + length];
}

export function zoomControls(plot: uPlot, extent: Extent): HTMLElement[] {
  const { first, last, minLength } = extent;
  // The plot takes a new scale only after this task, and several wheel events may come within one.
  let view: [number, number] | undefined;
  plot.hooks.setScale = [() => (view = undefined)];
  /** Scales the view about a point given as a fraction of its width, then moves it by a fraction of its width. */
  const change = (factor: number, about: number, shift = 0): void => {
    const [min, max] = view ?? [plot.scales.x.min ?? first, plot.scales.x.max ?? last];
    const length = Math.min(last - first, Math.max(minLength, (max - min) * factor));
    const from = min + (max - min - length) * about + shift * length;
    view = confine(extent, from, from + length);
    plot.setScale('x', { min: view[0], max: view[1] });
  };
  plot.over.addEventListener('wheel', (event) => {
    const scale = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!sideways && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, width } = plot.over.getBoundingClientRect();
    const pixels = Math.max(-MAX_WHEEL_PIXELS, Math.min(event.deltaY * scale, MAX_WHEEL_PIXELS));
    if (sideways) change(1, 0, (event.deltaX * scale) / width);
    else change(Math.exp(pixels * ZOOM_PER_PIXEL), (event.clientX - left) / width);
  });
  return [
    button('Earlier', () => change(1, 0, -0.5)),
    button('Later', () => change(1, 0, 0.5)),
    button('Zoom in', () => change(0.25, 0.5)),
    button('Zoom out', () => change(4, 0.5)),
    button('Show all', () => change(Number.POSITIVE_INFINITY, 0)),
  ];
}
