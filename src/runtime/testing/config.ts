import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { RuntimeOptions } from '../options.js';
import { checkOptions } from './check-options.js';

const VERSION = 1;

/** A config file that cannot be used. The message names the file and the cause. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';
}

/** JSON's numbers are not exact past 2^53, so the clock's origin may be a string of digits. */
function reviveOrigin(key: string, value: unknown): unknown {
  if (key !== 'origin') return value;
  if (typeof value === 'number' && value > Number.MAX_SAFE_INTEGER)
    throw new TypeError('clock.origin is past 2^53, so write it as a string of digits to keep it exact');
  return typeof value === 'string' && /^\d{1,20}$/.test(value) ? BigInt(value) : value;
}

/** `path` names the file in messages, and board files are looked for beside it. */
export function parseConfig(bytes: Uint8Array, path: string): RuntimeOptions {
  try {
    const { version, ...options } = JSON.parse(new TextDecoder().decode(bytes), reviveOrigin) ?? {};
    if (version === undefined) throw new TypeError(`it must be a JSON object with "version": ${VERSION}`);
    if (version !== VERSION)
      throw new TypeError(`it has version ${JSON.stringify(version)}, and this fpgacl reads ${VERSION}`);
    checkOptions(options);
    if (options.boards)
      options.boards = options.boards.map((board) => (/[./\\]/.test(board) ? resolve(dirname(path), board) : board));
    return options;
  } catch (cause) {
    throw new ConfigError(`${path}: ${(cause as Error).message}`, { cause });
  }
}

/** Reads the options of `createRuntime` from a JSON file. */
export async function loadConfig(path: string): Promise<RuntimeOptions> {
  return parseConfig(await readFile(path), path);
}
