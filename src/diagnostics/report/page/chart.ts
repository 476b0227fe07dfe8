import uPlot from 'uplot';
import { colour, element } from './dom.js';

const charts = new Map<uPlot, ResizeObserver>();

export function font(): string {
  return `${12 * devicePixelRatio}px system-ui, sans-serif`;
}

export function axis(options: uPlot.Axis): uPlot.Axis {
  const rule = { stroke: () => colour('rule'), width: 1 };
  const face = '12px system-ui, sans-serif';
  return { stroke: () => colour('muted'), grid: rule, ticks: rule, font: face, labelFont: face, ...options };
}

/** A plot that follows the width of its place on the page. */
export function chart(options: Omit<uPlot.Options, 'width'>, data: uPlot.AlignedData): [HTMLElement, uPlot] {
  const holder = element('div', 'chart');
  const plot = new uPlot({ width: 800, legend: { show: false }, ...options }, data, holder);
  const observer = new ResizeObserver(() => {
    if (holder.clientWidth > 0) plot.setSize({ width: holder.clientWidth, height: options.height });
  });
  observer.observe(holder);
  charts.set(plot, observer);
  return [holder, plot];
}

export function redrawCharts(): void {
  for (const plot of charts.keys()) plot.redraw(false);
}

export function destroyCharts(): void {
  for (const [plot, observer] of charts) {
    observer.disconnect();
    plot.destroy();
  }
  charts.clear();
}
