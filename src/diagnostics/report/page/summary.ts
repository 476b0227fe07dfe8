import { sumOf } from '../../../support/collections.js';
import { formatDuration, formatPercent } from '../../../support/format.js';
import type { BoardState } from '../../time-use.js';
import type { Answer, RunData } from '../data.js';
import { element, link } from './dom.js';
import { hashOf } from './route.js';

const STATES: Record<BoardState, string> = {
  kernels: 'kernels alone',
  overlap: 'kernels and transfers',
  transfers: 'transfers alone',
  reprogramming: 'reprogramming',
  idle: 'idle',
};

export function renderAnswer({ tone, headline, details, anchor, run }: Answer, tab: number): HTMLElement {
  const target = hashOf({ tab: run === undefined ? tab : run + 1, anchor });
  const heading = element('h2', '', anchor || run !== undefined ? link(target, headline, 'headline') : headline);
  return element('section', `answer ${tone}`, heading, ...details.map((detail) => element('p', '', detail)));
}

function renderTimeUse(ns: Record<BoardState, number>): HTMLElement[] {
  const totalNs = sumOf(Object.values(ns), (part) => part);
  const states = (Object.keys(STATES) as BoardState[]).filter((state) => ns[state] > 0);
  const parts = states.map((state) => {
    const part = element('i', state);
    part.style.flexGrow = String(ns[state] / totalNs);
    return part;
  });
  const keys = states.map((state) =>
    element(
      'span',
      '',
      element('i', state),
      `${STATES[state]}: ${formatDuration(ns[state])}, ${formatPercent(ns[state] / totalNs)}`,
    ),
  );
  return [element('div', 'time-use', ...parts), element('div', 'legend', ...keys)];
}

export function renderFigures({ figures, timeUse }: RunData): HTMLElement[] {
  if (figures.length === 0) return [];
  const cells = figures.map(({ label, value }) => element('div', '', element('strong', '', value), label));
  return [element('section', 'card', element('div', 'figures', ...cells), ...(timeUse ? renderTimeUse(timeUse) : []))];
}
