import type { TraceLayout } from '../../compiler/lower/trace-layout.js';
import { TRACE_STATE } from '../../compiler/lower/workspace-layout.js';

/**
 * Closes the records of a paused work-item in a copy of its window's trace, as its code would if it ended now.
 * `states` holds its `TRACE_STATE`s, and `address` is where the original of `words` starts.
 */
export function closeOpenRecords(
  { levels }: TraceLayout,
  states: Uint32Array,
  words: Uint32Array,
  address: number,
): void {
  const stateOf = (level: number, field: number): number => states[(level * TRACE_STATE.bytes + field) / 4];
  const recordOf = (level: number): number => (stateOf(level, TRACE_STATE.record) - address) / 4;
  for (const [level, { parent, tripsField, countField }] of levels.entries()) {
    if (level === 0) continue;
    const count = stateOf(level, TRACE_STATE.due) - stateOf(level, TRACE_STATE.left);
    words[recordOf(0) + countField] = count;
    if (recordOf(parent) >= 0) words[recordOf(parent) + tripsField] = count - words[recordOf(parent) + tripsField];
  }
}
