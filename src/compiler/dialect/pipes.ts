/** As in the vendor's compiler, kernel arguments that are pipes of one name become one channel. */
import { CompileError } from '../compile-error.js';
import { closerOf, isIdentifier, nesting, splitAtCommas, type Token, tokensAt } from '../source/tokens.js';
import { asAttribute } from './annotation.js';
import { attributeEnd } from './attributes.js';

/** The attribute that marks a pipe argument, with `read` or `write` and the bytes of a packet. */
export const PIPE_ATTRIBUTE = 'fpgacl_pipe';
export const PIPE_TYPE = '__fpgacl_pipe';
export const PIPE_DECLARATION = `typedef struct { volatile __constant void *__channel; int __blocks; } ${PIPE_TYPE};`;
export const PIPE_MACROS = [
  `__fpgacl_read_pipe(p, to) ({ ${PIPE_TYPE} __p = (p); __auto_type __to = (to); __typeof_unqual__(*__to) __in; int __ok = __p.__blocks ? (__fpgacl_read(__p.__channel, &__in), 1) : __fpgacl_try_read(__p.__channel, &__in); if (__ok) *__to = __in; __ok ? 0 : -1; })`,
  `__fpgacl_write_pipe(p, from) ({ ${PIPE_TYPE} __p = (p); __typeof_unqual__(*(from)) __out = *(from); (__p.__blocks ? (__fpgacl_write(__p.__channel, &__out), 1) : __fpgacl_try_write(__p.__channel, &__out)) ? 0 : -1; })`,
];

const QUALIFIER = /^(?:__)?(?:read_only|write_only|const)$/;

interface PipeParameter {
  name: Token;
  type: Token[];
  writes: boolean;
  blocks: boolean;
  /** All but `blocking`, which belongs to one end alone. */
  attributes: Token[];
}

interface Signature {
  /** The positions of the declaration's first token and of its brackets. */
  start: number;
  open: number;
  close: number;
  parameters: Token[][];
  pipes: (PipeParameter | undefined)[];
}

/** `pipe` is a keyword only where it opens a parameter and is followed by a type and a name. */
function readPipe(parameter: Token[]): PipeParameter | undefined {
  const words: Token[] = [];
  const attributes: Token[][] = [];
  for (let position = 0; position < parameter.length; position++) {
    const end = attributeEnd(parameter, position);
    if (end < 0) words.push(parameter[position]);
    else attributes.push(...splitAtCommas(parameter.slice(position + 3, end - 1)));
    position = Math.max(position, end);
  }
  const [keyword, ...type] = words.filter(({ text }) => !QUALIFIER.test(text));
  const name = type.pop();
  if (
    keyword?.text !== 'pipe' ||
    !name ||
    type.length === 0 ||
    ![...type, name].every(({ text }) => isIdentifier(text))
  )
    return undefined;
  const kept = attributes.filter(([{ text }]) => text !== 'blocking');
  return {
    name,
    type,
    writes: words.some(({ text }) => text.endsWith('write_only')),
    blocks: kept.length < attributes.length,
    attributes: kept.flatMap((attribute) => asAttribute(attribute, attribute[0])),
  };
}

function findSignatures(tokens: readonly Token[]): Signature[] {
  const signatures: Signature[] = [];
  let [depth, start] = [0, 0];
  for (const [open, token] of tokens.entries()) {
    const close = depth === 0 && token.text === '(' ? closerOf(tokens, open) : -1;
    const parameters = close < 0 ? [] : splitAtCommas(tokens.slice(open + 1, close));
    const pipes = parameters.map(readPipe);
    if (pipes.some(Boolean)) signatures.push({ start, open, close, parameters, pipes });
    depth += nesting(token);
    if (depth === 0 && (token.text === ';' || token.text === '}')) start = open + 1;
  }
  return signatures;
}

export function rewritePipes(tokens: readonly Token[]): readonly Token[] {
  const signatures = tokens.some(({ text }) => text === 'pipe') ? findSignatures(tokens) : [];
  if (signatures.length === 0) return tokens;
  const output = tokens.map((token) => [
    /^(?:read|write)_pipe$/.test(token.text) ? { ...token, text: `__fpgacl_${token.text}`, verbatim: false } : token,
  ]);
  const isKernel = ({ start, open }: Signature): boolean =>
    tokens.slice(start, open).some(({ text }) => /^(?:__)?kernel$/.test(text));
  const ends = signatures.filter(isKernel).flatMap(({ pipes }) => pipes.filter((pipe) => pipe !== undefined));
  for (const signature of signatures) {
    const { start, open, close, parameters, pipes } = signature;
    const own = pipes.filter((pipe) => pipe !== undefined);
    const declared = pipes.map((pipe, index) => {
      if (!pipe) return parameters[index];
      return isKernel(signature) ? kernelParameter(pipe) : [...tokensAt(PIPE_TYPE, pipe.name), pipe.name];
    });
    output.fill([], open + 1, close);
    output[open + 1] = declared.flatMap((parameter) => [...tokensAt(',', parameter[0]), ...parameter]).slice(1);
    if (!isKernel(signature)) continue;
    for (const pipe of own) {
      const named = ends.filter(({ name }) => name.text === pipe.name.text);
      output[start].splice(-1, 0, ...(pipe === named[0] ? channelOf(named) : []), ...sameTypeCheck(pipe));
    }
    let body = close + 1;
    while (attributeEnd(tokens, body) >= 0) body = attributeEnd(tokens, body) + 1;
    if (tokens[body]?.text !== '{') continue;
    if (closerOf(tokens, body) < 0) throw CompileError.saying("expected '}'", tokens[body]);
    // In a scope of its own, each pipe's name stands for its channel and not for the argument.
    output[body].push(...tokensAt('{', tokens[body]), ...own.flatMap(handleOf));
    output[closerOf(tokens, body)].push(...tokensAt('}', tokens[closerOf(tokens, body)]));
  }
  return output.flat();
}

function channelName({ name }: PipeParameter): string {
  return `${PIPE_TYPE}_${name.text}`;
}

/** The label is what gives the channel the pipe's name in the IR. */
function channelOf(ends: PipeParameter[]): Token[] {
  const [{ name, type }] = ends;
  return [
    ...tokensAt('channel', name),
    ...type,
    ...tokensAt(`${channelName(ends[0])} __asm__("pipe.${name.text}")`, name),
    ...ends.flatMap(({ attributes }) => attributes),
    ...tokensAt(';', name),
  ];
}

function sameTypeCheck(pipe: PipeParameter): Token[] {
  const { name, type } = pipe;
  return [
    ...tokensAt(`_Static_assert(sizeof(${channelName(pipe)}) == sizeof(`, name),
    ...type,
    ...tokensAt(`), "the ends of pipe ${name.text} have packets of different sizes");`, name),
  ];
}

function kernelParameter({ name, type, writes }: PipeParameter): Token[] {
  const details = [...tokensAt(`${PIPE_ATTRIBUTE}("${writes ? 'write' : 'read'}", sizeof(`, name), ...type];
  return [...tokensAt('__constant void *', name), ...asAttribute([...details, ...tokensAt('))', name)], name), name];
}

function handleOf(pipe: PipeParameter): Token[] {
  return tokensAt(`const ${PIPE_TYPE} ${pipe.name.text} = {&${channelName(pipe)}, ${Number(pipe.blocks)}};`, pipe.name);
}
