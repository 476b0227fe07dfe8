import { type Board, peakBandwidth } from '../../boards/board.js';
import type { BuildRecord } from '../../runtime/observer.js';
import { counted, formatDuration, formatNumber } from '../../support/format.js';
import type { Diagnostics } from '../diagnostics.js';
import { withRange } from '../explain/attributes.js';
import { channelSections } from '../explain/channel-sections.js';
import { summariseDesign } from '../explain/design.js';
import { describeClock, describeKernel, hardwareSections, resourceSection } from '../explain/design-sections.js';
import { describeLaunch, launchSections } from '../explain/launch-sections.js';
import { explainCommand } from '../explanation.js';
import { tallyFindings } from '../findings/summary.js';
import type { KernelTally } from '../history.js';
import { dispatchTimeline, historyNotes, runTimeline } from '../timeline.js';
import type { DesignSummary, ExplainedLaunch } from '../types.js';
import type { CardData, RooflineData, RunData, TimelineData } from './data.js';
import { withExcerpts } from './excerpts.js';

interface TalliedLaunch extends KernelTally {
  launch: ExplainedLaunch;
  build: BuildRecord | undefined;
}

/** For each kernel that ran. */
export function longestLaunches({ history }: Diagnostics): TalliedLaunch[] {
  return [...history.kernels.values()].flatMap((tally) => {
    const { launch } = tally.longest;
    return launch
      ? [{ ...tally, launch: withRange(explainCommand(tally.longest), launch.range), build: launch.build }]
      : [];
  });
}

function describeLaunches(tallied: TalliedLaunch | undefined): string {
  if (!tallied) return 'Not launched.';
  const { launch, launches, totalNs } = tallied;
  const total = `${counted(launches, 'launch', 'launches')} took ${formatDuration(totalNs)}. The longest had`;
  return `${launches > 1 ? total : 'Launched with'} ${describeLaunch(launch)}.`;
}

export function designCards(design: DesignSummary, tallies: TalliedLaunch[] = []): CardData[] {
  const cards = design.kernels.map((kernel): CardData => {
    const { launch } = kernel;
    const tallied = tallies.find((tally) => tally.launch === launch);
    const [attributes, ...hardware] = hardwareSections(kernel, design);
    const listed = launch?.units.reduce((sum, { groups }) => sum + groups.length, 0) ?? 0;
    const cut = listed < (launch?.groups ?? 0) ? `, the first ${formatNumber(listed)}` : '';
    return {
      title: `Kernel ${kernel.name}`,
      summary: `${describeKernel(kernel, design)}. ${kernel.autorun ? '' : describeLaunches(tallied)}`,
      sections: [
        ...(attributes ? [attributes] : []),
        ...(launch ? launchSections(launch, design.boardKind) : []),
        ...hardware,
      ],
      dispatch:
        launch && Math.max(listed, launch.units.length) > 1
          ? { title: `Groups in dispatch order${cut}`, timeline: dispatchTimeline(launch.units) }
          : undefined,
    };
  });
  const sections = [
    ...(design.boardKind === 'fpga' ? [resourceSection(design)] : []),
    ...channelSections(tallies.map(({ launch }) => launch)),
  ];
  const fit = design.fits ? '' : ' It does not fit.';
  return [
    ...cards,
    { title: `The design on ${design.board}`, summary: `Clock ${describeClock(design)}.${fit}`, sections },
  ];
}

/** Every DSP, or every lane of a GPU, doing a multiply-add each cycle. */
function peakGigaflops(board: Board, clockMhz: number): number {
  const multiplyAdds = board.kind === 'fpga' ? board.resources.dsps : board.computeUnits * board.floatLanes;
  return (2 * multiplyAdds * clockMhz) / 1000;
}

