/** Reads the probes back from optimised IR, and replaces those of each true shift or fill with one bulk operation. */
import { groupBy } from '../../../support/collections.js';
import { paddingAt, sizeOf } from '../../ir/layout.js';
import { Cursor } from '../../ir/text/cursor.js';
import type { FunctionText } from '../../ir/text/module.js';
import type { TypeReader } from '../../ir/text/type-reader.js';
import type { Type } from '../../ir/types.js';
import { MAX_UNROLLED_ITERATIONS } from '../annotations.js';
import { PROBE } from './probes.js';

export const BULK_DECLARATIONS = new Map(
  [
    ['llvm.memmove.p0.p0.i64', 'ptr'],
    ['llvm.memset.p0.i64', 'i8'],
  ].map(([name, second]) => [name, `declare void @${name}(ptr, ${second}, i64, i1)`]),
);

/** A register with a tap at every few elements, such as an FIR filter's, is as much code either way, and is unrolled. */
const MIN_ELEMENTS_A_TAP = 4;
const CONSTANT_ADDRESS = /^getelementptr [a-z ]*i8, ptr (\S+), i64 (-?\d+)(?:, !|$)/;

interface Place {
  array: string;
  offset: number;
}

interface Probe {
  position: number;
  loop: string;
  isLast: boolean;
  /** NaN if it is not a constant. */
  count: number;
  bytes: number;
  isZero: boolean;
  target: Place | undefined;
  source: Place | 'none' | undefined;
}

/** What a loop does to the bytes from `start` to `end` of an array. A fill has a `distance` of 0. */
interface Move {
  array: string;
  start: number;
  end: number;
  /** From a target to its source. */
  distance: number;
  /** The bytes that an iteration writes. */
  width: number;
  isZero: boolean;
}

export interface Resolution {
  /** The metadata of the loops that are neither, and so have to be unrolled. */
  rejected: string[];
  collapsed: { loop: string; count: number }[];
}

export function replaceProbes(kernel: FunctionText, types: TypeReader): Resolution {
  const places = new Places(kernel.body, types);
  const runs = readRuns(kernel.body, places).map((probes) => ({ probes, moves: movesOf(probes, places) ?? [] }));
  const hasFewTaps = (shift: Move): boolean =>
    (shift.end - shift.start) / shift.width >
    Math.min(places.tapsIn(shift) * MIN_ELEMENTS_A_TAP, MAX_UNROLLED_ITERATIONS);
  const shifts = runs.flatMap(({ moves }) => moves.filter((move) => move.distance !== 0 && hasFewTaps(move)));
  const isShiftRegister = ({ array }: Move): boolean => shifts.some((shift) => shift.array === array);
  const replacements = new Map<number, string[]>();
  const resolution: Resolution = { rejected: [], collapsed: [] };
  for (const { probes, moves } of runs) {
    const [{ loop, count }] = probes;
    if (!moves.some(isShiftRegister)) resolution.rejected.push(loop);
    else resolution.collapsed.push({ loop, count });
    for (const { position } of probes) replacements.set(position, []);
    for (const [index, move] of moves.entries()) {
      // Only an array's own probes keep its other accesses in order.
      const { position } = probes.findLast(({ target }) => target?.array === move.array) as Probe;
      const location = /, !dbg !\d+/.exec(kernel.body[position]) ?? '';
      replacements
        .get(position)
        ?.push(...instructionsFor(move, `%move${position}.${index}`).map((line) => line + location));
    }
  }
  kernel.body = kernel.body.flatMap((line, position) => replacements.get(position) ?? line);
  return resolution;
}

/** The probes of each execution of a loop. One that spans blocks is cut short, and so fails to pair up. */
function readRuns(body: readonly string[], places: Places): Probe[][] {
  const runs: Probe[][] = [];
  let previous: Probe | undefined;
  for (const [position, line] of body.entries()) {
    if (!line.startsWith(' ')) previous = undefined;
    const list = line.split(`@${PROBE}(`)[1];
    if (!list) continue;
    const values = list
      .replace(/\((?:\w+)\)/g, '')
      .split(')')[0]
      .split(', ');
    const [loop, phase, count, bytes, isZero, target, source] = values.map((value) => value.replace(/.* /, ''));
    const probe: Probe = {
      position,
      loop: `!${loop}`,
      isLast: phase === '1',
      count: Number(count),
      bytes: Number(bytes),
      isZero: isZero === '1',
      target: places.of(target),
      source: source === 'null' ? 'none' : places.of(source),
    };
    if (previous?.loop !== probe.loop || (previous.isLast && !probe.isLast)) runs.push([]);
    runs.at(-1)?.push(probe);
    previous = probe;
  }
  return runs;
}

