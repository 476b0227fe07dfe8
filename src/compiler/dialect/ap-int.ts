/** The vendor's arbitrary-precision integers are C23's `_BitInt`, which likewise is not promoted to `int`. */
import { closerOf, type Token, tokensAt } from '../source/tokens.js';
import { isAttributeKeyword } from './attributes.js';

const MAX_BITS = 64;

/** The text of `ihc_apint.h`. C has no signed integer of one bit. */
export const AP_INT_HEADER = [
  '#pragma once',
  'typedef unsigned _BitInt(1) uint1_t;',
  ...Array.from({ length: MAX_BITS - 1 }, (_, index) => index + 2).map(
    (bits) => `typedef _BitInt(${bits}) int${bits}_t; typedef unsigned _BitInt(${bits}) uint${bits}_t;`,
  ),
].join('\n');

/** Rewrites `ap_int<N>` and `ap_uint<N>`, and an `int` or `unsigned` that has the attribute `__ap_int(N)`. */
export function rewriteApInts(tokens: readonly Token[]): Token[] {
  const output: Token[] = [];
  const bitInt = (sign: string, bits: Token[], at: Token): Token[] => [
    ...tokensAt(`${sign} _BitInt(`, at),
    ...bits,
    ...tokensAt(')', at),
  ];
  for (let position = 0; position < tokens.length; position++) {
    const token = tokens[position];
    const ahead = (count: number): string | undefined => tokens[position + count]?.text;
    if (/^ap_u?int$/.test(token.text) && ahead(1) === '<' && ahead(3) === '>') {
      output.push(...bitInt(token.text === 'ap_uint' ? 'unsigned' : '', [tokens[position + 2]], token));
      position += 3;
      continue;
    }
    const end = isAttributeKeyword(token) && ahead(3) === '__ap_int' ? closerOf(tokens, position + 1) : -1;
    const base = end < 0 ? -1 : output.findLastIndex(({ text }) => /^(?:u?int|u?long|unsigned|[;,({}])$/.test(text));
    const type = output[base]?.text ?? '';
    if (/^\w/.test(type)) {
      output.splice(
        base,
        1,
        ...bitInt(type.startsWith('u') ? 'unsigned' : '', tokens.slice(position + 5, end - 2), token),
      );
      position = end;
    } else output.push(token);
  }
  return output;
}
