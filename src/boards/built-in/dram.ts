import type { DramTimings } from '../board.js';

/** JEDEC JESD79-3, speed bin 11-11-11, for 4 Gbit chips with 1 KiB pages. */
export const DDR3_1600_TIMINGS: DramTimings = {
  tRCD: 13.75,
  tRP: 13.75,
  tRAS: 35,
  tWR: 15,
  tRRD: 6,
  tFAW: 30,
  tRFC: 260,
  tREFI: 7800,
  controllerNs: 150,
  requestNs: 0,
  partialWriteNs: 0,
};