/** Undefined unless the loop does just what the moves would, in whichever order they are made. */
function movesOf(probes: Probe[], places: Places): Move[] | undefined {
  const [firsts, lasts] = [false, true].map((isLast) => probes.filter((probe) => probe.isLast === isLast));
  if (firsts.length !== lasts.length) return undefined;
  const strands: (Omit<Move, 'end'> & { stride: number })[] = [];
  for (const [index, first] of firsts.entries()) {
    const { target, count, bytes, isZero } = first;
    const last = lasts[index];
    if (!target || last.target?.array !== target.array || distanceOf(first) !== distanceOf(last)) return undefined;
    const stride = (last.target.offset - target.offset) / (count - 1);
    const start = Math.min(target.offset, last.target.offset);
    // Padding moves with the member before it, so that a struct that is copied member by member has no gaps.
    const width = bytes + paddingAt(places.typeOf(target.array), start + bytes);
    strands.push({ array: target.array, start, distance: distanceOf(first), width, isZero, stride });
  }
  const moves: Move[] = [];
  for (const own of groupBy(strands, ({ array }) => array).values()) {
    own.sort((a, b) => a.start - b.start);
    let free = 0;
    while (own.length > 0) {
      const { stride, ...move } = own.shift() as (typeof own)[number];
      const { start, distance } = move;
      // The statements that write one iteration's bytes, such as a struct's members, join up.
      while (own[0]?.start === start + move.width && own[0].stride === stride && own[0].distance === distance) {
        move.width += own[0].width;
        move.isZero = (own.shift() as (typeof own)[number]).isZero && move.isZero;
      }
      const end = start + move.width * probes[0].count;
      // Each source is read before a later iteration overwrites it.
      const readsAhead = distance / stride >= 1 && Math.abs(distance) < end - start;
      if (move.width !== Math.abs(stride) || !(distance === 0 || readsAhead)) return undefined;
      if (start + Math.min(distance, 0) < free) return undefined;
      free = end + Math.max(distance, 0);
      if (free > sizeOf(places.typeOf(move.array))) return undefined;
      moves.push({ ...move, end });
    }
  }
  return moves;
}

/** 0 for a fill, and NaN for a copy that shifts nothing. */
function distanceOf({ target, source }: Probe): number {
  if (source === 'none') return 0;
  return (source && source.array === target?.array && source.offset - target.offset) || Number.NaN;
}

function instructionsFor({ array, start, end, distance, width, isZero }: Move, name: string): string[] {
  const address = (result: string, offset: number): string =>
    `  ${result} = getelementptr i8, ptr ${array}, i64 ${offset}`;
  const copy = (target: number, source: number, bytes: number): string[] => [
    address(`${name}.to${target}`, target),
    address(`${name}.from${target}`, source),
    `  call void @llvm.memmove.p0.p0.i64(ptr ${name}.to${target}, ptr ${name}.from${target}, i64 ${bytes}, i1 false)`,
  ];
  if (distance !== 0) return copy(start, start + distance, end - start);
  if (isZero)
    return [address(name, start), `  call void @llvm.memset.p0.i64(ptr ${name}, i8 0, i64 ${end - start}, i1 false)`];
  // The probes' own stores have set the lowest element, and each copy doubles what is set.
  const lines: string[] = [];
  for (let done = width; start + done < end; done *= 2)
    lines.push(...copy(start + done, start, Math.min(done, end - start - done)));
  return lines;
}

/** The private array and constant offset that a pointer stands for. */
class Places {
  private readonly definitions = new Map<string, string>();
  private readonly loaded: Place[];

  constructor(
    body: readonly string[],
    private readonly types: TypeReader,
  ) {
    for (const line of body) {
      const [, name, definition] = /^ {2}(%\S+) = (.*)/.exec(line) ?? [];
      if (name) this.definitions.set(name, definition);
    }
    this.loaded = body.flatMap((line) => this.of(/= load .*, ptr (%[^\s,]+)/.exec(line)?.[1] ?? '') ?? []);
  }

  of(pointer: string): Place | undefined {
    const definition = this.definitions.get(pointer) ?? '';
    if (definition.startsWith('alloca ')) return { array: pointer, offset: 0 };
    const [, base, offset] = CONSTANT_ADDRESS.exec(definition) ?? [];
    const place = base ? this.of(base) : undefined;
    return place && { array: place.array, offset: place.offset + Number(offset) };
  }

  /** The elements that are read. */
  tapsIn({ array, start, end, width }: Move): number {
    const inside = this.loaded.filter((place) => place.array === array && start <= place.offset && place.offset < end);
    return new Set(inside.map(({ offset }) => Math.floor((offset - start) / width))).size;
  }

  typeOf(array: string): Type {
    return this.types.read(new Cursor(this.definitions.get(array)?.slice('alloca '.length) ?? ''));
  }
}
