import { EXTRA_RECORD, RECORD } from '../../compiler/lower/trace-layout.js';
import { groupBy } from '../../support/collections.js';
import type { AccessSample, Trace } from './trace.js';

const SAMPLES_A_SITE = 2048;
/** A heavily unrolled kernel has so many sites that each gets fewer. */
const SAMPLES_A_WINDOW = 2 ** 17;
const ITEMS_A_WINDOW = 256;
/** Among many work-items, each gives only its first iterations. */
const ITERATIONS_AN_ITEM = 32;
const FEW_ITEMS = 64;

/** The first accesses of each site in the first and the middle window: enough to tell which bytes a launch uses. */
export function sampleAccesses({ layout, windows }: Trace): AccessSample[] {
  const columns = [...layout.sites.values()].map((site) => {
    const [slots, offsets, items]: number[][] = [[], [], []];
    return { site, bytes: site.bytes, slots, offsets, items, limit: 0 };
  });
  const byLevel = groupBy(columns, ({ site }) => site.level);
  const samples = Math.min(SAMPLES_A_SITE, Math.ceil(SAMPLES_A_WINDOW / columns.length));
  for (const { words, firstItem } of new Set([windows[0], windows[windows.length >> 1]])) {
    for (const column of columns) column.limit = column.offsets.length + samples;
    for (let at = 0, level = 0; at < words.length; at += layout.levels[level].words) {
      level = words[at + RECORD.level] & ~EXTRA_RECORD;
      const item = words[at + RECORD.item];
      if (item >= ITEMS_A_WINDOW) continue;
      for (const column of byLevel.get(level) ?? []) {
        const { site, offsets } = column;
        const isLate = words[at + RECORD.index] >= ITERATIONS_AN_ITEM && windows[0].items >= FEW_ITEMS;
        if (isLate || offsets.length === column.limit || words[at + site.offsetField] === 0) continue;
        if (site.bytesField && words[at + site.bytesField] === 0) continue;
        column.bytes ||= words[at + site.bytesField];
        column.slots.push(site.slotField ? words[at + site.slotField] : site.slot);
        column.items.push(firstItem + item);
        offsets.push(words[at + site.offsetField] - 1);
      }
    }
  }
  return columns
    .filter(({ offsets }) => offsets.length > 0)
    .map(({ site: { instruction, direction }, bytes, slots, offsets, items }) => ({
      instruction,
      direction,
      bytes,
      arguments: new Int32Array(slots.map((slot) => layout.slotArguments[slot])),
      offsets: new Uint32Array(offsets),
      items: new Float64Array(items),
    }));
}
