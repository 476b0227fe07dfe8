/** The reports have no specification and change with each release, so a member of the wrong type counts as missing. */
import { win32 } from 'node:path';
import { isRecord } from '../support/check.js';
import type { Place } from './types.js';

export type Node = Record<string, unknown>;

const CHILD_LISTS = 'children nodes rows functions resources basicblocks computation subinfos partitions'.split(' ');

export function asNode(value: unknown): Node {
  return isRecord(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}

/** The first number in a value such as `~3`, `512 bits` or `6,912 / 32,070`. */
export function asNumber(value: unknown): number | undefined {
  const [digits] = /\d[\d,]{0,20}(?:\.\d+)?/.exec(asText(value)) ?? [];
  return digits === undefined ? undefined : Number(digits.replaceAll(',', ''));
}

export function childrenOf(node: Node): Node[] {
  return CHILD_LISTS.flatMap((key) => asList(node[key])).map((child) => asNode(asNode(child).info ?? child));
}

export function descendantsOf(node: Node): Node[] {
  return childrenOf(node).flatMap((child) => [child, ...descendantsOf(child)]);
}

/** Every sentence in a node's details. */
export function textsOf({ details }: Node): string[] {
  return asList(details).flatMap((item) => (isRecord(item) ? [asText(item.text), ...textsOf(item)] : asText(item)));
}

/** Reports come from Windows too, and its rule takes both kinds of slash. */
export function fileNameOf(path: unknown): string {
  return win32.basename(asText(path));
}

export function placesOf(node: Node): Place[] {
  const listed = asList(asList(node.debug)[0]).map(asNode);
  return (listed.length > 0 ? listed : [node])
    .map(({ filename, line }) => ({ file: fileNameOf(filename) || undefined, line: asNumber(line) ?? 0 }))
    .filter(({ line }) => line > 0);
}
