import type { CardData, RunData } from '../data.js';
import { card, element } from './dom.js';
import { renderExcerpt, renderFinding } from './findings.js';
import { renderRoofline } from './roofline.js';
import { renderSection } from './sections.js';
import { renderStampLegend, renderTimeline } from './timeline.js';

/** A card that can be linked to. */
export interface Part {
  anchor: string;
  title: string;
  element: HTMLElement;
}

function part(anchor: string, title: string, ...children: (HTMLElement | undefined)[]): Part {
  return { anchor, title, element: card(title, ...children) };
}

function renderCard({ anchor, title, summary, log, excerpt, sections, dispatch }: CardData): Part {
  return part(
    anchor,
    title,
    summary ? element('p', 'muted', summary) : undefined,
    log ? element('pre', 'log', log) : undefined,
    excerpt && renderExcerpt(excerpt),
    element('div', 'sections', ...sections.map(renderSection)),
    dispatch &&
      element('div', 'section dispatch', element('h3', '', dispatch.title), renderTimeline(dispatch.timeline)),
  );
}

/** Without figures the host was made up, and its timeline matters less than the kernels. */
export function renderParts({ findings, timeline, cards, rooflines, figures }: RunData): Part[] {
  const found = findings.length > 0 ? [part('findings', 'Findings', ...findings.map(renderFinding))] : [];
  const drawn =
    timeline.tracks.length > 0
      ? [part('timeline', 'Timeline', renderTimeline(timeline), renderStampLegend(timeline))]
      : [];
  const roofline = rooflines.length > 0 ? [part('roofline', 'Roofline', ...rooflines.map(renderRoofline))] : [];
  const rest = cards.map(renderCard);
  if (figures.length === 0) return [...found, ...rest, ...drawn, ...roofline];
  return [...drawn, ...found, ...rest, ...roofline];
}
