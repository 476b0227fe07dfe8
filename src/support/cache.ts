import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

const DIGEST_BYTES = 32;

/** Where builds are kept between runs. Anything in it may be deleted at any time. */
export function cacheFolder(): string {
  return process.env.FPGACL_CACHE_DIR || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fpgacl');
}

export function cacheKey(parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('hex');
}

function entryPath(key: string): string {
  return join(cacheFolder(), 'clang', key);
}

function digest(key: string, content: Uint8Array): Buffer {
  return createHash('sha256').update(key).update(content).digest();
}

/** The stored bytes, unless the entry is missing, unreadable or damaged. */
export function readCache(key: string): Buffer | undefined {
  try {
    const entry = readFileSync(entryPath(key));
    const content = entry.subarray(DIGEST_BYTES);
    return digest(key, content).equals(entry.subarray(0, DIGEST_BYTES)) ? content : undefined;
  } catch {
    return undefined;
  }
}

/** The rename makes an entry appear whole, so parallel runs need no lock. */
export function writeCache(key: string, content: Uint8Array): void {
  const path = entryPath(key);
  const draft = `${path}.${randomUUID()}`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(draft, Buffer.concat([digest(key, content), content]));
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // A read-only or full disk costs only time: the next build runs clang again.
  }
}
