import type { SourceLocation } from '../../compiler/ir/types.js';
import { formatNumber } from '../../support/format.js';
import type { Area, Design, KernelDesign, LoadStoreUnit, LoopDesign, LoopLimit, OnChipMemory } from './types.js';

const RULE = `+${'-'.repeat(40)}+${'-'.repeat(27)}+`;
const SUMMARY_ROWS: [string, keyof Area][] = [
  ['Logic utilization', 'alms'],
  ['Memory blocks', 'ramBlocks'],
  ['DSP blocks', 'dsps'],
];

function placeOf(location: SourceLocation | undefined): string {
  return location ? `${location.file}:${location.line}` : 'an unknown line';
}

/** The box that the vendor's compiler prints, in its layout, since scripts read it. */
function formatResourceSummary({ area, available }: Design): string {
  const row = (left: string, right: string, middle = ';'): string =>
    `; ${left.padEnd(39)}${middle} ${right.padEnd(26)};`;
  const percent = (resource: keyof Area): string =>
    `${String(Math.round((100 * area[resource]) / available[resource])).padStart(4)}%`;
  return [
    `+${'-'.repeat(68)}+`,
    `; ${'Estimated Resource Usage Summary'.padEnd(67)};`,
    RULE,
    row('Resource', 'Usage', '+'),
    RULE,
    ...SUMMARY_ROWS.map(([name, resource]) => row(name, percent(resource))),
    RULE,
  ].join('\n');
}

function areaLines(design: Design): string[] {
  const rows: [string, Area][] = design.components.flatMap(({ name, area }, at) => [
    [name, area],
    // The board's own logic comes first, then the kernels.
    ...(design.kernels[at - 1]?.components ?? []).map((part): [string, Area] => [`  ${part.name}`, part.area]),
  ]);
  rows.push(['total', design.area], ['available', design.available]);
  const width = Math.max(...rows.map(([name]) => name.length));
  const line = (name: string, cells: string[]): string =>
    name.padEnd(width) + cells.map((cell) => cell.padStart(11)).join('');
  return [
    line('', ['ALMs', 'RAMs', 'DSPs']),
    ...rows.map(([name, { alms, ramBlocks, dsps }]) => line(name, [alms, ramBlocks, dsps].map(formatNumber))),
  ];
}

function causeOf({ description, locations }: LoopLimit): string {
  const lines = locations.map(({ line }) => line);
  return lines.length > 0 ? `${description} (${lines.length > 1 ? 'lines' : 'line'} ${lines.join(', ')})` : description;
}

