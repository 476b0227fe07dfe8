import { readFileSync, statSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { isRecord } from '../support/check.js';
import { type Board, BoardError, sourceOf } from './board.js';
import { checkedBoard } from './board-schema.js';
import { translateBoardSpec } from './board-spec.js';

const FORMAT_VERSION = 1;
const MAX_FILE_BYTES = 2 ** 20;

type Members = Record<string, unknown>;

/** Reads a user's board file, which may extend one of `bases`, or the vendor's `board_spec.xml`. docs/boards.md gives the format. */
export function readBoardFile(path: string, bases: readonly Board[]): Board {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MAX_FILE_BYTES) throw new Error(`it has ${stats.size} bytes, and the limit is ${MAX_FILE_BYTES}`);
    const text = new TextDecoder().decode(readFileSync(path));
    const file = extname(path) === '.xml' ? translateBoardSpec(text, path, bases) : parseJson(text);
    return parseBoard(file, basename(path), bases);
  } catch (cause) {
    throw new BoardError(`Cannot use the board file ${path}: ${(cause as Error).message}`, { cause });
  }
}

function parseBoard(file: unknown, fileName: string, bases: readonly Board[]): Board {
  if (!isRecord(file)) throw new Error('it must hold one JSON object');
  const { version, extends: baseName, sources = {}, ...figures } = file;
  if (version !== FORMAT_VERSION) {
    const found = version === undefined ? 'it has no version number' : `it has version ${JSON.stringify(version)}`;
    throw new Error(
      `${found}, and this fpgacl reads "version": ${FORMAT_VERSION}${typeof version === 'string' ? ', without quotes' : ''}`,
    );
  }
  const base = bases.find(({ name }) => name === baseName);
  if (baseName !== undefined && !base) {
    throw new Error(`"extends" must name a built-in board: ${bases.map(({ name }) => name).join(', ')}`);
  }
  if (figures.name === undefined) throw new Error('it needs a "name" of its own, which its images will record');

  const board = checkedBoard({ ...merge({ ...base }, figures), sources });
  // A changed figure must not keep the source of the one that it replaces.
  const noteOf = (path: string): string => sourceOf(board, path) ?? `The board file ${fileName}`;
  const own = Object.fromEntries(pathsOf(figures).map((path) => [path, noteOf(path)]));
  return { ...board, sources: { ...base?.sources, ...own } };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`it is not JSON in UTF-8 (${(error as Error).message})`);
  }
}

function merge(base: Members, changes: Members): Members {
  const merged = Object.entries(changes).map(([key, value]) => {
    const old = Object.hasOwn(base, key) ? base[key] : undefined;
    return [key, isRecord(old) && isRecord(value) ? merge(old, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

function pathsOf(group: Members): string[] {
  return Object.entries(group).flatMap(([key, value]) =>
    isRecord(value) ? pathsOf(value).map((path) => `${key}.${path}`) : key,
  );
}
