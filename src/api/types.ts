/** The types of the calls' arguments and answers, apart from the handles. */
import type { CLEvent, CLPlatform, CLProgram, HostMemory } from '../runtime/handles.js';

/** C's NULL, or an argument left out. */
export type Nullable<Value> = Value | null | undefined;

export type WaitList = Nullable<readonly CLEvent[]>;

/** `CL_TRUE` and `CL_FALSE` serve as well. */
export type Blocking = boolean | number;

/** One size for each dimension. */
export type Sizes = ArrayLike<number | bigint>;

/** Bytes in x, rows in y and slices in z. */
export type Coordinates = ArrayLike<number>;

/** Names and values in turn, as in C. The closing 0 may be left out. */
export type ContextProperties = readonly (number | CLPlatform)[];

export type ContextNotify<Data> = (reason: string, userData: Data) => void;

export type BuildNotify<Data> = (program: CLProgram, userData: Data) => void;

/** Where a Raw query puts the size of its answer. */
export interface SizeOut {
  value: number;
}

/** The two forms of an info query. `Answers` has the type of the answer to each parameter. */
export interface InfoCalls<Handles extends unknown[], Answers> {
  typed: <Param extends number>(
    ...args: [...Handles, param: Param]
  ) => Param extends keyof Answers ? Answers[Param] : unknown;
  raw: (
    ...args: [...Handles, param: number, size: number, out: Nullable<HostMemory>, sizeOut?: Nullable<SizeOut>]
  ) => number;
}
