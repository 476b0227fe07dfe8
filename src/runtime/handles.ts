/** What a host sees of the runtime's objects. Everything else about them comes from the info queries. */

export type HandleKind = 'platform' | 'device' | 'context' | 'queue' | 'buffer' | 'program' | 'kernel' | 'event';

export interface Handle<Kind extends HandleKind = HandleKind> {
  readonly kind: Kind;
  /** Unique within a runtime, from 1, in order of creation. */
  readonly id: number;
}

export type CLPlatform = Handle<'platform'>;
export type CLDevice = Handle<'device'>;
export type CLContext = Handle<'context'>;
export type CLQueue = Handle<'queue'>;
export type CLBuffer = Handle<'buffer'>;
export type CLProgram = Handle<'program'>;
export type CLKernel = Handle<'kernel'>;
export type CLEvent = Handle<'event'>;

/** The event of a map command. */
export interface CLMapEvent extends CLEvent {
  /** The mapped region. It has the buffer's contents once the event is complete. */
  readonly bytes: Uint8Array;
}

/** Stands where C has a pointer to the host's memory. */
export type HostMemory = ArrayBufferView | ArrayBufferLike;

/** A buffer (or null), a scalar, the bytes of a vector or struct, or the size of a `__local` array. */
export type KernelArgument = CLBuffer | null | number | bigint | HostMemory | { local: number };

/** The far end of the channels and pipes that have one name in their `io` attribute. */
export interface IoChannel {
  /** Adds to what kernels can read. */
  write(items: HostMemory): void;
  /** Takes what kernels have written so far. */
  read(): Uint8Array;
}

/** What `sinon.useFakeTimers()` returns. */
export interface FakeTimers {
  tick(ms: number): unknown;
  hrtime(): readonly number[];
  setTimeout(callback: () => void, ms: number): unknown;
  clearTimeout(timer: never): unknown;
}

/** A runtime's virtual clock, on which all its stamps are taken. Nothing moves it but API calls and these methods. */
export interface Clock {
  /** In ns. Reading it takes no time. */
  now(): number;
  /** The same, exact past 2^53. */
  nowExact(): bigint;
  /** Lets time pass, as if the host slept. */
  advance(ns: number | bigint): void;
  /** Moves on until a command is submitted, starts or ends. Gives false, and stays, if none can. */
  step(): boolean;
  /** Moves on until no command can get any further. */
  runUntilIdle(): void;
  /** Shares this time with sinon's fake timers, in both directions. Gives a function that parts them again. */
  join(timers: FakeTimers): () => void;
}
