import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { packagePath } from '../support/package-path.js';
import { originalSite } from './source-files.js';
import type { CallSite } from './types.js';

const STACK_DEPTH = 24;
const ALWAYS_SAMPLED = 64;
const SAMPLING_INTERVAL = 1024;
const OWN_FOLDERS = [join(packagePath('dist', 'src'), '/'), join(packagePath('src'), '/')];
const FRAME = /^\s+at (?:async )?(?:[^(/]*\()?(.+):(\d+):(\d+)\)?$/;
/** Node itself, spies that wrap the `cl` object, and what calls the commands. */
const NOT_THE_HOST = /^node:|[\\/]node_modules[\\/](sinon|commander)[\\/]/;

/** A place that is noted now and worked out only if it is needed. */
export type PendingSite = () => CallSite | undefined;

export function formatSite({ file, line }: CallSite): string {
  return `${file}:${line}`;
}

function hostFrame(stack: string): CallSite | undefined {
  for (const frame of stack.split('\n')) {
    const [, place, line, column] = FRAME.exec(frame) ?? [];
    if (!place || NOT_THE_HOST.test(place)) continue;
    const file = place.startsWith('file:') ? fileURLToPath(place) : place;
    if (!OWN_FOLDERS.some((folder) => file.startsWith(folder)))
      return originalSite({ file, line: +line, column: +column });
  }
  return undefined;
}

function captureStack(): PendingSite {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = STACK_DEPTH;
  const marker = new Error();
  Error.stackTraceLimit = limit;
  return () => hostFrame(marker.stack ?? '');
}

export class CallSites {
  /** Notes where the host is now. The bridge replaces it for hosts in another process. */
  capture: () => PendingSite = captureStack;
  private readonly calls = new Map<string, number>();

  /** A capture costs more than a whole launch, so only the first calls of a kind, and a few later ones, get one. */
  sample(kind: string): PendingSite | undefined {
    const count = (this.calls.get(kind) ?? 0) + 1;
    this.calls.set(kind, count);
    return count <= ALWAYS_SAMPLED || count % SAMPLING_INTERVAL === 0 ? this.capture() : undefined;
  }
}
