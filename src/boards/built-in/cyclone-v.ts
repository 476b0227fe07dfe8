import type { FpgaBoard } from '../board.js';
import { DIMM, GIB, SUBMIT_SOURCE } from './common.js';
import { DDR3_1600_TIMINGS } from './dram.js';

const BOARDTEST = 'the Cyclone V SoC boardtest log in github.com/thinkoco/c5soc_opencl_rte';
const DE1_SPEC = 'board_spec.xml in github.com/LeRatonLaveurSolitaire/A4-TP2_CPU_FPGA_OpenCL';
const NANO_SPEC = 'board_spec.xml in github.com/Er1cZ/Deploying_CNN_on_FPGA_using_OpenCL';

export const de10Standard: FpgaBoard = {
  kind: 'fpga',
  name: 'de10_standard_sharedonly',
  title: 'Terasic DE10-Standard',
  chip: 'Cyclone V 5CSXFC6',
  deviceName: 'de10_standard_sharedonly : Cyclone V SoC Development Kit',
  vendor: 'Intel(R) Corporation',
  sdkVersion: '18.1',
  family: 'cyclone-v',
  resources: { alms: 41_910, registers: 167_640, ramBlocks: 553, dsps: 112 },
  staticResources: { alms: 1080, registers: 1908, ramBlocks: 20, dsps: 0 },
  ramBlockBits: 10_240,
  groupQueueDepth: 4,
  memory: {
    bytes: GIB,
    banks: 1,
    wordBytes: 32,
    clockMhz: 200,
    burstWords: 16,
    interleaveBytes: 1024,
    latencyCycles: 240,
    blockingInterconnect: false,
    sharedWithHost: true,
    readEfficiency: 0.46,
    writeEfficiency: 0.375,
    rowBytes: 4096,
    openRows: 8,
    rowMissNs: DIMM.rowMissNs,
    turnaroundNs: DIMM.turnaroundNs,
    dram: DDR3_1600_TIMINGS,
  },
  link: {
    description: 'memory shared with the ARM cores',
    alignmentBytes: 1,
    fullDuplex: false,
    write: { fixedNs: 88_000, bytesPerNs: 0.112, unalignedBytesPerNs: 0.112 },
    read: { fixedNs: 86_000, bytesPerNs: 0.06, unalignedBytesPerNs: 0.06 },
  },
  driver: { callNs: 5000, submitNs: 100_000, launchNs: 200_700, reprogramNs: 500e6 },
  sources: {
    deviceName: 'Assumed, after its sibling de1soc_sharedonly',
    resources: 'A Quartus summary of the 5CSEBA6, which has the same fabric',
    staticResources: 'board_spec.xml of the VGA variant in github.com/thinkoco/c5soc_opencl',
    ramBlockBits: 'An M10K block, by Intel’s device handbook',
    groupQueueDepth: 'acl_id_iterator.v in the hardware library that aoc emits',
    memory: 'board_spec.xml of the VGA variant in github.com/thinkoco/c5soc_opencl',
    'memory.burstWords': 'Assumed, as on the PCIe boards',
    'memory.interleaveBytes': 'Assumed; it has no effect with one bank',
    'memory.blockingInterconnect': 'Assumed; it has no effect with one bank',
    'memory.readEfficiency': `Fitted to 2,940 MB/s in ${BOARDTEST}`,
    'memory.writeEfficiency': `Fitted to 2,400 MB/s in ${BOARDTEST}`,
    'memory.rowBytes': 'Assumed: two x16 DDR3 chips with 2 KiB pages',
    'memory.openRows': 'Assumed: the eight banks of a DDR3 chip',
    'memory.dram': 'Assumed, as on the DE5-Net',
    'memory.rowMissNs': 'Assumed, as on the 385A',
    'memory.turnaroundNs': 'Assumed, as on the 385A',
    link: `Fitted to the transfers up to 8 MiB in ${BOARDTEST}`,
    'link.alignmentBytes': 'Assumed: the processor copies, so there is no DMA to miss',
    'link.fullDuplex': 'Assumed: one thread of the host does the copying',
    'driver.launchNs': `Fitted to the interval between empty kernels in ${BOARDTEST}`,
    'driver.submitNs': SUBMIT_SOURCE,
    'driver.callNs': 'Assumed: ten times a desktop processor’s',
    'driver.reprogramNs': 'Assumed',
  },
};

export const de1Soc: FpgaBoard = {
  ...de10Standard,
  name: 'de1soc_sharedonly',
  title: 'Terasic DE1-SoC',
  chip: 'Cyclone V 5CSEMA5',
  deviceName: 'de1soc_sharedonly : Cyclone V SoC Development Kit',
  resources: { alms: 32_070, registers: 128_280, ramBlocks: 397, dsps: 87 },
  sources: {
    ...de10Standard.sources,
    deviceName: 'The output of hello_world on a DE1-SoC',
    resources: 'Quartus summaries of the DE1-SoC',
    staticResources: DE1_SPEC,
    memory: DE1_SPEC,
  },
};

export const de10Nano: FpgaBoard = {
  ...de10Standard,
  name: 'de10_nano_sharedonly',
  title: 'Terasic DE10-Nano',
  chip: 'Cyclone V 5CSEBA6U23I7',
  deviceName: 'de10_nano_sharedonly : Cyclone V SoC Development Kit',
  sources: {
    ...de10Standard.sources,
    resources: 'A Quartus summary of the 5CSEBA6',
    staticResources: NANO_SPEC,
    memory: NANO_SPEC,
  },
};
