import { cellText, holdsFigures, type Section, type SectionCell } from '../../section.js';
import { element, link } from './dom.js';
import { hashOf } from './route.js';

function meter(share: number): HTMLElement {
  const filled = element('span', share > 1 ? 'over' : '');
  filled.style.width = `${Math.min(share, 1) * 100}%`;
  return element('span', 'meter', filled);
}

function renderTable({ head, rows, opensRuns, marked }: Section): HTMLElement {
  const classes = rows[0].map((_, column) => (holdsFigures(rows.map((row) => cellText(row[column]))) ? 'figure' : ''));
  const renderCells = (tag: string, cells: SectionCell[]): HTMLElement[] =>
    cells.map((cell, column) =>
      element(tag, classes[column], cellText(cell), typeof cell === 'string' ? undefined : meter(cell.share)),
    );
  const body = rows.map((row, index) => {
    const cells = renderCells('td', row);
    const shown = element('tr', index === marked ? 'marked' : '', ...cells);
    if (!opensRuns) return shown;
    const opener = link(hashOf({ tab: index + 1 }), cellText(row[0]));
    cells[0].replaceChildren(opener);
    shown.classList.add('opens');
    shown.addEventListener('click', (event) => event.target === opener || opener.click());
    return shown;
  });
  const heading = element('thead', '', element('tr', '', ...renderCells('th', head)));
  return element('div', 'scroll', element('table', '', heading, element('tbody', '', ...body)));
}

export function renderSection(section: Section): HTMLElement {
  return element(
    'div',
    section.isListing ? 'section listing' : 'section',
    section.title ? element('h3', '', section.title) : undefined,
    section.rows.length > 0 ? renderTable(section) : undefined,
    ...section.notes.map((note) => element('p', 'note', note)),
  );
}