function rooflineOf({ board, design }: BuildRecord, launches: ExplainedLaunch[]): RooflineData[] {
  const points = launches.flatMap(({ name, operations, durationNs }) => {
    const flops = operations.float + operations.double;
    const count = flops > 0 ? flops : operations.integer;
    const bytes = operations.bytesRead + operations.bytesWritten;
    const point = {
      name: flops > 0 ? name : `${name} (integer)`,
      flopsPerByte: count / bytes,
      gigaflops: count / durationNs,
    };
    return count > 0 && bytes > 0 ? [point] : [];
  });
  const gigaflops = peakGigaflops(board, design.clockMhz);
  const roof = {
    board: `${board.name} at ${formatNumber(design.clockMhz)} MHz`,
    gigabytesPerSecond: peakBandwidth(board),
    gigaflops,
  };
  return points.length > 0 && gigaflops > 0 ? [{ ...roof, points }] : [];
}

/** How long at least one span of the matching tracks was running. */
function busyNs({ tracks }: TimelineData, matches: (track: string) => boolean): number {
  const spans = tracks.filter(({ name }) => matches(name)).flatMap((track) => track.spans);
  let [total, reached] = [0, 0];
  for (const [, start, end] of spans.sort((a, b) => a[1] - b[1])) {
    total += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return total;
}

/** From the first enqueue to the last END. */
function lengthNs({ tracks }: TimelineData): number {
  const commands = tracks.flatMap(({ spans }) => spans).filter(([, , , queued]) => queued !== undefined);
  const last = commands.reduce((latest, [, , end]) => Math.max(latest, end), 0);
  return last - commands.reduce((earliest, [, , , queued = last]) => Math.min(earliest, queued), last);
}

function figuresOf(diagnostics: Diagnostics, timeline: TimelineData, launches: TalliedLaunch[]): RunData['figures'] {
  const { history, runtime, findings } = diagnostics;
  if (history.endedCommands === 0) return [];
  return [
    {
      label: `on ${[...new Set(runtime.devices.map(({ board }) => board.name))].join(', ')}`,
      value: formatDuration(lengthNs(timeline)),
    },
    { label: history.endedCommands === 1 ? 'command' : 'commands', value: formatNumber(history.endedCommands) },
    { label: 'in kernels, summed', value: formatDuration(launches.reduce((sum, { totalNs }) => sum + totalNs, 0)) },
    { label: 'in transfers', value: formatDuration(busyNs(timeline, (name) => name.includes('transfers '))) },
    { label: tallyFindings(findings) || 'nothing looks wrong', value: counted(findings.length, 'finding') },
  ];
}

/** All that the page shows of one runtime, as plain data. */
export function dataOfRun(diagnostics: Diagnostics, name: string): RunData {
  const { builds } = diagnostics.history;
  const timeline = runTimeline(diagnostics);
  const tallies = longestLaunches(diagnostics);
  const talliesOf = (build: BuildRecord | undefined): TalliedLaunch[] =>
    tallies.filter((tally) => tally.build === build);
  const launchesOf = (build: BuildRecord): ExplainedLaunch[] => talliesOf(build).map(({ launch }) => launch);
  const cardsOf = (build: BuildRecord): CardData[] =>
    designCards(summariseDesign(build.design, build.board, launchesOf(build)), talliesOf(build));
  const standIns = talliesOf(undefined).map((tally) => ({
    title: `Kernel ${tally.launch.name}`,
    summary: `A stand-in. ${describeLaunches(tally)}`,
    sections: [],
  }));
  return {
    name,
    figures: figuresOf(diagnostics, timeline, tallies),
    notes: historyNotes(diagnostics),
    findings: withExcerpts(diagnostics.findings, builds),
    timeline,
    cards: [...builds.flatMap(cardsOf), ...standIns],
    rooflines: builds.flatMap((build) => rooflineOf(build, launchesOf(build))),
  };
}

/** A page for a design that has not run. */
export function dataOfDesign(design: DesignSummary, name: string, notes: string[]): RunData {
  const timeline = { labels: [], tracks: [] };
  return { name, notes, cards: designCards(design), figures: [], findings: [], timeline, rooflines: [] };
}
