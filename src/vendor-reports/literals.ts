import { ReportError } from './types.js';

/**
 * The vendor writes JavaScript that is JSON but for its strings, which may have single quotes and octal escapes.
 * Those are rewritten, and `JSON.parse` does the rest, so nothing in a report is ever run.
 */
const STRING = /"[^"\\]*(?:\\[\s\S][^"\\]*)*"?|'[^'\\]*(?:\\[\s\S][^'\\]*)*'?/g;
const ESCAPE = /\\(?:([0-3][0-7]{2}|[0-7]{1,2})|u([\da-f]{4})|([\s\S]))/gi;
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', '\n': '' };
const STRING_OR_ASSIGNMENT = new RegExp(`${STRING.source}|\\bvar (\\w{1,40}) ?=`, 'g');

function contentsOf(literal: string): string {
  if (literal.length < 2 || literal.at(-1) !== literal[0]) throw new SyntaxError('a string is never closed');
  return literal.slice(1, -1).replace(ESCAPE, (_, octal, hex, letter) => {
    if (letter) return CONTROLS[letter] ?? letter;
    return String.fromCharCode(octal ? Number.parseInt(octal, 8) : Number.parseInt(hex, 16));
  });
}

/** One of the vendor's JSON files. */
export function parseLiteral(text: string, name: string): unknown {
  try {
    return JSON.parse(text.replace(STRING, (literal) => JSON.stringify(contentsOf(literal))));
  } catch (cause) {
    throw new ReportError(`${name} is damaged: ${(cause as Error).message}`, { cause });
  }
}

/** The `var loopsJSON = ...` assignments of a script, by their name without `JSON`. A value may be inside a string. */
export function parseAssignments(text: string, file: string, wanted: readonly string[]): Map<string, unknown> {
  const assignments: RegExpExecArray[] = [];
  for (const match of text.matchAll(STRING_OR_ASSIGNMENT)) if (match[1]) assignments.push(match);
  const values = new Map<string, unknown>();
  for (const [at, { 0: start, 1: variable, index }] of assignments.entries()) {
    const part = variable.replace(/JSON$/, '');
    if (!wanted.includes(part)) continue;
    const name = `${variable} in ${file}`;
    const statement = text.slice(index + start.length, assignments[at + 1]?.index).trim();
    const value = parseLiteral(statement.replace(/;$/, ''), name);
    if (typeof value !== 'string') values.set(part, value);
    else if (value.trim()) values.set(part, parseLiteral(value, name));
  }
  return values;
}