function loopLines(loop: LoopDesign): string[] {
  if (loop.remainder) return [];
  const { schedule, ii, reportedIi, limit, slowLogic } = loop;
  const pace = {
    pipelined: `pipelined, II ${ii}${reportedIi ? ` (the vendor's report would say ${reportedIi})` : ''}`,
    serial: 'not pipelined',
    interleaved: `work-items interleaved, one every ${ii === 1 ? 'cycle' : `${ii} cycles`}`,
  };
  const facts = [pace[schedule], `latency ${loop.latencyCycles}`];
  if (loop.unrollFactor > 1) facts.push(`unrolled ${loop.unrollFactor} times`);
  if (loop.coalesced) facts.push('coalesced');
  if (loop.maxInterleaving > 1) facts.push(`${loop.maxInterleaving} invocations interleaved`);
  if (schedule === 'pipelined' && loop.maxConcurrency < Infinity)
    facts.push(`${loop.maxConcurrency} iterations at a time`);
  const details = [
    limit && `Because ${causeOf(limit)}.`,
    slowLogic &&
      `It makes the clock period ${slowLogic.periods.toFixed(1)} times the shortest, because ${causeOf(slowLogic.limit)}.`,
    limit?.advice ?? slowLogic?.limit.advice,
    ...loop.serialRegions.flatMap(({ blocks, limit }) => {
      const lines = loop.children.flatMap(({ header, location }) => (blocks.includes(header) && location?.line) || []);
      const extent = `the loop at line ${[...new Set(lines)].join(' and the loop at line ')}`;
      return [`One iteration at a time across ${extent}, because ${causeOf(limit)}.`, limit.advice];
    }),
    ...loop.children.flatMap(loopLines),
  ];
  return [
    `Loop at ${placeOf(loop.location)}: ${facts.join(', ')}`,
    ...details.flatMap((text) => (text ? `  ${text}` : [])),
  ];
}

function unitLine({ kernel }: KernelDesign, unit: LoadStoreUnit): string {
  const facts = [unit.kind, `${8 * unit.widthBytes} bits`, unit.pattern];
  if (!unit.aligned) facts.push('non-aligned');
  if (unit.cacheBytes > 0) facts.push(`${unit.cacheBytes / 1024} KiB cache`);
  if (unit.writeAck) facts.push('write-ack');
  if (unit.copies > 1) facts.push(`one for each of ${unit.copies} lanes`);
  const target = kernel.parameters[unit.argument ?? -1]?.name ?? 'global memory';
  return `${unit.direction === 'read' ? 'Load from' : 'Store to'} ${target} at ${placeOf(unit.location)}: ${facts.join(', ')}`;
}

function memoryLine(memory: OnChipMemory): string {
  const subject = `Memory ${memory.name} (${memory.space}, ${formatNumber(memory.bytes)} bytes)`;
  if (memory.implementation === 'registers') return `${subject}: registers`;
  if (memory.isShiftRegister)
    return `${subject}: shift register, ${memory.banks} x ${8 * memory.bankWidthBytes}-bit delay lines in RAM`;
  const facts = [`${memory.banks} x ${8 * memory.bankWidthBytes}-bit banks`];
  if (memory.replicas > 1) facts.push(`${memory.replicas} replicas`);
  if (memory.privateCopies > 1) facts.push(`${memory.privateCopies} private copies`);
  if (memory.doublePumped) facts.push('double-pumped');
  facts.push(memory.stallCycles > 1 ? `stalls for ${memory.stallCycles} cycles` : 'stall-free');
  return `${subject}: ${facts.join(', ')}`;
}

function kernelLines(design: KernelDesign): string[] {
  const style = design.style === 'ndrange' ? `NDRange, SIMD ${design.simd}` : 'single work-item';
  const units = design.attributes.find(({ attribute }) => attribute === 'num_compute_units');
  const differs = units && units.reported !== units.built ? ` (the vendor's report would say ${units.reported})` : '';
  const unrolled = design.kernel.unrollings.filter(({ complete }) => complete);
  const details = [
    `Compute units: ${design.computeUnits}${differs}`,
    `Pipeline depth: ${formatNumber(design.depthCycles)} cycles`,
    ...design.loops.filter(({ parent }) => !parent).flatMap(loopLines),
    ...unrolled.map(({ location, factor }) => `Loop at ${placeOf(location)}: fully unrolled, ${factor} times`),
    ...design.loadStoreUnits.filter(({ remainder }) => !remainder).map((unit) => unitLine(design, unit)),
    ...design.memories.map(memoryLine),
  ];
  return [
    `Kernel ${design.kernel.name}: ${style}${design.autorun ? ', autorun' : ''}`,
    ...details.map((line) => `  ${line}`),
  ];
}

/** What `aoc -report` prints. */
export function formatReport(design: Design): string {
  const channels = design.channels.map(({ variable, count, widthBytes, depth, implementation }) => {
    const fifos = `${count > 1 ? `${count} FIFOs, each ` : ''}${8 * widthBytes} bits wide and ${depth} deep`;
    return `Channel ${variable.name}: ${fifos}, in ${implementation === 'ram' ? 'RAM' : 'registers'}`;
  });
  const estimate = `${design.estimatedClockMhz} MHz, estimated`;
  const clock = design.clockPinned ? `${design.clockMhz} MHz, pinned (${estimate})` : estimate;
  const sections = [
    [formatResourceSummary(design)],
    areaLines(design),
    [`Kernel clock: ${clock}`],
    ...design.kernels.map(kernelLines),
    channels,
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}
