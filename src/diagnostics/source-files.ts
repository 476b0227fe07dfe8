import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { CallSite } from './types.js';

const MAX_FOLDERS = 256;
const MAP_COMMENT = /^\/\/# sourceMappingURL=(\S+)\s*$/m;

/** Empty when the file is not at hand. */
export function textOf(file: string | URL): string {
  try {
    return statSync(file).isFile() ? new TextDecoder().decode(readFileSync(file)) : '';
  } catch {
    return '';
  }
}

/** The place in the TypeScript that a compiled file came from, if it has a source map and that file is at hand. */
export function originalSite(site: Required<CallSite>): CallSite {
  const link = /\.[cm]?js$/.test(site.file) && MAP_COMMENT.exec(textOf(site.file))?.[1];
  if (!link) return site;
  try {
    const inline = link.startsWith('data:');
    const base = new URL(inline ? '' : link, pathToFileURL(site.file));
    const payload = JSON.parse(inline ? Buffer.from(link.split(',')[1], 'base64').toString() : textOf(base));
    const entry = new SourceMap(payload).findEntry(site.line - 1, site.column - 1);
    if (!('originalSource' in entry)) return site;
    const file = fileURLToPath(new URL(entry.originalSource, base));
    return textOf(file) ? { file, line: entry.originalLine + 1, column: entry.originalColumn + 1 } : site;
  } catch {
    return site;
  }
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** OpenCL is given a source's text and never its name. This looks for a `.cl` file with that text, nearest first. */
export function findSourceFile(source: string, roots: string[]): string | undefined {
  const wanted = source.replace(/^\uFEFF/, '').trimEnd();
  const folders = new Set(roots);
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (entry.name.endsWith('.cl') && textOf(path).trimEnd() === wanted) return path;
      if (entry.isDirectory() && folders.size < MAX_FOLDERS && !/^(\.|node_modules$)/.test(entry.name))
        folders.add(path);
    }
  }
  return undefined;
}
