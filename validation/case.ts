export type BufferData = Int8Array | Uint8Array | Int32Array | Uint32Array | Float32Array;

export type CaseArgument =
  /** Zeroed bytes, or these contents. `bank` counts from 1, as the vendor's flags do. */
  { buffer: number | BufferData; bank?: number } | { local: number } | number;

export interface CaseLaunch {
  kernel: string;
  global: number[];
  local?: number[];
  /** Launches of one case that give the same object share that buffer. */
  arguments: CaseArgument[];
}

/** Kernels that are built and launched, one after another. */
export interface KernelWork {
  kind: 'kernels';
  /** The path of the `.cl` file. */
  source: string;
  /** Build options, without `-measured-fmax`. */
  options: string;
  /** Called when the case runs, so that data is made only then. */
  launches(): CaseLaunch[];
  /** `events` sums START to END. `wall` runs from the first enqueue to the last END. */
  timing: 'events' | 'wall';
  /**
   * How many times more work the published run did. The launches' own time is multiplied by it, and their launch cost
   * and pipeline fill are not.
   */
  scale?: number;
  /** The launches run side by side, each from a queue of its own. */
  concurrent?: boolean;
}

export interface TransferWork {
  kind: 'transfer';
  direction: 'write' | 'read';
  bytes: number;
}

/** The interval between launches of an empty kernel that are queued together. */
export interface LaunchIntervalWork {
  kind: 'launch-interval';
}

/** One published measurement, with the work that reproduces it. */
export interface ValidationCase {
  /** Unique, such as `mm block 16, SIMD 2`. */
  name: string;
  /** Such as `matrix product`. */
  family: string;
  board: string;
  /** Who measured it. */
  credit: string;
  work: KernelWork | TransferWork | LaunchIntervalWork;
  measured: {
    ns: number;
    /** Without it the clock cannot be pinned, and only the estimated clock is tried. */
    clockMhz?: number;
    /** The board's own logic included. */
    alms?: number;
  };
  /** The clock was forced to `measured.clockMhz`, so an estimate of it means nothing. */
  clockForced?: boolean;
  /** The cases that differ from this one only in having a smaller SIMD width or fewer compute units, by name. */
  stepsFrom?: string[];
}
