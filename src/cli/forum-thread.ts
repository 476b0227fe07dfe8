/** What `fpgacl threads` expects of each `host-examples/thread-*` folder, whose `replay` module exports a `thread`. */
import type { Runtime } from '../index.js';

/** One figure, as the thread reported it and as the emulator gives it. */
export interface Comparison {
  what: string;
  /** Absent where the thread gives nothing. */
  reported?: number | string;
  emulated: number | string;
  /** Of whichever figures are numbers. */
  unit?: string;
}

export interface Reason {
  text: string;
  /** An inference of ours, which the thread does not state. */
  ours: boolean;
}

export interface Replay {
  comparisons: Comparison[];
  reasons: Reason[];
}

/** A forum thread that `fpgacl threads` replays. */
export interface Thread {
  title: string;
  source: string;
  board: string;
  /** `open` gives a new runtime with the thread's board. The name labels it in a report. */
  replay(open: (name: string) => Runtime): Replay;
}
