import { readFileSync, statSync } from 'node:fs';
import type { BuildRecord } from '../../runtime/observer.js';
import { mostSeriousFirst, shortSite, sitesOf } from '../findings/summary.js';
import type { CallSite, Finding } from '../types.js';
import type { Excerpt, FindingData } from './data.js';

const CONTEXT_LINES = 1;
const MAX_LINE_LENGTH = 200;

/** Programs made from strings all have the same file name, so the kernel that the finding names picks among them. */
function sourceAt({ file }: CallSite, finding: Finding, builds: readonly BuildRecord[]): string {
  const words = new Set(finding.message.split(/\W+/));
  const candidates = builds.filter(({ sourceName }) => sourceName === file);
  const build = candidates.find(({ program }) => program.kernels.some(({ name }) => words.has(name))) ?? candidates[0];
  return build?.source ?? (statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8') : '');
}

function excerptOf(site: CallSite, source: string): Excerpt {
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

export function withExcerpts(findings: readonly Finding[], builds: readonly BuildRecord[]): FindingData[] {
  return mostSeriousFirst(findings).map((finding) => {
    const { id, level, count, message, fix } = finding;
    const excerpts = sitesOf(finding).map((site) => excerptOf(site, sourceAt(site, finding, builds)));
    return { id, level, count, message, fix, excerpts };
  });
}
