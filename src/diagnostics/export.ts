import { writeFileSync } from 'node:fs';
import { type Diagnostics, diagnosticsOf } from './diagnostics.js';
import { renderHtml } from './report/html.js';
import { dataOfRun } from './report/run-data.js';
import { traceEvents } from './trace.js';
import type { Finding } from './types.js';

/** A runtime from `createRuntime`, disposed or not. */
export interface ExportableRuntime {
  readonly findings: readonly Finding[];
}

/** One runtime or several, each with a name if it should have one in the report or trace. */
export type Runs = ExportableRuntime | readonly (ExportableRuntime | { name: string; runtime: ExportableRuntime })[];

export interface ReportOptions {
  title?: string;
  /** Tables of the caller's own, shown above the runs. */
  tables?: { title: string; head: string[]; rows: string[][]; notes?: string[] }[];
}

function namedRuns(runs: Runs): { name: string; diagnostics: Diagnostics }[] {
  const list = [runs].flat();
  return list.map((run, index) => {
    const diagnostics = diagnosticsOf('findings' in run ? run : run.runtime);
    const boards = diagnostics.runtime.devices.map(({ board }) => board.name).join(', ');
    const unnamed = list.length > 1 ? `${index + 1}: ${boards}` : boards;
    return { name: 'findings' in run ? unnamed : run.name, diagnostics };
  });
}

/** Writes a trace that ui.perfetto.dev and chrome://tracing open, with one process for each runtime. */
export function writeTrace(path: string, runs: Runs): void {
  const events = namedRuns(runs).flatMap(({ name, diagnostics }, index) => [
    ...traceEvents(diagnostics, name, index + 1),
  ]);
  writeFileSync(path, JSON.stringify({ displayTimeUnit: 'ns', traceEvents: events }));
}

/** Writes one HTML file that needs no network, with a tab for each runtime. */
export function writeReport(path: string, runs: Runs, options: ReportOptions = {}): void {
  const { title = 'Where the time went', tables = [] } = options;
  const overview = tables.map((table) => ({ ...table, notes: table.notes ?? [] }));
  const data = namedRuns(runs).map(({ name, diagnostics }) => dataOfRun(diagnostics, name));
  writeFileSync(path, renderHtml({ title, overview, runs: data }));
}
