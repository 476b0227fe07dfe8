import { counted } from '../../../support/format.js';
import type { Excerpt, FindingData } from '../data.js';
import { element } from './dom.js';

export function renderExcerpt({ place, lines }: Excerpt): HTMLElement {
  const rows = lines.map(({ number, text, marked }) =>
    element('div', marked ? 'line marked' : 'line', element('span', 'number', String(number)), text),
  );
  return element('div', 'excerpt', element('div', 'place', place), ...rows);
}

export function renderFinding(finding: FindingData): HTMLElement {
  const heading = element(
    'div',
    'heading',
    element('span', 'level', finding.level),
    element('code', '', finding.id),
    finding.count > 1 ? element('span', 'muted', counted(finding.count, 'time')) : undefined,
  );
  const fix = element('p', '', element('strong', '', 'Fix: '), finding.fix);
  return element(
    'article',
    `finding ${finding.level}`,
    element('div', 'finding-text', heading, element('p', '', finding.message), fix),
    element('div', 'excerpts', ...finding.excerpts.map(renderExcerpt)),
  );
}
