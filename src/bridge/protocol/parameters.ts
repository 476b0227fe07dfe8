import { CLError, type ErrorCode } from '../../runtime/error.js';
import type { Handle, HandleKind } from '../../runtime/handles.js';
import type { Request } from './request.js';
import { WORD_BYTES } from './wire.js';

export type CType = 'uint32_t' | 'int32_t' | 'uint64_t' | 'size_t' | 'const void *';

/** What it takes to follow the host's pointers. */
export interface Pointers {
  bytesAt(address: number, size: number): Uint8Array;
  textAt(address: number): string;
  handleAt<Kind extends HandleKind>(address: number): Handle<Kind>;
}

/** One or more neighbouring C arguments that make one value for the server. */
export interface Parameter<Value = unknown> {
  readonly types: readonly CType[];
  /** From the names of those arguments, the C expressions for the memory to attach. */
  readonly attach?: (...names: string[]) => [address: string, size: string][];
  readonly decode: (request: Request, pointers: Pointers) => Value;
}

export interface Callback {
  address: number;
  userData: bigint;
}

/** Where a call may put a result of `size` bytes or items, and the size that it needs. Either address may be 0. */
export interface Room {
  size: number;
  address: number;
  neededAddress: number;
}

export interface Range {
  dimensions: number;
  offset: number[] | null;
  global: number[] | null;
  local: number[] | null;
}

const POINTER = 'const void *';
const MAX_DIMENSIONS = 3;

export function wordsAt(pointers: Pointers, address: number, count: number): number[] {
  // A DataView would move each of these small arrays off the JavaScript heap, which costs more than the call.
  const bytes = pointers.bytesAt(address, count * WORD_BYTES);
  const words = [];
  for (let start = 0; start < bytes.length; start += WORD_BYTES) {
    let word = 0;
    for (let i = WORD_BYTES - 1; i >= 0; i--) word = word * 256 + bytes[start + i];
    words.push(word);
  }
  return words;
}

function scalar(type: CType): Parameter<number> {
  return { types: [type], decode: (request) => request.word() };
}

export const uint = scalar('uint32_t');
export const size = scalar('size_t');
export const flags = scalar('uint64_t');
export const pointer = scalar(POINTER);
export const int: Parameter<number> = { types: ['int32_t'], decode: (request) => request.int() };
export const boolean: Parameter<boolean> = { types: ['uint32_t'], decode: (request) => request.word() !== 0 };

/** Arguments that make no difference. Whatever its type, each takes up one register or stack word. */
export function ignored(count: number): Parameter<undefined> {
  return {
    types: Array(count).fill(POINTER),
    decode(request) {
      for (let i = 0; i < count; i++) request.word();
      return undefined;
    },
  };
}

export function handle<Kind extends HandleKind>(): Parameter<Handle<Kind>> {
  return { types: [POINTER], decode: (request, pointers) => pointers.handleAt(request.word()) };
}

/** A count and an array. NULL gives an empty list. */
export function handles<Kind extends HandleKind>(name: string, mismatch: ErrorCode): Parameter<Handle<Kind>[]> {
  return {
    types: ['uint32_t', POINTER],
    attach: (count, address) => [[address, `${count} * sizeof(void *)`]],
    decode(request, pointers) {
      const count = request.word();
      const address = request.word();
      if (count === 0 && address === 0) return [];
      if (count === 0) throw new CLError(mismatch, `the ${name} is not NULL, but its count is 0`);
      if (address === 0) throw new CLError(mismatch, `the ${name} is NULL, but its count is ${count}`);
      return wordsAt(pointers, address, count).map((word) => pointers.handleAt(word));
    },
  };
}

/** NULL gives null, for the runtime to judge. */
export const text: Parameter<string> = {
  types: [POINTER],
  decode(request, pointers) {
    const address = request.word();
    return (address === 0 ? null : pointers.textAt(address)) as string;
  },
};

/** An origin or a region. NULL gives null, for the runtime to judge. */
export const triple: Parameter<[number, number, number]> = {
  types: [POINTER],
  attach: (address) => [[address, '3 * sizeof(size_t)']],
  decode(request, pointers) {
    const address = request.word();
    return (address === 0 ? null : wordsAt(pointers, address, 3)) as [number, number, number];
  },
};

export const range: Parameter<Range> = {
  types: ['uint32_t', POINTER, POINTER, POINTER],
  attach: (count, ...arrays) =>
    arrays.map((array) => [array, `${count} <= ${MAX_DIMENSIONS} ? ${count} * sizeof(size_t) : 0`]),
  decode(request, pointers) {
    const dimensions = request.word();
    const sizes = (address: number): number[] | null =>
      address === 0 || dimensions > MAX_DIMENSIONS ? null : wordsAt(pointers, address, dimensions);
    return { dimensions, offset: sizes(request.word()), global: sizes(request.word()), local: sizes(request.word()) };
  },
};

/** A size and a pointer to that many bytes. */
export const value: Parameter<{ size: number; address: number }> = {
  types: ['size_t', POINTER],
  attach: (size, address) => [[address, size]],
  decode: (request) => ({ size: request.word(), address: request.word() }),
};

export const callback: Parameter<Callback | undefined> = {
  types: [POINTER, POINTER],
  decode(request) {
    const address = request.word();
    const userData = request.exactWord();
    if (address !== 0) return { address, userData };
    if (userData !== 0n) throw new CLError('CL_INVALID_VALUE', 'there is user data, but the callback is NULL');
    return undefined;
  },
};

function room(sizeType: CType): Parameter<Room> {
  return {
    types: [sizeType, POINTER, POINTER],
    decode: (request) => ({ size: request.word(), address: request.word(), neededAddress: request.word() }),
  };
}

export const roomForBytes = room('size_t');
export const roomForItems = room('uint32_t');
