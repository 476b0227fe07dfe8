import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Draft } from './draft.js';

const DIGEST_BYTES = 32;
const DEFAULT_MAX_MIB = 1024;
/** Listing the cache is slow, so a process does it at its first write, and again when it has added this share of the bound. */
const SHARE_BETWEEN_EVICTIONS = 1 / 16;

let bytesSinceEviction = Infinity;

/** Where builds are kept between runs. Anything in it may be deleted at any time. */
export function cacheFolder(): string {
  return process.env.FPGACL_CACHE_DIR || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fpgacl');
}

export function cacheKey(parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('hex');
}

function entryPath(key = ''): string {
  return join(cacheFolder(), 'clang', key);
}

function digest(key: string, content: Uint8Array): Buffer {
  return createHash('sha256').update(key).update(content).digest();
}

function maxBytes(): number {
  const setting = process.env.FPGACL_CACHE_MAX_MIB;
  const mib = setting ? Number(setting) : DEFAULT_MAX_MIB;
  if (mib > 0) return mib * 2 ** 20;
  throw new RangeError(`FPGACL_CACHE_MAX_MIB must be a positive number, not '${setting}'`);
}

/** The stored bytes, unless the entry is missing, unreadable or damaged. */
export function readCache(key: string): Buffer | undefined {
  let content: Buffer | undefined;
  try {
    const entry = readFileSync(entryPath(key));
    if (!digest(key, entry.subarray(DIGEST_BYTES)).equals(entry.subarray(0, DIGEST_BYTES))) return undefined;
    content = entry.subarray(DIGEST_BYTES);
    // The modification time records the last use, since many file systems keep no access time.
    const now = new Date();
    utimesSync(entryPath(key), now, now);
  } catch {
    // A miss, or a hit in a read-only cache.
  }
  return content;
}

/** Deletes the least recently used entries until the rest fit. */
function evict(limitBytes: number): void {
  const entries = readdirSync(entryPath()).flatMap((key) => {
    const stats = statSync(entryPath(key), { throwIfNoEntry: false });
    return stats ? { key, bytes: stats.size, usedMs: stats.mtimeMs } : [];
  });
  let total = 0;
  for (const { key, bytes } of entries.sort((a, b) => b.usedMs - a.usedMs)) {
    total += bytes;
    if (total > limitBytes) rmSync(entryPath(key), { recursive: true, force: true });
  }
}

export function writeCache(key: string, content: Uint8Array): void {
  const limitBytes = maxBytes();
  try {
    const draft = new Draft(entryPath(key));
    try {
      writeFileSync(draft.path(key), Buffer.concat([digest(key, content), content]));
      draft.publish(key);
    } finally {
      draft.discard();
    }
    bytesSinceEviction += content.length;
    if (bytesSinceEviction < limitBytes * SHARE_BETWEEN_EVICTIONS) return;
    bytesSinceEviction = 0;
    evict(limitBytes);
  } catch {
    // A read-only or full disk costs only time: the next build runs clang again.
  }
}
