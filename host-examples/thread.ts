import type { Explanation, KernelHardware } from 'fpgacl';

export type { Comparison, Thread } from '../src/cli/forum-thread.js';

/** The hardware behind a kernel's launch. */
export function designOf({ design }: Explanation): KernelHardware {
  if (!design) throw new Error('the command was not a launch that the model timed');
  return design;
}

export function busyUnits({ units }: Explanation): number {
  return units.filter((unit) => unit.groupCount > 0).length;
}
