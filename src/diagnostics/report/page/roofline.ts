import type uPlot from 'uplot';
import { formatNumber } from '../../../support/format.js';
import type { RooflineData } from '../data.js';
import { axis, chart, font } from './chart.js';
import { colour, element } from './dom.js';

/** Whole powers of ten around the values, with some room to spare. */
function decades(values: number[]): [number, number] {
  const logs = values.map(Math.log10);
  return [10 ** Math.floor(Math.min(...logs) - 0.3), 10 ** Math.ceil(Math.max(...logs) + 0.3)];
}

function powersOfTen(_: uPlot, __: number, min: number, max: number): number[] {
  return Array.from({ length: Math.round(Math.log10(max / min)) + 1 }, (_, power) => min * 10 ** power);
}

function drawPoints(plot: uPlot, points: RooflineData['points']): void {
  const { ctx } = plot;
  ctx.save();
  Object.assign(ctx, { font: font(), textAlign: 'left', textBaseline: 'middle' });
  const labelled: [number, number][] = [];
  for (const { name, flopsPerByte, gigaflops } of points) {
    const [x, y] = [plot.valToPos(flopsPerByte, 'x', true), plot.valToPos(gigaflops, 'y', true)];
    ctx.fillStyle = colour('kernel');
    ctx.beginPath();
    ctx.arc(x, y, 5 * devicePixelRatio, 0, 2 * Math.PI);
    ctx.fill();
    const collides = ([otherX, otherY]: [number, number]): boolean =>
      Math.abs(otherX - x) < ctx.measureText(name).width && Math.abs(otherY - y) < 13 * devicePixelRatio;
    if (labelled.some(collides)) continue;
    labelled.push([x, y]);
    ctx.fillStyle = colour('text');
    ctx.fillText(name, x + 9 * devicePixelRatio, y);
  }
  ctx.restore();
}

export function renderRoofline({ board, gigabytesPerSecond, gigaflops, points }: RooflineData): HTMLElement {
  const ridge = gigaflops / gigabytesPerSecond;
  const across = decades([ridge, ...points.map((point) => point.flopsPerByte)]);
  const up = decades([gigaflops, across[0] * gigabytesPerSecond * 2, ...points.map((point) => point.gigaflops)]);
  const logAxis = (label: string): uPlot.Axis =>
    axis({ label, splits: powersOfTen, filter: (_, ticks) => ticks, values: (_, ticks) => ticks.map(formatNumber) });
  const [holder] = chart(
    {
      height: 300,
      scales: { x: { time: false, distr: 3, range: across }, y: { distr: 3, range: up } },
      series: [{}, { stroke: () => colour('muted'), width: 2, points: { show: false } }],
      axes: [logAxis('floating-point operations for each byte of global memory'), { ...logAxis('GFLOPS'), size: 60 }],
      cursor: { show: false },
      hooks: { draw: [(plot) => drawPoints(plot, points)] },
    },
    [
      [across[0], ridge, across[1]],
      [across[0] * gigabytesPerSecond, gigaflops, gigaflops],
    ],
  );
  const limits = `${formatNumber(gigabytesPerSecond)} GB/s and ${formatNumber(gigaflops)} GFLOPS`;
  return element('div', 'roofline', element('p', 'muted', `${board} peaks at ${limits}.`), holder);
}
