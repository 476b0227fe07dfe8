import type { FpgaBoard, FpgaFamily } from '../../boards/board.js';
import type { DesignOptions } from './types.js';

/** The last release of the vendor's OpenCL compiler. */
const NEWEST_RELEASE = 22.4;

/** One operator on one element. A latency under 1 is the share of a clock period that plain logic takes. */
export interface Cost {
  latency: number;
  alms: number;
  dsps: number;
}

export type FloatOperator = 'add' | 'multiply' | 'divide' | 'root' | 'exponential' | 'trigonometric' | 'power';
type FloatCosts = Record<FloatOperator, Cost>;

/** What the operations of one chip family cost. docs/area.md lists the source of each figure. */
export interface Technology {
  /** The compiler's release, such as 17.1. */
  release: number;
  float: FloatCosts;
  double: FloatCosts;
  /** The DSP blocks add floats, so one block does a multiply-add, or accumulates in one cycle. */
  hardFloat: boolean;
  integerMultiplyLatency: number;
  /** The stages that the compiler gives a global load. They set the II that it reports for a dependence through memory. */
  scheduledLoadLatency: number;
  /** What a load takes in an empty pipeline, where it passes those stages' FIFOs at once. */
  loadLatency: number;
  scheduledWriteAckLatency: number;
  writeAckLatency: number;
  ramLoadLatency: number;
  ramStoreLatency: number;
  /** Whether RAM blocks run at twice the kernel clock, for four ports, without being asked to. */
  doublePumps: boolean;
  /** Whether the compiler of the family's day has streaming load and store units. */
  streams: boolean;
  /** Whether it merges a work-item's neighbouring global accesses when SIMD lanes lie between one and the next. */
  mergesInterleaved: boolean;
  /** Iterations that start before a loop knows that it has ended. */
  speculatedIterations: number;
}

function cost(latency: number, alms: number, dsps: number): Cost {
  return { latency, alms, dsps };
}

/** Latencies and DSPs up to `exponential` are from the vendor's Stratix V output. The rest is assumed. */
const SOFT_FLOAT: FloatCosts = {
  add: cost(8, 330, 0),
  multiply: cost(5, 90, 1),
  divide: cost(14, 300, 5),
  root: cost(11, 180, 2),
  exponential: cost(16, 450, 9),
  trigonometric: cost(36, 1300, 7),
  power: cost(46, 1500, 11),
};

const HARD_FLOAT: FloatCosts = {
  add: cost(3, 0, 1),
  multiply: cost(3, 0, 1),
  divide: cost(18, 280, 4),
  root: cost(11, 130, 2),
  exponential: cost(22, 350, 7),
  trigonometric: cost(40, 1100, 7),
  power: cost(56, 1200, 12),
};

/** The adder's latency gives the II of 11 in the vendor's Best Practices Guide. The rest is assumed. */
const DOUBLE: FloatCosts = {
  add: cost(10, 800, 0),
  multiply: cost(8, 250, 4),
  divide: cost(36, 1100, 14),
  root: cost(30, 700, 8),
  exponential: cost(34, 1700, 16),
  trigonometric: cost(60, 4000, 24),
  power: cost(90, 4500, 32),
};

type Family = Omit<Technology, 'release'>;

const STRATIX_V: Family = {
  float: SOFT_FLOAT,
  double: DOUBLE,
  hardFloat: false,
  integerMultiplyLatency: 3,
  scheduledLoadLatency: 160,
  // Fitted: a lone work-item of Spector's histogram takes 87 cycles an element.
  loadLatency: 77,
  scheduledWriteAckLatency: 160,
  // Fitted: Spector's merge sort takes 118 cycles an iteration, as an NDRange and as a single work-item.
  writeAckLatency: 38,
  ramLoadLatency: 4,
  // Fitted: Spector's histogram has an II of 7, and of 14 when unrolled twice.
  ramStoreLatency: 2.7,
  doublePumps: true,
  streams: true,
  // Fitted: at SIMD 2, each column of Spector's matrix product costs a load unit and a store unit.
  mergesInterleaved: false,
  speculatedIterations: 0,
};

const ARRIA_10: Family = {
  ...STRATIX_V,
  float: HARD_FLOAT,
  hardFloat: true,
  loadLatency: 100,
  streams: false,
  mergesInterleaved: true,
};

const TECHNOLOGIES: Record<FpgaFamily, Family> = {
  'cyclone-v': { ...STRATIX_V, loadLatency: 50 },
  'stratix-v': STRATIX_V,
  'arria-10': ARRIA_10,
  'stratix-10': {
    ...ARRIA_10,
    float: { ...HARD_FLOAT, multiply: cost(5, 0, 1) },
    integerMultiplyLatency: 5,
    scheduledLoadLatency: 250,
    loadLatency: 150,
    scheduledWriteAckLatency: 60,
    ramLoadLatency: 5,
    ramStoreLatency: 1,
    doublePumps: false,
    speculatedIterations: 2,
  },
};

export function technologyOf(board: FpgaBoard, options: DesignOptions): Technology {
  // A board file may name its release in words.
  const release = options.release ?? (Number.parseFloat(board.sdkVersion) || NEWEST_RELEASE);
  return { ...TECHNOLOGIES[board.family], release };
}
