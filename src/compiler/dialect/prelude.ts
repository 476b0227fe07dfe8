import { REQUESTED_UNITS, type UnitRequest } from '../ir/types.js';
import type { Token } from '../source/tokens.js';
import { NUMBER_CARRIER } from './annotation.js';
import { LOCAL_ADDRESS } from './function-variables.js';
import { PIPE_DECLARATION, PIPE_MACROS, PIPE_TYPE } from './pipes.js';

/** The functions that channel calls become. Each takes the channel's address and the address of an item. */
export const CHANNEL_FUNCTIONS = new Map<string, { direction: 'read' | 'write'; blocking: boolean }>([
  ['__fpgacl_read', { direction: 'read', blocking: true }],
  ['__fpgacl_write', { direction: 'write', blocking: true }],
  ['__fpgacl_try_read', { direction: 'read', blocking: false }],
  ['__fpgacl_try_write', { direction: 'write', blocking: false }],
]);

// `nomerge` stops the optimiser from folding calls on two channels into one call on a computed channel.
const CHANNEL_DECLARATIONS = [...CHANNEL_FUNCTIONS].map(
  ([name, { blocking }]) =>
    `__attribute__((nomerge)) ${blocking ? 'void' : 'int'} ${name}(volatile __constant void *, __attribute__((noescape)) void *);`,
);

function channelMacros(vendor: string): string[] {
  const item = '__typeof_unqual__(c)';
  return [
    `read_channel_${vendor}(c) ({ ${item} __in; __fpgacl_read(&(c), &__in); __in; })`,
    `read_channel_nb_${vendor}(c, valid) ({ ${item} __in; *(valid) = __fpgacl_try_read(&(c), &__in) != 0; __in; })`,
    `write_channel_${vendor}(c, ...) ({ ${item} __out = (__VA_ARGS__); __fpgacl_write(&(c), &__out); })`,
    `write_channel_nb_${vendor}(c, ...) ({ ${item} __out = (__VA_ARGS__); (bool)__fpgacl_try_write(&(c), &__out); })`,
  ];
}

/** The call on a global pointer reaches the IR reader, which marks the address. Other memories have no choice of unit. */
const UNIT_DECLARATIONS = [
  '__attribute__((overloadable, const)) __global void *__fpgacl_unit(const volatile __global void *, int, long);',
  ...['__local', '__constant', '__private'].map(
    (space) =>
      `static inline __attribute__((overloadable)) ${space} void *__fpgacl_unit(const volatile ${space} void *__p, int __k, long __b) { return (${space} void *)__p; }`,
  ),
];

function throughUnit(kind: UnitRequest['kind'], cacheBytes = '0'): string {
  return `(*(__typeof__(&*(p)))__fpgacl_unit((p), ${REQUESTED_UNITS.indexOf(kind)}, ${cacheBytes}))`;
}

const MACROS = [
  ...channelMacros('intel'),
  ...channelMacros('altera'),
  ...PIPE_MACROS,
  `__pipelined_load(p) ${throughUnit('pipelined')}`,
  `__prefetching_load(p) ${throughUnit('prefetching')}`,
  `__burst_coalesced_load(p) ${throughUnit('burst-coalesced')}`,
  `__burst_coalesced_cached_load(p, bytes) ${throughUnit('burst-coalesced', '(bytes)')}`,
  `__pipelined_store(p, ...) ((void)(${throughUnit('pipelined')} = (__VA_ARGS__)))`,
  `__burst_coalesced_store(p, ...) ((void)(${throughUnit('burst-coalesced')} = (__VA_ARGS__)))`,
  '__fpga_reg(...) (__VA_ARGS__)',
  // Async copies finish at once, so their events need no storage.
  'wait_group_events(count, events) ((void)(count), (void)(events), barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))',
];

/** Definitions of those of the vendor's built-ins that the program names. */
export function preludeFor(tokens: readonly Token[]): string {
  const words = new Set(tokens.map((token) => token.text));
  const macros = MACROS.filter((macro) => words.has(macro.slice(0, macro.indexOf('('))));
  return [
    '# 1 "<built-in>" 3',
    '#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable',
    '#pragma OPENCL EXTENSION cl_khr_fp16 : enable',
    ...CHANNEL_DECLARATIONS,
    ...(words.has(PIPE_TYPE) ? [PIPE_DECLARATION] : []),
    `__local void *${LOCAL_ADDRESS}(volatile __constant void *);`,
    `void ${NUMBER_CARRIER}(long, ...);`,
    ...(words.has('get_compute_id') ? ['__attribute__((overloadable, const)) size_t get_compute_id(uint);'] : []),
    ...(macros.some((macro) => macro.includes('__fpgacl_unit')) ? UNIT_DECLARATIONS : []),
    ...macros.map((macro) => `#define ${macro}`),
    '# 1 "<built-in>"',
  ].join('\n');
}
