import type { ValidationCase } from './case.js';

const [KIB, MIB] = [2 ** 10, 2 ** 20];
const STREAM_BYTES = 4e8;
const CYCLONE_TEST = 'boardtest log in thinkoco/c5soc_opencl_rte';
const BOARD_TEST = 'oneAPI board_test log, 2022';
const DIAGNOSE = "a user's aocl diagnose log";
const PADERBORN = 'Paderborn Center for Parallel Computing (stream-fpga)';

/** The board, who measured it, the bytes, and MB/s to and from the device. */
const TRANSFERS: [string, string, number, number, number][] = [
  ['pac_a10', DIAGNOSE, 512 * KIB, 2059, 2520],
  ['pac_a10', DIAGNOSE, 8 * MIB, 5628, 3873],
  ['pac_a10', DIAGNOSE, 256 * MIB, 6823, 5982],
  ['pac_s10_dc', BOARD_TEST, 32 * KIB, 429, 837],
  ['pac_s10_dc', BOARD_TEST, 512 * KIB, 2183, 3274],
  ['pac_s10_dc', BOARD_TEST, 8 * MIB, 4412, 4660],
  ['de10_standard_sharedonly', CYCLONE_TEST, 32 * KIB, 83.7, 52.2],
  ['de10_standard_sharedonly', CYCLONE_TEST, 8 * MIB, 112, 56.8],
  ['p385a_sch_ax115', PADERBORN, STREAM_BYTES, 6419, 6357],
  ['p520_hpc_sg280l', PADERBORN, STREAM_BYTES, 6330, 6316],
];

const LAUNCH_INTERVALS: [string, string, number][] = [
  ['de10_standard_sharedonly', CYCLONE_TEST, 200_700],
  ['pac_s10_dc', BOARD_TEST, 14_900],
];

/** Each board's own constants come from these, so they check the plumbing and the form of the model, and no more. */
export const driverCases: ValidationCase[] = [
  ...TRANSFERS.flatMap(([board, credit, bytes, ...rates]) =>
    (['write', 'read'] as const).map((direction, index) => ({
      name: `${direction} ${bytes} bytes, ${board}`,
      family: 'transfers',
      board,
      credit,
      work: { kind: 'transfer' as const, direction, bytes },
      measured: { ns: (bytes * 1000) / rates[index] },
    })),
  ),
  ...LAUNCH_INTERVALS.map(([board, credit, ns]) => ({
    name: `launch interval, ${board}`,
    family: 'launch cost',
    board,
    credit,
    work: { kind: 'launch-interval' as const },
    measured: { ns },
  })),
];
