import type { Prediction } from './score.js';

const SIDE = 340;
const MARGIN = { left: 64, right: 28, top: 36, bottom: 50 };
const PANEL_WIDTH = MARGIN.left + SIDE + MARGIN.right;
const DECADES = ['10 µs', '100 µs', '1 ms', '10 ms', '100 ms', '1 s', '10 s', '100 s'];

/** The distance along either axis, both of which start at 10 µs. */
function along(ns: number): number {
  return (SIDE * (Math.log10(ns) - 4)) / (DECADES.length - 1);
}

function mark(x: number, y: number): string {
  return `<circle r="3.2" cx="${x.toFixed(1)}" cy="${y.toFixed(1)}" fill="#2166ac" fill-opacity=".6"/>`;
}

function panel(title: string, predictions: Prediction[], key: 'pinnedNs' | 'estimatedNs', position: number): string {
  const grid = DECADES.flatMap((label, decade) => {
    const at = along(10 ** (decade + 4)).toFixed(1);
    return [
      `<path d="M${at} 0V-${SIDE}M0 -${at}H${SIDE}" stroke="#e4e4e4"/>`,
      `<text x="${at}" y="16" text-anchor="middle">${label}</text>`,
      `<text x="-6" y="-${at}" dy="4" text-anchor="end">${label}</text>`,
    ];
  });
  const marks = predictions.flatMap(({ [key]: ns, case: { measured } }) =>
    ns === undefined ? [] : mark(along(measured.ns), -along(ns)),
  );
  return [
    `<g transform="translate(${position * PANEL_WIDTH + MARGIN.left} ${MARGIN.top + SIDE})">`,
    `<text y="${-SIDE - 14}" font-size="14" font-weight="bold">${title}</text>`,
    ...grid,
    `<path d="M0 0L${SIDE} -${SIDE}" stroke="#555"/>`,
    ...marks,
    `<text x="${SIDE / 2}" y="36" text-anchor="middle">measured</text>`,
    `<text transform="translate(-50 ${-SIDE / 2}) rotate(-90)" text-anchor="middle">predicted</text>`,
    '</g>',
  ].join('\n');
}

/** Predicted against measured time on logarithmic axes, as SVG. */
export function plot(predictions: Prediction[]): string {
  const [width, height] = [2 * PANEL_WIDTH, MARGIN.top + SIDE + MARGIN.bottom];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="sans-serif" font-size="11">`,
    '<title>Predicted against measured time</title>',
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    panel('Clock pinned', predictions, 'pinnedNs', 0),
    panel('Clock estimated', predictions, 'estimatedNs', 1),
    '</svg>\n',
  ].join('\n');
}
