import type { Explanation, KernelHardware, Runtime } from 'fpgacl';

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

/** The hardware behind a kernel's launch. */
export function designOf({ design }: Explanation): KernelHardware {
  if (!design) throw new Error('the command was not a launch that the model timed');
  return design;
}

export function busyUnits({ units }: Explanation): number {
  return units.filter((unit) => unit.groupCount > 0).length;
}
