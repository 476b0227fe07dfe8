import type { Resources } from '../board.js';
import { controllerSources, DDR4_TIMINGS } from './dram.js';

export const MIB = 2 ** 20;
export const GIB = 2 ** 30;

export const ARRIA_10_GX1150: Resources = { alms: 427_200, registers: 1_708_800, ramBlocks: 2713, dsps: 1518 };
export const STRATIX_10_2800: Resources = { alms: 933_120, registers: 3_732_480, ramBlocks: 11_721, dsps: 5760 };

/** A 64-bit DDR3 or DDR4 bank behind Intel's quarter-rate controller. */
export const DIMM = {
  wordBytes: 64,
  burstWords: 16,
  blockingInterconnect: true,
  sharedWithHost: false,
  readEfficiency: 0.957,
  writeEfficiency: 0.957,
  rowBytes: 8192,
  openRows: 8,
  rowMissNs: 4.6,
  turnaroundNs: 5,
  dram: DDR4_TIMINGS,
};

/** Programmed I/O, a word at a time: writes are posted, while each read waits for its answer. */
export const UNALIGNED_WRITE = 0.1;
export const UNALIGNED_READ = 0.01;
export const CALL_NS = 500;

export const SUBMIT_SOURCE = 'Assumed: half of the launch cost';
const SLOW_PATH = 'Assumed: the driver falls back to programmed I/O, whose rate nobody has published';

/** Notes that hold for every PCIe FPGA board unless it has its own. */
export const PCIE_SOURCES = {
  ramBlockBits: 'An M20K block, by Intel’s device handbooks',
  groupQueueDepth: 'acl_id_iterator.v in the hardware library that aoc emits',
  'memory.readEfficiency': 'Fitted to one stream on the 385A (FPGAMemBench, Zohouri and Matsuoka 2019)',
  'memory.writeEfficiency': 'Fitted to a copy between two banks of the 385A (FPGAMemBench)',
  'memory.rowBytes': 'Assumed: eight x8 chips with 1 KiB pages',
  'memory.openRows': 'Assumed: the eight banks of a DDR3 chip',
  'memory.dram': 'Assumed: the usual JEDEC speed bin for this kind of DRAM',
  ...controllerSources('Assumed: the DE5-Net’s latency, with queues that are fitted to streams on the 385A'),
  'memory.rowMissNs': 'Fitted to random updates on the 385A (github.com/pc2/HPCC_FPGA)',
  'memory.blockingInterconnect':
    'Fitted: interleaved streams hold each other up on the 385A (FPGAMemBench), and not on the 520N',
  'memory.turnaroundNs': 'Fitted to reads and writes that share a bank on the 385A (FPGAMemBench)',
  'link.alignmentBytes': 'Intel’s reference PCIe board driver',
  'link.fullDuplex':
    'Intel’s runtime (acl_hal_mmd.cpp) takes drivers before 18.1 as half duplex; later ones are assumed full',
  'link.write.unalignedBytesPerNs': SLOW_PATH,
  'link.read.unalignedBytesPerNs': SLOW_PATH,
  'driver.submitNs': SUBMIT_SOURCE,
  'driver.callNs': 'Assumed',
  'driver.reprogramNs': 'Assumed: of the order that partial reconfiguration over PCIe takes',
};

/** What the DMA engine of Intel's later reference boards needs. */
export const KIT_ALIGNMENT_BYTES = 4;
