import { RESOURCE_KEYS } from '../../diagnostics/explain/design.js';
import type { Area } from '../../diagnostics/types.js';
import { maxBy } from '../../support/collections.js';
import { buildRequest, readSource } from '../build.js';
import type { SyntheticRequest } from '../request.js';
import { guessesFor, type Outcome, planSyntheticLaunch } from '../synthetic-launch.js';
import { type Choice, findKnobs, type Knob, MEANS, type Means, macroKnobs } from './knobs.js';
import { type Point, search, simplify } from './search.js';
import { KernelSource } from './source.js';
import {
  choicesAt,
  fullness,
  growth,
  judge,
  requestAt,
  resultOf,
  speedup,
  type Trial,
  type Verdict,
  withGroupsForLanes,
} from './trials.js';

export interface TuneSettings {
  macros: ReadonlyMap<string, string[]>;
  without: readonly Means[];
  /** The largest share of any resource that a variant may take, unless the kernel as written takes more. */
  maxFullness: number;
  /** The search stops at whichever is spent first. Tidying and pricing its result take a few more variants. */
  budget: { variants: number; seconds: number };
  /** Gives undefined for a request that `isWanted` has given up on by the time that its turn comes. */
  run(request: SyntheticRequest, isWanted?: () => boolean): Promise<Outcome | undefined>;
  onProgress(tried: number, speedup: number): void;
}

export interface Step {
  kernel: string | undefined;
  choice: Choice;
  /** With this change and those before it. */
  trial: Trial | undefined;
  /** The result with only this change undone, if that is possible. */
  without: Trial | undefined;
}

export interface Tuning {
  written: Trial;
  best: Trial;
  steps: Step[];
  /** To add to those of the request. */
  buildOptions: string[];
  /** The buffers whose contents were compared. */
  compared: string[];
  verdicts: Verdict[];
  budgetSpent: boolean;
}

/** A variant is not built if scaling the best one so far gives it this many times the room that there is. */
const HOPELESS = 1.3;

class Tuner {
  readonly trials = new Map<string, Trial & { point: Point }>();
  budgetSpent = false;
  private readonly startedMs = performance.now();

  constructor(
    readonly knobs: Knob[],
    private readonly source: KernelSource,
    private readonly request: SyntheticRequest,
    private readonly settings: TuneSettings,
    private readonly written: Trial,
  ) {
    const point = knobs.map(({ initial }) => initial);
    this.trials.set(String(point), { ...written, point });
  }

  private get best(): Trial & { point: Point } {
    return maxBy([...this.trials.values()], ({ cost }) => -cost);
  }

  /** The largest designs take the longest to build, only to be thrown away. */
  private isHopeless(point: Point): boolean {
    const { best, written, knobs, settings } = this;
    const [before, now] = [written, best].map(resultOf);
    if (!before || !now) return false;
    const factor = growth(knobs, best.point, point);
    const scaled = (key: keyof Area): number => before.area[key] + factor * (now.area[key] - before.area[key]);
    return RESOURCE_KEYS.some((key) => scaled(key) > HOPELESS * settings.maxFullness * now.available[key]);
  }

  /** Each point is built once. */
  async try(given: Point[], budgeted: boolean): Promise<(Trial | undefined)[]> {
    const { budget, run, maxFullness, onProgress } = this.settings;
    const points = given.map((point) => withGroupsForLanes(this.knobs, point));
    const fresh = [...new Map(points.flatMap((point) => (point ? [[String(point), point] as const] : [])))].filter(
      ([key, point]) => !this.trials.has(key) && !(budgeted && this.isHopeless(point)),
    );
    const allowed = fresh.slice(0, budgeted ? Math.max(0, budget.variants - this.trials.size) : undefined);
    const hasTime = (): boolean => !budgeted || performance.now() - this.startedMs < 1000 * budget.seconds;
    await Promise.all(
      allowed.map(async ([key, point]) => {
        const request = requestAt(this.knobs, point, this.source, this.request);
        const outcome = await run(request, hasTime);
        if (!outcome) return;
        this.trials.set(key, { ...judge(request, outcome, maxFullness), point });
        onProgress(this.trials.size, speedup(this.written, this.best) ?? 1);
      }),
    );
    this.budgetSpent ||= fresh.some(([key]) => !this.trials.has(key));
    return points.map((point) => this.trials.get(String(point)));
  }

