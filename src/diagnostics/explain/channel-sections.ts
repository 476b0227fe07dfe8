import { maxBy } from '../../support/collections.js';
import { formatDuration, formatNumber, formatPercent } from '../../support/format.js';
import { type Section, shareCell } from '../section.js';
import type { ChannelActivity, Explanation, StageActivity } from '../types.js';

/** A longer table has one row for each array. */
const MAX_IN_FULL = 12;

/** The largest row of each name, in order of first appearance. */
function largestOfEach<Row>(rows: Row[], nameOf: (row: Row) => string, sizeOf: (row: Row) => number): [string, Row][] {
  const byName = new Map<string, Row>();
  for (const row of rows) {
    const known = byName.get(nameOf(row));
    if (!known || sizeOf(row) > sizeOf(known)) byName.set(nameOf(row), row);
  }
  return [...byName];
}

function arrayName(name: string): string {
  return name.replaceAll(/\[\d+\]/g, '[]');
}

/** Each launch saw only its own stretch of time, so the fullest record of each channel is taken. */
function channelSection(seen: ChannelActivity[]): Section {
  const stallsOf = (row: ChannelActivity): number => row.writerStallNs + row.readerStallNs;
  const all = largestOfEach(
    seen,
    (row) => row.channel,
    (row) => row.items + stallsOf(row),
  );
  const merged = all.length > MAX_IN_FULL;
  const shown = merged
    ? largestOfEach(
        all.map(([, row]) => row),
        (row) => arrayName(row.channel),
        stallsOf,
      )
    : all;
  return {
    title: 'Channels',
    head: [
      'Channel',
      'From',
      'To',
      'Items',
      'Depth',
      'Peak fill',
      'Writer stalled',
      'Reader stalled',
      'Occupancy',
      'GB/s',
    ],
    rows: shown.map(([, row]) => [
      row.channel,
      row.writer ?? '-',
      row.reader ?? '-',
      ...[row.items, row.depth, row.peakFill].map(formatNumber),
      ...[row.writerStallNs, row.readerStallNs].map(formatDuration),
      formatPercent(row.occupancy),
      formatNumber(row.bytesPerNs),
    ]),
    notes: shown.length < all.length ? [`Of ${all.length} channels, this is the most stalled in each array.`] : [],
  };
}

function stageSection(seen: StageActivity[]): Section {
  const stages = largestOfEach(
    seen,
    (row) => arrayName(row.kernel),
    (row) => row.busyNs,
  );
  const [busiest] = stages.toSorted(([, a], [, b]) => b.busyNs - a.busyNs);
  return {
    title: 'Stages',
    head: ['Stage', 'Busy', 'Stalled', 'Share busy'],
    rows: stages.map(([name, { autorun, busyNs, stalledNs }]) => [
      autorun ? `${name} (autorun)` : name,
      formatDuration(busyNs),
      formatDuration(stalledNs),
      shareCell(busyNs, busyNs + stalledNs),
    ]),
    notes: busiest ? [`${busiest[1].kernel} sets the pace: it is busy for longest.`] : [],
  };
}

/** The stage that the others wait for, and the longest wait that it causes. */
export function describePace(launches: Explanation[]): { stage: string; stall: string } | undefined {
  const [stages, channels] = [
    launches.flatMap((launch) => launch.stages),
    launches.flatMap((launch) => launch.channels),
  ];
  if (stages.length < 2 || channels.length === 0) return undefined;
  const stage = maxBy(stages, ({ busyNs }) => busyNs).kernel;
  const waits = channels.flatMap(({ channel, writer, reader, writerStallNs, readerStallNs, depth }) => [
    { cause: reader, ns: writerStallNs, text: `Channel ${channel} is full (depth ${depth}), which stalls ${writer}` },
    { cause: writer, ns: readerStallNs, text: `Channel ${channel} is empty, which stalls ${reader}` },
  ]);
  const own = waits.filter(({ cause }) => cause === stage);
  const { text, ns } = maxBy(own.length > 0 ? own : waits, (wait) => wait.ns);
  return { stage, stall: ns > 0 ? `${text} for ${formatDuration(ns)}.` : 'No channel stalls.' };
}

export function channelSections(launches: Explanation[]): Section[] {
  const channels = channelSection(launches.flatMap((launch) => launch.channels));
  const stages = stageSection(launches.flatMap((launch) => launch.stages));
  return [channels, stages].filter(({ rows }) => rows.length > 0);
}
