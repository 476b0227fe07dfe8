import type { ReportData } from '../data.js';
import { destroyCharts, redrawCharts } from './chart.js';
import { card, element, link } from './dom.js';
import { currentRoute, hashOf, slugOf } from './route.js';
import { type Part, renderParts } from './run.js';
import { renderSection } from './sections.js';
import { renderAnswer, renderFigures } from './summary.js';
import { themeButton } from './theme.js';

const OVERVIEW = 0;

class Report {
  private readonly content = element('main', '');
  private readonly contents = element('div', 'contents');
  private readonly tabs = new Map<number, HTMLElement>();
  /** A single run has the overview above it, and so needs no tabs. */
  private readonly firstTab: number;
  private shownTab: number | undefined;
  private parts: Part[] = [];

  constructor(private readonly data: ReportData) {
    const { title, overview, runs } = data;
    this.firstTab = runs.length === 0 || (overview.length > 0 && runs.length > 1) ? OVERVIEW : 1;
    const names = ['Overview', ...runs.map(({ name }) => name)];
    for (let tab = this.firstTab; tab <= runs.length && runs.length > 1; tab++) {
      const failed = runs[tab - 1]?.answers.some(({ tone }) => tone === 'error');
      this.tabs.set(tab, link(hashOf({ tab }), names[tab], failed ? 'tab failed' : 'tab'));
    }
    document.title = title;
    document.body.append(
      element('header', '', element('span', 'brand', 'fpgacl'), element('h1', '', title), themeButton(redrawCharts)),
      element('nav', '', ...this.tabs.values(), this.contents),
      this.content,
    );
  }

  follow(): void {
    const { tab, anchor } = currentRoute(this.firstTab, this.data.runs.length);
    if (tab !== this.shownTab) this.show(tab);
    const target = this.parts.find((part) => slugOf(part.anchor) === anchor);
    // The charts get their height only after this task.
    requestAnimationFrame(() => (target ? target.element.scrollIntoView() : scrollTo(0, 0)));
  }

  private show(tab: number): void {
    const { answers = [], overview, runs } = this.data;
    const run = runs[tab - 1];
    const hasOverview = tab === OVERVIEW || this.firstTab !== OVERVIEW;
    destroyCharts();
    const tables = (hasOverview ? overview : []).map(({ title, ...table }, index) => ({
      anchor: `table ${index + 1}`,
      title,
      element: card(title, renderSection({ ...table, title: '' })),
    }));
    const parts = run ? renderParts(run) : [];
    this.content.replaceChildren(
      ...(run && this.tabs.size > 0 ? [element('h2', 'run-name', run.name)] : []),
      ...(hasOverview ? answers : []).concat(run?.answers ?? []).map((answer) => renderAnswer(answer, tab)),
      ...tables.map((table) => table.element),
      ...(run ? [...renderFigures(run), ...run.notes.map((note) => element('p', 'notice', note))] : []),
      ...parts.map((part) => part.element),
    );
    this.parts = [...tables, ...parts];
    this.shownTab = tab;
    this.contents.replaceChildren(...this.parts.map(({ anchor, title }) => link(hashOf({ tab, anchor }), title)));
    for (const [number, shown] of this.tabs) shown.ariaCurrent = number === tab ? 'page' : null;
    this.tabs.get(tab)?.after(this.contents);
    this.tabs.get(tab)?.scrollIntoView({ block: 'nearest' });
  }
}

const report = new Report(JSON.parse(document.querySelector('#data')?.textContent ?? ''));
addEventListener('hashchange', () => report.follow());
report.follow();
