import { fileURLToPath } from 'node:url';
import type { ValidationCase } from '../case.js';

const PUBLISHED_FLOATS = 1e8;
const FLOATS = 1e6;
const ARRAYS = { copy: 2, scale: 2, add: 3, triad: 3 };
const CREDIT = 'Paderborn Center for Parallel Computing (stream-fpga, HPCC_FPGA)';

/** MB/s in the order of `ARRAYS`. */
const ROWS = [
  { board: 'p385a_sch_ax115', sdk: '17.1', interleaved: true, clockMhz: 341.06, rates: [26768, 27112, 28840, 28849] },
  { board: 'p385a_sch_ax115', sdk: '17.1', interleaved: false, clockMhz: 342.93, rates: [15554, 32581, 23445, 23370] },
  { board: 'p520_hpc_sg280l', sdk: '18.0', interleaved: true, clockMhz: 276.77, rates: [35131, 35139, 52706, 48802] },
  { board: 'p520_hpc_sg280l', sdk: '18.0', interleaved: false, clockMhz: 372.16, rates: [31992, 32021, 48009, 48006] },
  { board: 'p520_hpc_sg280l', sdk: '19.1', interleaved: true, clockMhz: 255.68, rates: [32597, 32603, 48573, 47424] },
  { board: 'p520_hpc_sg280l', sdk: '19.1', interleaved: false, clockMhz: 342.93, rates: [32642, 32660, 48980, 48974] },
  { board: 'pac_s10_dc', sdk: '19.3', interleaved: true, clockMhz: 244.37, rates: [31109, 31144, 46705, 46696] },
  { board: 'pac_s10_dc', sdk: '19.3', interleaved: false, clockMhz: 313.28, rates: [29244, 28045, 42088, 41905] },
];

const loops = ROWS.flatMap(({ board, sdk, interleaved, clockMhz, rates }) =>
  Object.entries(ARRAYS).map(([kernel, arrays], index): ValidationCase => {
    const buffers = [1, 2, 3].map((bank) => ({ buffer: FLOATS * 4, bank }));
    return {
      name: `STREAM ${kernel}, ${board}, SDK ${sdk}, ${interleaved ? 'interleaved' : 'in banks'}`,
      family: 'STREAM',
      board,
      credit: CREDIT,
      work: {
        kind: 'kernels',
        source: fileURLToPath(new URL('stream.cl', import.meta.url)),
        options: interleaved ? '' : '-no-interleaving=default',
        launches: () => [{ kernel, global: [1], local: [1], arguments: [...buffers, 3, FLOATS] }],
        timing: 'wall',
        scale: PUBLISHED_FLOATS / FLOATS,
      },
      measured: { ns: (arrays * PUBLISHED_FLOATS * 4 * 1000) / rates[index], clockMhz },
    };
  }),
);

const UPDATES = 2 ** 19;
const TABLE_ENTRIES = 2 ** 22;

const randomUpdates: ValidationCase = {
  name: 'random updates, two replicas',
  family: 'random updates',
  board: 'p385a_sch_ax115',
  credit: CREDIT,
  work: {
    kind: 'kernels',
    source: fileURLToPath(new URL('random-updates.cl', import.meta.url)),
    options: '-no-interleaving=default',
    launches: () =>
      [0, 1].map((replica) => ({
        kernel: `update_${replica}`,
        global: [1],
        local: [1],
        arguments: [{ buffer: TABLE_ENTRIES * 8, bank: replica + 1 }, TABLE_ENTRIES - 1, UPDATES],
      })),
    timing: 'wall',
    concurrent: true,
  },
  // Only the rate was published: 92.3 million updates a second.
  measured: { ns: (2 * UPDATES) / 0.0923, clockMhz: 217.67 },
};

/** Intel's vector add example, whose clock was not published. */
const vectorAdd: ValidationCase = {
  name: 'vector add, pac_a10',
  family: 'vector add',
  board: 'pac_a10',
  credit: 'Intel document 683831',
  work: {
    kind: 'kernels',
    source: fileURLToPath(new URL('../../host-examples/thread-2-vector-add/vector_add.cl', import.meta.url)),
    options: '',
    launches: () => [{ kernel: 'vector_add', global: [1e6], arguments: [1, 2, 3].map(() => ({ buffer: 4e6 })) }],
    timing: 'events',
  },
  measured: { ns: 3.711e6 },
};

export const streamCases: ValidationCase[] = [...loops, randomUpdates, vectorAdd];
