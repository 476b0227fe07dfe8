import type { BuildLog } from '../source/build-log.js';
import { closerOf, splitAtCommas, type Token, tokensAt } from '../source/tokens.js';
import { type AnnotationEncoder, type Argument, asAttribute } from './annotation.js';
import { noteIfNoEffect, noteNoEffect } from './no-effect.js';

const VENDOR_ATTRIBUTES = new Set([
  // Kernels
  'autorun',
  'max_global_work_dim',
  'max_work_group_size',
  'num_compute_units',
  'num_share_resources',
  'max_share_resources',
  'max_unroll_loops',
  'num_simd_work_items',
  'scheduler_target_fmax_mhz',
  'stall_enable',
  'stall_free',
  'task',
  'uses_global_work_offset',
  // Arguments
  'blocking',
  'buffer_location',
  'fpgacl_pipe',
  'intel_host_accessible',
  'local_mem_size',
  // Variables
  'bank_bits',
  'bankwidth',
  'doublepump',
  'force_pow2_depth',
  'max_concurrency',
  'max_replicates',
  'memory',
  'merge',
  'numbanks',
  'numreadports',
  'numwriteports',
  'private_copies',
  'register',
  'simple_dual_port_memory',
  'singlepump',
  // Channels
  'depth',
  'io',
]);

/** Hardware has no calls, so every function is inlined whatever these say. `annotate` is needed for the dialect. */
const IGNORED_ATTRIBUTES = new Set(['noinline', 'optnone', 'noduplicate', 'nodebug', 'annotate']);

const GROUP_SIZES = ['reqd_work_group_size', 'max_work_group_size'];

export function isAttributeKeyword(token: Token | undefined): boolean {
  return token?.text === '__attribute__' || token?.text === '__attribute';
}

/** The position of the last bracket of the `__attribute__((...))` that starts here, or -1 if none does. */
export function attributeEnd(tokens: readonly Token[], start: number): number {
  if (!isAttributeKeyword(tokens[start]) || tokens[start + 1]?.text !== '(' || tokens[start + 2]?.text !== '(')
    return -1;
  const inner = closerOf(tokens, start + 2);
  return inner >= 0 && tokens[inner + 1]?.text === ')' ? inner + 1 : -1;
}

/** Turns the vendor's names into annotations. Only those inside `__attribute__((...))` count. */
export function rewriteAttributes(tokens: readonly Token[], encoder: AnnotationEncoder, log: BuildLog): Token[] {
  const output: (Token | Token[])[] = [];
  const carriers = { file: [] as Token[][], function: [] as Token[][] };
  const braces: ('struct' | 'block')[] = [];
  let lastTwo = ['', ''];
  for (let position = 0; position < tokens.length; position++) {
    const token = tokens[position];
    const end = attributeEnd(tokens, position);
    if (end < 0) {
      output.push(token);
      if (token.text === '{') braces.push(lastTwo.includes('struct') || lastTwo.includes('union') ? 'struct' : 'block');
      else if (token.text === '}') braces.pop();
      else if (token.text === ';') output.push(...carriers.function.splice(0));
      lastTwo = [lastTwo[1], token.text];
      continue;
    }
    for (const attribute of splitAtCommas(tokens.slice(position + 3, end - 1))) {
      const name = attribute[0].text.replace(/^__(.+)__$/, '$1');
      const given = splitAtCommas(attribute.slice(2, -1));
      const values = GROUP_SIZES.includes(name) ? given.map(unusedDimensionAsOne) : given;
      noteIfNoEffect(name, `the attribute '${name}'`, attribute[0], log);
      if (name === 'opencl_unroll_hint') {
        output.push(
          tokensAt(
            `#pragma unroll ${values
              .flat()
              .map(({ text }) => text)
              .join(' ')}`,
            token,
          ),
        );
      } else if (name === 'reqd_work_group_size' && values.length > 0 && isWellFormed(attribute)) {
        const sizes = [...values, ...Array.from({ length: 3 - values.length }, () => tokensAt('1', token))];
        const list = sizes.flatMap((size, index) => [...tokensAt(index === 0 ? '(' : ',', token), ...size]);
        output.push(asAttribute([attribute[0], ...list, ...tokensAt(')', token)], token));
      } else if (!VENDOR_ATTRIBUTES.has(name) || !isWellFormed(attribute)) {
        if (!IGNORED_ATTRIBUTES.has(name)) output.push(asAttribute(attribute, token));
      } else if (braces.at(-1) === 'struct') {
        noteNoEffect(`the attribute '${name}' on a struct's member`, attribute[0], log);
      } else {
        const scope = braces.length === 0 ? 'file' : 'function';
        const encoded = encoder.encode(name, values.map(toArgument), attribute[0], scope);
        output.push(encoded.attribute);
        carriers[scope].push(encoded.carrier);
      }
    }
    position = end;
  }
  return [...output, ...carriers.file].flat();
}

/** The vendor's compiler takes a size of 0 for the second and third dimensions. */
function unusedDimensionAsOne(size: Token[], dimension: number): Token[] {
  return dimension === 0 ? size : [...tokensAt('(', size[0]), ...size, ...tokensAt(') ? : 1', size[0])];
}

function isWellFormed(attribute: Token[]): boolean {
  return attribute.length === 1 || (attribute[1].text === '(' && closerOf(attribute, 1) === attribute.length - 1);
}

function toArgument(value: Token[]): Argument {
  const isString = value.every((token) => token.text.startsWith('"'));
  return isString ? value.map((token) => token.text.slice(1, -1)).join('') : value;
}
