import type { BoardMemory } from '../../boards/board.js';
import type { AccessSample } from '../../exec/launch.js';
import { maxOf } from '../../support/collections.js';
import { product, ratio } from '../../support/numbers.js';
import type { LoadStoreUnit } from '../design/types.js';
import { addon, type PortShape, type PortTrace } from './addon.js';
import type { Stream } from './dram.js';
import type { Placement, PortActivity, TimedLaunch } from './types.js';

/** The most requests that a coalescer gathers into one burst: MAX_THREADS in Intel's load-store units. */
const REQUESTS_PER_BURST = 64;
/** The replay follows no more of one bulk copy than this. The rest of it is taken to go on in the same way. */
const TRACED_BYTES = 4096;
const SAMPLE_WINDOWS = 2;

/** What one load or store unit did over a launch, in all compute units together. */
export interface Port extends Stream {
  unit: LoadStoreUnit;
  requestedBytes: number;
  /** The words that its requests touched. It handles one a cycle, whether or not they reach memory. */
  touchedWords: number;
  /** The share of its bursts that one bank has to serve in a row, because its stride passes over the others. */
  sameBankShare: number;
  rowConflicts: number;
}

/** How the hardware runs the work-items that reach a port. */
export interface PortContext extends Omit<PortShape, 'requestBytes'> {
  groups: number;
  busyUnits: number;
  /** How many groups go round the loop that holds the port together. */
  groupsTogether: number;
}

/** The ports that were used, with their traffic scaled up from the sampled addresses to the whole launch. */
export function portsOf(
  launch: TimedLaunch,
  memory: BoardMemory,
  contextOf: (unit: LoadStoreUnit) => PortContext,
): Port[] {
  const { accesses } = launch.profile;
  const samples = new Map(accesses.map((sample) => [`${sample.instruction.index} ${sample.direction}`, sample]));
  return launch.kernel.loadStoreUnits
    .filter((unit) => entriesTo(unit, launch) > 0)
    .map((unit) => {
      const sample = samples.get(`${unit.instructions[0].index} ${unit.direction}`);
      return measure(unit, sample?.offsets.length ? sample : undefined, launch, memory, contextOf(unit));
    });
}

/** Merged accesses may each have a guard of their own, and one request serves whichever of them take part. */
function entriesTo({ instructions }: LoadStoreUnit, { profile }: TimedLaunch): number {
  return maxOf(instructions, ({ block }) => profile.blockCounts[block.index]);
}

function measure(
  unit: LoadStoreUnit,
  sample: AccessSample | undefined,
  launch: TimedLaunch,
  memory: BoardMemory,
  context: PortContext,
): Port {
  const argument = unit.argument ?? sample?.arguments.find((index) => index >= 0);
  const placement = argument === undefined ? undefined : launch.placements[argument];
  const { op } = unit.instructions[0];
  const bulk = op === 'copy' || op === 'fill' || op === 'groupCopy';
  const requestBytes = Math.max(1, bulk && sample ? sample.bytes : unit.widthBytes);
  const shape: PortShape = { ...context, requestBytes: Math.min(requestBytes, TRACED_BYTES) };
  if (bulk && context.lanes !== 'gathered') shape.lanes = 'separate';

  const replayed = sample && replay(sample, launch, shape, memory, placement);
  const entries = entriesTo(unit, launch) / (op === 'groupCopy' ? product(launch.range.local) : 1);
  const requests = entries / lanesPerRequest(shape, ratio(sample?.offsets.length ?? 0, replayed?.requests ?? 0));
  // A window can hold too few requests to show how one follows another.
  const trace = replayed?.successions ? replayed : expectedTrace(unit, shape, memory);
  const scale = (requests / trace.requests) * (requestBytes / shape.requestBytes);
  const copies = context.busyUnits * (shape.lanes === 'separate' ? shape.laneCount : 1);

  const sent = Math.max(1, trace.words * scale, context.cacheBytes > 0 ? 0 : requests / REQUESTS_PER_BURST);
  // Groups beside the sampled ones fetch words that these need, or else keep other banks busy.
  const company = unseenGroups(sample, context);
  const sharers = unit.sameAcrossGroups && context.cacheBytes > 0 ? company : 1;
  const missed = afterCache(sent / sharers, placement, copies, context.cacheBytes, memory);
  // Neighbouring groups go to different units, so neither a word nor a burst carries over from one to the next.
  const groupBreaks = context.busyUnits > 1 ? Math.min(context.groups, requests, missed * context.busyUnits) : 0;
  const words = Math.max(missed, groupBreaks);

  const perSuccession = (requests / trace.successions) * (missed / sent);
  const bursts = burstsOf(words, requests, Math.max(trace.jumps * perSuccession, groupBreaks), memory);
  return {
    unit,
    argument,
    direction: unit.direction,
    bank: placement?.bank,
    copies,
    requestedBytes: requestBytes * (shape.lanes === 'coalesced' ? entries / shape.laneCount : requests),
    touchedWords: trace.touchedWords * scale,
    words,
    bursts,
    rowMisses: Math.min(bursts, trace.rowMisses * perSuccession),
    rowConflicts: Math.min(bursts, trace.rowConflicts * perSuccession) / company,
    sameBankShare: Math.min(1, (trace.sameBankJumps * perSuccession) / bursts) / company,
  };
}

