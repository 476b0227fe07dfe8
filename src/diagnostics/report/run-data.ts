import { DesignError } from '../../model/design/errors.js';
import type { BuildFailure, BuildRecord } from '../../runtime/observer.js';
import { sumOf } from '../../support/collections.js';
import { counted, formatDuration, formatNumber } from '../../support/format.js';
import type { Diagnostics } from '../diagnostics.js';
import { withRange } from '../explain/attributes.js';
import { channelSections } from '../explain/channel-sections.js';
import { summariseDesign } from '../explain/design.js';
import { explainCommand } from '../explanation.js';
import { tallyFindings } from '../findings/summary.js';
import type { KernelTally } from '../history.js';
import { historyNotes, runTimeline } from '../timeline.js';
import type { DesignSummary, ExplainedLaunch } from '../types.js';
import { errorAnswers, type KernelTime, timeAnswers } from './answer.js';
import { describeLaunches, designCard, failureCards, firstError, kernelCard, type ProgramText } from './cards.js';
import type { Answer, CardData, RunData } from './data.js';
import { findingsWithExcerpts } from './excerpts.js';
import { rooflineOf } from './roofline.js';

interface TalliedLaunch extends KernelTally {
  launch: ExplainedLaunch;
}

/** For each kernel that ran to its end. */
export function longestLaunches({ history }: Diagnostics): TalliedLaunch[] {
  return [...history.kernels.values()].flatMap((tally) => {
    const { longest } = tally;
    return longest?.launch ? [{ ...tally, launch: withRange(explainCommand(longest), longest.launch.range) }] : [];
  });
}

function figuresOf({ history, runtime, findings }: Diagnostics): RunData['figures'] {
  if (history.endedCommands === 0) return [];
  const { ns } = history.timeUse;
  return [
    {
      label: `on ${[...new Set(runtime.devices.map(({ board }) => board.name))].join(', ')}`,
      value: formatDuration(sumOf(Object.values(ns), (part) => part)),
    },
    { label: history.endedCommands === 1 ? 'command' : 'commands', value: formatNumber(history.endedCommands) },
    { label: 'in kernels', value: formatDuration(ns.kernels + ns.overlap) },
    { label: 'in transfers', value: formatDuration(ns.transfers + ns.overlap) },
    { label: tallyFindings(findings) || 'the checks found nothing', value: counted(findings.length, 'finding') },
  ];
}

function textOfProgram({ programFiles }: Diagnostics, program: BuildRecord | BuildFailure): ProgramText {
  return { source: program.source, sourceName: program.sourceName, file: programFiles.fileOf(program) };
}

function failureAnswer(headline: string, log: string, [{ anchor }]: CardData[]): Answer {
  return { tone: 'error', headline, details: [firstError(log)], anchor };
}

function failedBuilds(diagnostics: Diagnostics): { answer: Answer; cards: CardData[] }[] {
  return diagnostics.history.buildFailures.map((failure, index, { length }) => {
    const { board, log, cause } = failure;
    const oversized =
      cause instanceof DesignError && cause.oversized ? summariseDesign(cause.oversized, board, []) : undefined;
    const cards = failureCards(
      log,
      textOfProgram(diagnostics, failure),
      oversized,
      length > 1 ? ` (build ${index + 1})` : '',
    );
    return {
      answer: failureAnswer(`A program does not ${oversized ? 'fit' : 'build for'} ${board.name}`, log, cards),
      cards,
    };
  });
}

interface ReportedKernel {
  card: CardData;
  time: KernelTime | undefined;
}

