/**
 * The vendor's compiler takes `local` and `constant` variables in any function and any block. Clang takes them only
 * at the top of a kernel, but it takes a `static constant` anywhere, so that is what they become here.
 */
import { closerOf, isIdentifier, nesting, splitAtCommas, type Token, tokensAt } from '../source/tokens.js';
import { isAttributeKeyword } from './attributes.js';

/** Each use of such a `local` variable passes its stand-in's address through this. `placeLocalVariables` undoes it. */
export const LOCAL_ADDRESS = '__fpgacl_local';

const LOCAL = ['local', '__local'];
const CONSTANT = ['constant', '__constant'];
const BEFORE_AN_EXPRESSION = ['return', 'else', 'do', 'case', 'sizeof', 'vec_step'];
const BEFORE_ANOTHER_KIND_OF_NAME = ['.', '->', 'struct', 'union', 'enum', 'goto'];

interface Scope {
  /** Variables are rewritten only in a block that is not a kernel's outermost. */
  kind: 'block' | 'other';
  /** The qualifiers of each `local` variable, or undefined for another variable that hides one. */
  names: Map<string, string | undefined>;
  /** The position at which the scope of a `for` ends. */
  end?: number;
}

export function rewriteFunctionVariables(tokens: readonly Token[]): Token[] {
  const output: Token[] = [];
  const scopes: Scope[] = [];
  const qualifiersOf = (name: string): string | undefined =>
    scopes.findLast(({ names }) => names.has(name))?.names.get(name);
  let inKernel = false;
  const copy = (token: Token, before: string): void => {
    const qualifiers = BEFORE_ANOTHER_KIND_OF_NAME.includes(before) ? undefined : qualifiersOf(token.text);
    if (qualifiers === undefined) output.push(token);
    else if (isIdentifier(before) && !BEFORE_AN_EXPRESSION.includes(before)) {
      scopes.at(-1)?.names.set(token.text, undefined);
      output.push(token);
    } else {
      const type = `${qualifiers} __typeof_unqual__(${token.text})`;
      output.push(...tokensAt(`(*(${type} *)${LOCAL_ADDRESS}(&${token.text}))`, token));
    }
  };

  for (let position = 0; position < tokens.length; position++) {
    const token = tokens[position];
    const before = tokens[position - 1]?.text ?? '';
    const scope = scopes.at(-1);
    const startsStatement = ['{', '}', ';'].includes(before) || before.startsWith('#pragma');
    const declaration = scope?.kind === 'block' && startsStatement && readDeclaration(tokens, position);
    if (declaration) {
      const { specifiers, declarators, end } = declaration;
      const isLocal = specifiers.some(({ text }) => LOCAL.includes(text));
      const isVolatile = specifiers.some(({ text }) => text === 'volatile');
      for (const declarator of declarators) {
        const [name] = declarator;
        const isObject = isIdentifier(name.text);
        const kept = isObject ? specifiers.filter(({ text }) => ![...LOCAL, ...CONSTANT].includes(text)) : specifiers;
        output.push(...tokensAt(isObject ? 'static __constant' : '', token), ...kept);
        for (const [index, word] of declarator.entries()) {
          if (index === 0) output.push(word);
          else copy(word, declarator[index - 1].text);
        }
        output.push(...tokensAt(isObject && isLocal ? '= {};' : ';', tokens[end]));
        if (isObject) scope.names.set(name.text, isLocal ? `${isVolatile ? 'volatile ' : ''}__local` : undefined);
      }
      position = end;
      continue;
    }
    copy(token, before);
    if (token.text === '{') {
      const isMembers = [before, tokens[position - 2]?.text].some((text) => text === 'struct' || text === 'union');
      scopes.push({ kind: isMembers || inKernel ? 'other' : 'block', names: new Map() });
      inKernel = false;
    } else if (token.text === '}') scopes.pop();
    else if (token.text === 'for' && scopes.some(({ names }) => names.size > 0)) {
      scopes.push({ kind: 'other', names: new Map(), end: statementEnd(tokens, position) });
    } else if (!scope) inKernel = token.text !== ';' && (inKernel || /^(?:__)?kernel$/.test(token.text));
    while ((scopes.at(-1)?.end ?? Infinity) <= position) scopes.pop();
  }
  return output;
}

/** The statement that starts here, if it declares a `local` or `constant` variable. A pointer to one is neither. */
function readDeclaration(
  tokens: readonly Token[],
  start: number,
): { specifiers: Token[]; declarators: Token[][]; end: number } | undefined {
  let next = start;
  let lastWord = -1;
  while (isIdentifier(tokens[next]?.text ?? '')) {
    if (!isAttributeKeyword(tokens[next])) lastWord = next++;
    else next = tokens[next + 1]?.text === '(' ? closerOf(tokens, next + 1) + 1 || tokens.length : tokens.length;
  }
  const first = ['*', '('].includes(tokens[next]?.text) ? next : lastWord;
  const specifiers = tokens.slice(start, Math.max(first, start));
  const has = (words: string[]): boolean => specifiers.some(({ text }) => words.includes(text));
  if (!has([...LOCAL, ...CONSTANT]) || has(['typedef', 'extern', 'static'])) return undefined;
  const end = statementEnd(tokens, start);
  const declarators = splitAtCommas(tokens.slice(first, end));
  const objects = declarators.filter(([name]) => isIdentifier(name.text));
  // Clang's own message says what is wrong with these.
  const isInitialised = objects.some((declarator) => declarator.some(({ text }) => text === '='));
  if (objects.length === 0 || tokens[end]?.text !== ';' || (isInitialised && has(LOCAL))) return undefined;
  return { specifiers, declarators, end };
}

/** The position of the last token of the statement that starts here. */
function statementEnd(tokens: readonly Token[], start: number): number {
  const text = tokens[start]?.text ?? '';
  if (text.startsWith('#pragma')) return statementEnd(tokens, start + 1);
  if (text === 'do') return statementEnd(tokens, statementEnd(tokens, start + 1) + 1);
  if (['for', 'while', 'switch', 'if'].includes(text) && tokens[start + 1]?.text === '(') {
    const end = statementEnd(tokens, closerOf(tokens, start + 1) + 1 || tokens.length);
    return text === 'if' && tokens[end + 1]?.text === 'else' ? statementEnd(tokens, end + 2) : end;
  }
  let depth = 0;
  for (let position = start; position < tokens.length; position++) {
    depth += nesting(tokens[position]);
    if (depth < 0 || (depth === 0 && (text === '{' || tokens[position].text === ';'))) return position;
  }
  return tokens.length;
}
