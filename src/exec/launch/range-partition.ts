import type { Triple } from '../../compiler/ir/types.js';
import { MAX_BUCKETS } from '../../compiler/lower/workspace-layout.js';

const MAX_WHOLE_GROUP_ITEMS = 1024;
const SLICE_ITEMS = 256;
const PILOT_ITEMS = 256;

/** What the way a kernel is written allows. */
export interface Grouping {
  /** Work-items of a group share barriers or local memory, so a group runs whole. */
  cooperative: boolean;
  /** The kernel asks for a local id or size, or a group id or count. */
  visible: boolean;
}

/**
 * How a launch's work-items, numbered in issue order, are cut up. It follows from the kernel and the range alone, so
 * that budgets and profiles do not depend on who runs which part. Plain data, since worker threads get a copy.
 */
export interface RangePartition {
  local: Triple;
  groups: Triple;
  offset: Triple;
  groupItems: number;
  items: number;
  /** The unit that has a budget: a group, or part of a very large one. Every cut below falls between slices. */
  sliceItems: number;
  /** The work-items behind each bucket of the profile. */
  bucketItems: number;
  buckets: number;
  /** The work-items of the first traced window, whose cost decides how the rest is run and traced. */
  pilotItems: number;
}

export function partitionOf(
  range: { global: Triple; local: Triple; offset: Triple },
  grouping: Grouping,
): RangePartition {
  const { global, offset } = range;
  // Joining the groups of a row keeps the issue order, and makes room for long bundles.
  const joinsRows = !grouping.cooperative && !grouping.visible && range.local[1] * range.local[2] === 1;
  const local: Triple = joinsRows && global[0] < 2 ** 32 ? [global[0], 1, 1] : range.local;
  const groups: Triple = [global[0] / local[0], global[1] / local[1], global[2] / local[2]];
  const groupItems = local[0] * local[1] * local[2];
  const items = global[0] * global[1] * global[2];
  const askedItems = range.local[0] * range.local[1] * range.local[2];
  const sliceItems = grouping.cooperative ? groupItems : sliceOf(askedItems, groupItems, items);
  const slices = Math.ceil(items / sliceItems);
  const bucketItems = Math.ceil(slices / MAX_BUCKETS) * sliceItems;
  const pilotItems = Math.min(Math.ceil(PILOT_ITEMS / sliceItems) * sliceItems, items);
  const buckets = Math.ceil(items / bucketItems);
  return { local, groups, offset, groupItems, items, sliceItems, bucketItems, buckets, pilotItems };
}

function sliceOf(askedItems: number, groupItems: number, items: number): number {
  if (askedItems > MAX_WHOLE_GROUP_ITEMS) return SLICE_ITEMS;
  const isOneOfMany = askedItems < groupItems && items > askedItems * MAX_BUCKETS;
  return isOneOfMany ? Math.ceil(SLICE_ITEMS / askedItems) * askedItems : askedItems;
}