/** How many groups go round together for each one that the sample shows. */
function unseenGroups(sample: AccessSample | undefined, { groupItems, groupsTogether }: PortContext): number {
  if (groupsTogether === 1) return 1;
  const groups = new Set(sample?.items.map((item) => Math.floor(item / groupItems)));
  return Math.max(1, groupsTogether / Math.max(1, groups.size / SAMPLE_WINDOWS));
}

/** What one bundle or iteration sends through a unit, where no addresses are known. */
export function expectedPort(unit: LoadStoreUnit, memory: BoardMemory): Port {
  const { direction, argument, copies, widthBytes, cacheBytes } = unit;
  const trace = expectedTrace(unit, { requestBytes: widthBytes, cacheBytes }, memory);
  const words = Math.max(trace.words, 1 / REQUESTS_PER_BURST) * copies;
  return {
    unit,
    argument,
    direction,
    bank: undefined,
    copies,
    requestedBytes: widthBytes * copies,
    touchedWords: trace.touchedWords * copies,
    words,
    bursts: burstsOf(words, copies, trace.jumps * copies, memory),
    rowMisses: trace.rowMisses * copies,
    rowConflicts: 0,
    sameBankShare: 0,
  };
}

/** An atomic reads a word and writes it back, and is never merged with its neighbours. */
export function atomicPorts(port: Port): Port[] {
  const single = { ...port, words: port.touchedWords, bursts: port.touchedWords };
  return [
    { ...single, direction: 'read' },
    { ...single, direction: 'write', rowMisses: 0 },
  ];
}

/** A burst ends where the addresses break off, at the memory's limit, or when the coalescer is full. */
function burstsOf(words: number, requests: number, breaks: number, memory: BoardMemory): number {
  return Math.min(words, Math.max(breaks, words / memory.burstWords, requests / REQUESTS_PER_BURST));
}

function replay(
  sample: AccessSample,
  launch: TimedLaunch,
  shape: PortShape,
  memory: BoardMemory,
  placement: Placement | undefined,
): PortTrace {
  const addresses = new Float64Array(sample.offsets);
  for (let i = 0; i < addresses.length; i++) addresses[i] += launch.placements[sample.arguments[i]]?.address ?? 0;
  const banks = placement?.bank === undefined ? memory.banks : 1;
  return addon().tracePort({ addresses, items: sample.items }, shape, { ...memory, banks });
}

/** Under a condition some lanes of a bundle sit out. A sample that merely ends in mid-bundle is not taken for that. */
function lanesPerRequest({ lanes, laneCount }: PortShape, sampled: number): number {
  if (lanes !== 'coalesced' && lanes !== 'shared') return 1;
  return sampled === 0 || sampled > 0.9 * laneCount ? laneCount : sampled;
}

/** One typical request, from what the compiler knows of the addresses. */
function expectedTrace(
  { pattern }: LoadStoreUnit,
  { requestBytes, cacheBytes }: Pick<PortShape, 'requestBytes' | 'cacheBytes'>,
  memory: BoardMemory,
): PortTrace {
  const dense = pattern === 'sequential' || cacheBytes > 0;
  const jumps = dense || pattern === 'constant' ? 0 : 1;
  const touchedWords = Math.ceil(requestBytes / memory.wordBytes);
  const words = pattern === 'constant' ? 0 : dense ? requestBytes / memory.wordBytes : touchedWords;
  const rowMisses = pattern === 'irregular' ? jumps : 0;
  return { requests: 1, successions: 1, touchedWords, words, jumps, rowMisses, sameBankJumps: 0, rowConflicts: 0 };
}

/** Samples are too short to show reuse from afar. After a first pass, a cache hits as often as it can hold the buffer. */
function afterCache(
  words: number,
  placement: Placement | undefined,
  copies: number,
  cacheBytes: number,
  memory: BoardMemory,
): number {
  if (cacheBytes === 0) return words;
  const bufferBytes = Math.max(1, placement?.bytes ?? cacheBytes);
  const firstPass = Math.ceil(bufferBytes / memory.wordBytes) * copies;
  return Math.min(words, firstPass) + Math.max(0, words - firstPass) * Math.max(0, 1 - cacheBytes / bufferBytes);
}

export function portActivity(port: Port, { kernel }: TimedLaunch, memory: BoardMemory): PortActivity {
  return {
    direction: port.direction,
    kind: port.unit.kind,
    argument: port.argument === undefined ? undefined : kernel.kernel.parameters[port.argument].name,
    location: port.unit.location,
    requestedBytes: Math.round(port.requestedBytes),
    dramBytes: Math.round(port.words * memory.wordBytes),
    burstWords: port.words / port.bursts,
  };
}