/** `design` is undefined for a stand-in. */
function reportKernel(
  diagnostics: Diagnostics,
  name: string,
  build: BuildRecord | undefined,
  design: DesignSummary | undefined,
  tallies: TalliedLaunch[],
): ReportedKernel {
  const { history } = diagnostics;
  const label = history.kernelLabel(name, build);
  const tally = tallies.find((other) => other.name === name && other.build === build);
  const launched = describeLaunches(history.launchCounts(name, build), tally?.launch);
  const kernel = design?.kernels.find((other) => other.name === name);
  const card =
    design && kernel
      ? kernelCard(kernel, design, label, launched, build && textOfProgram(diagnostics, build))
      : { anchor: `kernel ${label}`, title: `Kernel ${label}`, summary: `A stand-in. ${launched}`, sections: [] };
  const advice = kernel?.advice.map(({ text }) => text) ?? [];
  return {
    card,
    time: tally && { name: label, anchor: card.anchor, totalNs: tally.totalNs, launch: tally.launch, advice },
  };
}

/** All that the page shows of one runtime, as plain data. `kernelsOnly` is for a run whose host we made up. */
export function dataOfRun(diagnostics: Diagnostics, name: string, kernelsOnly = false): RunData {
  const { history } = diagnostics;
  const tallies = longestLaunches(diagnostics);
  const launchesOf = (build: BuildRecord): ExplainedLaunch[] =>
    tallies.flatMap((tally) => (tally.build === build ? tally.launch : []));
  const designs = history.builds.map((build) => ({
    build,
    design: summariseDesign(build.design, build.board, launchesOf(build)),
  }));
  const standIns = [...history.kernels.values()].filter(({ build }) => !build);
  const kernels = [
    ...designs.flatMap(({ build, design }) =>
      design.kernels.map((kernel) => reportKernel(diagnostics, kernel.name, build, design, tallies)),
    ),
    ...standIns.map((tally) => reportKernel(diagnostics, tally.name, undefined, undefined, tallies)),
  ].sort((a, b) => (b.time?.totalNs ?? 0) - (a.time?.totalNs ?? 0));
  const channels = channelSections(tallies.map(({ launch }) => launch));
  const failed = failedBuilds(diagnostics);
  const findings = findingsWithExcerpts(diagnostics);
  const timeUse = kernelsOnly || history.endedCommands === 0 ? undefined : history.timeUse.ns;
  const problems = [...failed.map(({ answer }) => answer), ...errorAnswers(findings)];
  const times = kernels.flatMap(({ time }) => time ?? []);
  return {
    name,
    // The time of a run that stopped before any kernel ended says nothing.
    answers: [...problems, ...(problems.length > 0 && times.length === 0 ? [] : timeAnswers(timeUse, times))],
    figures: kernelsOnly ? [] : figuresOf(diagnostics),
    timeUse,
    notes: historyNotes(diagnostics),
    findings,
    timeline: runTimeline(diagnostics),
    cards: [
      ...failed.flatMap(({ cards }) => cards),
      ...(channels.length > 0 ? [{ anchor: 'channels', title: 'Channels', summary: '', sections: channels }] : []),
      ...kernels.map(({ card }) => card),
      ...designs.map(({ design }, index, { length }) =>
        designCard(design, length > 1 ? ` (program ${index + 1})` : ''),
      ),
    ],
    rooflines: history.builds.flatMap((build) => rooflineOf(build, launchesOf(build))),
  };
}

function withoutRun(name: string, answers: Answer[], cards: CardData[], notes: string[] = []): RunData {
  return {
    name,
    answers,
    cards,
    notes,
    figures: [],
    findings: [],
    timeline: { labels: [], tracks: [] },
    rooflines: [],
  };
}

/** A page for a design that has not run. */
export function dataOfDesign(design: DesignSummary, name: string, notes: string[]): RunData {
  const kernels = design.kernels.map((kernel) => kernelCard(kernel, design, kernel.name, ''));
  return withoutRun(name, [], [designCard(design), ...kernels], notes);
}

/** A page for a kernel file that does not build, fit or run. */
export function dataOfFailure(log: string, text: ProgramText, oversized?: DesignSummary): RunData {
  const cards = failureCards(log, text, oversized);
  return withoutRun(
    text.file,
    [failureAnswer(oversized ? `It does not fit ${oversized.board}` : 'It failed', log, cards)],
    cards,
  );
}
