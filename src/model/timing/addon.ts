import { loadAddon } from '../../support/addon-loader.js';

/** native/addon/dispatch.h documents these. All times are in cycles. */
export interface GroupCost {
  fixed: number;
  loops: number;
}

export interface Workload {
  groups: number;
  units: number;
  queueDepth: number;
  groupsInFlight: number;
  bundles: number;
  capacity: number;
  depth: number;
  issue: GroupCost;
  residency: GroupCost;
  itemLatency: GroupCost;
  loopWork: Float64Array;
}

export interface UnitTotals {
  groups: number;
  issue: number;
  busy: number;
  end: number;
}

/** native/addon/port.h documents these. */
export interface PortShape {
  lanes: 'single' | 'coalesced' | 'shared' | 'separate' | 'gathered';
  laneCount: number;
  requestBytes: number;
  groupItems: number;
  interleavedItems: number;
  cacheBytes: number;
}

export interface DramShape {
  wordBytes: number;
  banks: number;
  interleaveBytes: number;
  rowBytes: number;
  openRows: number;
}

export interface PortTrace {
  requests: number;
  touchedWords: number;
  words: number;
  successions: number;
  jumps: number;
  sameBankJumps: number;
  rowMisses: number;
  rowConflicts: number;
}

export interface Addon {
  dispatchSample(workload: Workload, count: number): UnitTotals[];
  dispatchFirst(workload: Workload, count: number): { unit: number; start: number; end: number }[];
  tracePort(sample: { addresses: Float64Array; items: Float64Array }, port: PortShape, dram: DramShape): PortTrace;
}

let loaded: Addon | undefined;

/** The model's hot loops, loaded when the first kernel is timed. */
export function addon(): Addon {
  loaded ??= loadAddon() as Addon;
  return loaded;
}
