import type { TimeCause } from '../types.js';

type Advice = Partial<Record<TimeCause['id'], string>>;

const ANY_BOARD: Advice = {
  launch: 'Give each launch more work.',
  'pipeline-fill': 'Give each launch more work.',
  'memory-bandwidth': 'Move fewer bytes: reuse data from local memory, or use narrower types.',
  'memory-waste': 'Have consecutive work-items or iterations touch consecutive, aligned addresses.',
  'memory-locality': 'Use fewer, wider streams of consecutive addresses, or stage tiles in local memory.',
  atomics: 'Gather results in local or private memory, and update global memory once for each group.',
  'idle-units': 'Give every compute unit work, or build fewer of them.',
  contention: 'Run fewer commands at once, or put their buffers in different banks.',
};

/** What to try against each bottleneck. */
export const ADVICE: Record<'fpga' | 'gpu', Advice> = {
  fpga: {
    ...ANY_BOARD,
    issue: 'Do more in each cycle: vector types, unrolling or, in an NDRange, up to 16 SIMD lanes.',
    'loop-dependence': 'Break the dependence, or give the loop more work-items to take turns with.',
    'local-memory': 'Make fewer accesses to each local array in one pass, or spread it over banks.',
    barriers: 'Use larger work-groups or fewer barriers.',
    channels: 'Speed up the stage that sets the pace.',
  },
  gpu: {
    ...ANY_BOARD,
    'idle-units': 'Launch more work-groups.',
    latency: 'Launch more work-items, or give each of them independent work.',
  },
};
