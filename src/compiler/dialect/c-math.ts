import { type Token, tokensAt } from '../source/tokens.js';

const UNARY =
  'acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10 expm1 fabs floor log log10 log1p log2 ' +
  'rint round sin sinh sqrt tan tanh trunc';
const BINARY = 'atan2 copysign fdim fmax fmin fmod hypot pow remainder';

const PARAMETERS = new Map<string, readonly string[]>([
  ...UNARY.split(' ').map((name) => [`${name}f`, ['x']] as const),
  ...BINARY.split(' ').map((name) => [`${name}f`, ['x', 'y']] as const),
]);

/** The vendor's compiler takes C's names for float functions, such as `ceilf`. A source may still have its own. */
export function defineCMath(tokens: readonly Token[]): Token[] {
  const firstUses = new Map<string, number>();
  for (const [position, { text }] of tokens.entries())
    if (PARAMETERS.has(text) && !firstUses.has(text)) firstUses.set(text, position);
  const definitions = [...firstUses].flatMap(([name, position]) => {
    const before = tokens[position - 1]?.text ?? '';
    const isDeclaration = /^\w+$/.test(before) && before !== 'return' && before !== 'else';
    if (isDeclaration || tokens[position + 1]?.text !== '(') return [];
    const names = PARAMETERS.get(name) ?? [];
    const body = `return ${name.slice(0, -1)}(${names.join(', ')});`;
    return tokensAt(`static float ${name}(${names.map((x) => `float ${x}`).join(', ')}) { ${body} }`, tokens[position]);
  });
  return [...definitions, ...tokens];
}