  async costs(points: Point[], budgeted: boolean): Promise<number[]> {
    return (await this.try(points, budgeted)).map((trial) => trial?.cost ?? Infinity);
  }

  /** Makes the changes one after another, and also undoes each alone. */
  async stepsTo(best: Point): Promise<Step[]> {
    const { knobs } = this;
    const changed = [...knobs.keys()]
      .filter((at) => best[at] !== knobs[at].initial)
      .sort((a, b) => MEANS.indexOf(knobs[a].means) - MEANS.indexOf(knobs[b].means));
    const upTo = changed.map((_, step) =>
      knobs.map(({ initial }, at) => (changed.slice(0, step + 1).includes(at) ? best[at] : initial)),
    );
    const undone = changed.map((at) => best.with(at, knobs[at].initial));
    const trials = await this.try([...upTo, ...undone], false);
    return changed.map((at, step) => ({
      kernel: knobs[at].kernel,
      choice: knobs[at].choices[best[at]],
      trial: trials[step],
      without: withGroupsForLanes(knobs, undone[step]) === undone[step] ? trials[changed.length + step] : undefined,
    }));
  }
}

/** Searches for the fastest variant of a kernel file that fits, and gives the same output as the file does. */
export async function tune(given: SyntheticRequest, settings: TuneSettings): Promise<Tuning> {
  const source = new KernelSource(readSource(given), given.file);
  const macros = macroKnobs(source, settings.macros);
  const first = requestAt(
    macros,
    macros.map(() => 0),
    source,
    given,
  );
  const guesses = guessesFor(first);
  const outcome = await settings.run({ ...first, ...guesses, withOutputs: true });
  if (!outcome || 'failure' in outcome) throw new Error(outcome?.failure);
  const { result, outputs = [], lengths } = outcome;
  if (result.misfit)
    throw new Error(`${result.misfit}\nTuning starts from a kernel that fits and runs, whose output it keeps.`);
  if (outputs.length === 0)
    throw new Error(`no kernel of ${given.file} writes a buffer, so there is no output to keep the same`);

  const build = buildRequest(first);
  const found = findKnobs(source, build, planSyntheticLaunch(build, { ...first, ...guesses }).plans, given);
  const knobs = [...macros, ...found.filter(({ means }) => !settings.without.includes(means))];
  const request = { ...given, ...guesses, lengths: new Map([...given.lengths, ...(lengths ?? [])]), expected: outputs };
  const written = judge(first, outcome, Infinity);
  const tuner = new Tuner(
    knobs,
    source,
    request,
    { ...settings, maxFullness: Math.max(settings.maxFullness, fullness(result)) },
    written,
  );

  const fastest = await search(knobs, (points) => tuner.costs(points, true));
  const mended = (point: Point): Point => withGroupsForLanes(knobs, point) ?? point;
  // A group size that SIMD needs cannot be undone.
  const tidyCosts = async (points: Point[]): Promise<number[]> =>
    (await tuner.costs(points, false)).map((cost, at) => (mended(points[at]) === points[at] ? cost : Infinity));
  const point = await simplify(knobs, mended(fastest), tidyCosts);
  const steps = await tuner.stepsTo(point);
  return {
    written,
    best: steps.at(-1)?.trial ?? written,
    steps,
    buildOptions: choicesAt(knobs, point).flatMap(({ buildOptions = [] }) => buildOptions),
    compared: outputs.map(({ name }) => name),
    verdicts: [...tuner.trials.values()].map(({ verdict }) => verdict),
    budgetSpent: tuner.budgetSpent,
  };
}
