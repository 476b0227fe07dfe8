import { loadAddon } from '../../../support/addon-loader.js';
import type { Spec } from './spec.js';

/** Where the cycles of compute units went. `interval` is an II above 1, and `latency` a loop that is not full. */
export const STALLS = ['issue', 'interval', 'memory', 'atomics', 'barrier', 'latency', 'idle', 'fill'] as const;
export type Stall = (typeof STALLS)[number];

// In the orders of native/addon/meter.h.
const LEVEL_COUNTS = [...STALLS, 'passes', 'held'] as const;
const UNIT_COUNTS = ['requests', 'touchedWords', 'words', 'bursts', 'stall'] as const;
const BANK_COUNTS = ['dataPs', 'overheadPs', 'bursts', 'rowMisses'] as const;
const COMPUTE_UNIT_COUNTS = ['groups', 'busy'] as const;
const GROUP_FIELDS = ['group', 'unit', 'start', 'end'] as const;

type Row<Names extends readonly string[]> = Record<Names[number], number>;
export type LevelCounts = Row<typeof LEVEL_COUNTS>;
export type UnitCounts = Row<typeof UNIT_COUNTS>;
export type BankCounts = Row<typeof BANK_COUNTS>;

/** All counts are for the whole launch, and summed over compute units. */
export interface SimulationResult {
  cycles: number;
  passes: number;
  /** The steps of parts that the simulation took. */
  steps: number;
  isExtrapolated: boolean;
  /** The groups of the launch, or the pieces that very large ones were simulated as. */
  dispatchedGroups: number;
  levels: LevelCounts[];
  units: UnitCounts[];
  banks: BankCounts[];
  computeUnits: Row<typeof COMPUTE_UNIT_COUNTS>[];
  /** The first groups that were simulated to their end. */
  groups: Row<typeof GROUP_FIELDS>[];
}

type Tables = 'levels' | 'units' | 'banks' | 'computeUnits' | 'groups';

interface Addon {
  simulate(spec: Spec): Omit<SimulationResult, Tables> & Record<Tables, Float64Array>;
}

let addon: Addon | undefined;

export function simulate(spec: Spec): SimulationResult {
  addon ??= loadAddon() as Addon;
  const result = addon.simulate(spec);
  return {
    ...result,
    levels: rowsOf(result.levels, LEVEL_COUNTS),
    units: rowsOf(result.units, UNIT_COUNTS),
    banks: rowsOf(result.banks, BANK_COUNTS),
    computeUnits: rowsOf(result.computeUnits, COMPUTE_UNIT_COUNTS),
    groups: rowsOf(result.groups, GROUP_FIELDS),
  };
}

function rowsOf<Name extends string>(values: Float64Array, names: readonly Name[]): Record<Name, number>[] {
  return Array.from({ length: values.length / names.length }, (_, index) => {
    const row = {} as Record<Name, number>;
    for (const [column, name] of names.entries()) row[name] = values[index * names.length + column];
    return row;
  });
}
