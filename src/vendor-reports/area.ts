import { sumOf } from '../support/collections.js';
import { asList, asNode, asNumber, asText, childrenOf, type Node } from './nodes.js';
import type { VendorArea } from './types.js';

/** Fitted to the logic percentages of the vendor's reports. An MLAB is 20 ALUTs. */
const ALMS_FOR_AN_ALUT = 0.425;
const ALMS_FOR_A_REGISTER = 0.2725;

/** The columns of `area.json`: ALUTs, registers, RAM blocks, DSP blocks and perhaps MLABs. */
function columnsOf(node: Node): number[] {
  const stated = asList(node.total ?? node.total_kernel_resources ?? node.data);
  if (stated.length > 0) return stated.map((value) => (typeof value === 'number' ? value : 0));
  const parts = childrenOf(node).map(columnsOf);
  return [0, 1, 2, 3, 4].map((column) => sumOf(parts, (part) => part[column] ?? 0));
}

export function estimateOf(node: Node | undefined): VendorArea | undefined {
  const [aluts = 0, registers = 0, ramBlocks = 0, dsps = 0, mlabs = 0] = columnsOf(node ?? {});
  const alms = Math.round(ALMS_FOR_AN_ALUT * (aluts + 20 * mlabs) + ALMS_FOR_A_REGISTER * registers);
  return aluts > 0 ? { alms, ramBlocks: Math.round(ramBlocks), dsps: Math.round(dsps) } : undefined;
}

/** The compiler gives the board's own logic as two ALUTs for each ALM. */
export function boardAreaOf(area: Node): VendorArea | undefined {
  const parts = childrenOf(area).flatMap((child) => [child, ...childrenOf(child)]);
  const board = parts.find(({ name }) => name === 'Board interface');
  const [aluts = 0, , ramBlocks = 0, dsps = 0] = columnsOf(board ?? {});
  return aluts > 0 ? { alms: Math.round(aluts / 2), ramBlocks, dsps } : undefined;
}

export interface Fit {
  clockMhz: number | undefined;
  design: VendorArea | undefined;
  kernels: Map<string, VendorArea>;
}

function areaFrom(figures: unknown[]): VendorArea | undefined {
  const [alms, ramBlocks = 0, dsps = 0] = figures.map(asNumber);
  return alms ? { alms: Math.round(alms), ramBlocks, dsps } : undefined;
}

/** Quartus's results, from `quartus.json` and `acl_quartus_report.txt`. Either may be missing or hold placeholders. */
export function readFit(quartus: Node, summary = ''): Fit {
  const labelled = (label: string): string | undefined => new RegExp(`^(?:${label}):(.*)`, 'm').exec(summary)?.[1];
  const [clock = {}] = childrenOf(asNode(quartus.quartusFitClockSummary));
  const usage = asNode(quartus.quartusFitResourceUsageSummary);
  const columns = asList(usage.columns).map(asText).slice(1);
  const kernels = new Map<string, VendorArea>();
  for (const row of childrenOf(usage)) {
    const column = (name: string): unknown => asList(row.data)[columns.findIndex((title) => title.startsWith(name))];
    const area = areaFrom([row.alm ?? column('ALM'), row.ram ?? column('RAM'), row.dsp ?? column('DSP')]);
    if (area) kernels.set(asText(row.name), area);
  }
  const clockMhz = asNumber(labelled('Actual clock freq') ?? clock['kernel clock'] ?? asList(clock.data)[0]);
  return {
    clockMhz: clockMhz ? Math.round(clockMhz * 100) / 100 : undefined,
    design: areaFrom(['Logic utilization', 'RAM blocks|M[12]0K blocks', 'DSP blocks'].map(labelled)),
    kernels,
  };
}
