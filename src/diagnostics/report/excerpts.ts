import type { Diagnostics } from '../diagnostics.js';
import { mostSeriousFirst, shortSite, sitesOf } from '../findings/summary.js';
import { textOf } from '../source-files.js';
import type { CallSite } from '../types.js';
import type { Excerpt, FindingData } from './data.js';

const CONTEXT_LINES = 1;
const MAX_LINE_LENGTH = 200;

export function excerptOf(site: CallSite, source: string): Excerpt {
  const all = source.split(/\r?\n/);
  const first = Math.max(1, site.line - CONTEXT_LINES);
  const near = source && site.line <= all.length ? all.slice(first - 1, site.line + CONTEXT_LINES) : [];
  const indent = Math.min(...near.map((text) => text.search(/\S/)).filter((column) => column >= 0));
  const lines = near.map((text, offset) => ({
    number: first + offset,
    text: text.slice(indent, indent + MAX_LINE_LENGTH),
    marked: first + offset === site.line,
  }));
  return { place: shortSite(site), lines };
}

export function findingsWithExcerpts({ log, programFiles }: Diagnostics): FindingData[] {
  return mostSeriousFirst(log.findings).map((finding) => {
    const { id, level, count, message, fix } = finding;
    const build = log.builds.get(finding);
    const sourceAt = ({ file }: CallSite): string =>
      build && programFiles.fileOf(build) === file ? build.source : textOf(file);
    return {
      id,
      level,
      count,
      message,
      fix,
      excerpts: sitesOf(finding).map((site) => excerptOf(site, sourceAt(site))),
    };
  });
}
