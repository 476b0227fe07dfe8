import type { KernelDesign } from '../model/design/types.js';
import type { BuildFailure, BuildRecord, CommandRecord, LaunchRecord, QueueRecord } from '../runtime/observer.js';
import type { CommandType } from '../runtime/options.js';
import { rectangleBytes } from '../runtime/rectangle.js';
import { TimeUse } from './time-use.js';

export const DEFAULT_HISTORY = 131_072;
/** A kept launch holds its address samples, so only this many different ones are kept. */
const DETAILED_LAUNCHES = 256;
const KEPT_BUILDS = 64;
const FIELDS = 5;

/** What repeated commands have in common. */
export interface Subject {
  name: string;
  build: BuildRecord | undefined;
  type: CommandType;
  queue: QueueRecord;
  bytes: number;
  outcome: 'complete' | 'failed' | 'unfinished';
  /** A launch that did just what these did. */
  example: CommandRecord | undefined;
}

export interface Stamped<What> {
  what: What;
  queuedNs: number;
  submitNs: number;
  startNs: number;
  endNs: number;
}

/** All launches of one kernel of one build, those past the limit of the history too. */
export interface KernelTally {
  name: string;
  /** Undefined for a stand-in. */
  build: BuildRecord | undefined;
  /** These three are of the launches that completed. */
  launches: number;
  totalNs: number;
  longest: CommandRecord | undefined;
  failures: number;
}

/** Rows of stamps in a typed array, which costs 40 bytes a row and gives the collector nothing to trace. */
class StampTable<What> {
  /** Rows that came after the table was full. */
  dropped = 0;
  private length = 0;
  private numbers = new Float64Array(0);
  private readonly subjects: What[] = [];
  private readonly indices = new Map<unknown, number>();

  constructor(private readonly limit: number) {}

  /** Counts the row as dropped if there is no room for it. */
  admits(): boolean {
    if (this.length < this.limit) return true;
    this.dropped++;
    return false;
  }

  add(key: unknown, describe: () => What, stamps: Omit<Stamped<What>, 'what'>): void {
    let index = this.indices.get(key);
    if (index === undefined) {
      index = this.subjects.push(describe()) - 1;
      this.indices.set(key, index);
    }
    if (this.length * FIELDS === this.numbers.length) {
      const larger = new Float64Array(Math.max(16, this.length * 2) * FIELDS);
      larger.set(this.numbers);
      this.numbers = larger;
    }
    const at = this.length++ * FIELDS;
    this.numbers[at] = index;
    this.numbers[at + 1] = stamps.queuedNs;
    this.numbers[at + 2] = stamps.submitNs;
    this.numbers[at + 3] = stamps.startNs;
    this.numbers[at + 4] = stamps.endNs;
  }

  rows(): Stamped<What>[] {
    return Array.from({ length: this.length }, (_, row) => {
      const [index, queuedNs, submitNs, startNs, endNs] = this.numbers.subarray(row * FIELDS, (row + 1) * FIELDS);
      return { what: this.subjects[index], queuedNs, submitNs, startNs, endNs };
    });
  }
}

function bytesOf({ launch, accesses }: CommandRecord): number {
  return launch || accesses.length === 0 ? 0 : rectangleBytes(accesses[0].rectangle);
}

function subjectOf(command: CommandRecord, outcome: Subject['outcome'], example?: CommandRecord): Subject {
  const { type, queue, launch } = command;
  return { name: launch?.name ?? type, build: launch?.build, type, queue, bytes: bytesOf(command), outcome, example };
}

function emptyTally(name: string, build: BuildRecord | undefined): KernelTally {
  return { name, build, launches: 0, totalNs: 0, longest: undefined, failures: 0 };
}

export interface DeviceStep {
  kind: 'reprogram' | 'upload';
  queue: QueueRecord;
}

/** What the trace and the report show: the first commands and waits of a run, up to a limit. */
export class History {
  endedCommands = 0;
  readonly builds: BuildRecord[] = [];
  readonly buildFailures: BuildFailure[] = [];
  readonly kernels = new Map<KernelDesign | string, KernelTally>();
  readonly timeUse = new TimeUse();
  readonly waits: StampTable<string>;
  readonly preparations: StampTable<DeviceStep>;
  private readonly commands: StampTable<Subject>;
  private readonly pending = new Set<CommandRecord>();
  private readonly examples = new Map<unknown, CommandRecord>();

  constructor(readonly limit: number) {
    this.commands = new StampTable(limit);
    this.waits = new StampTable(limit);
    this.preparations = new StampTable(limit);
  }

  get droppedCommands(): number {
    return this.commands.dropped;
  }

  built(build: BuildRecord): void {
    if (this.builds.length < KEPT_BUILDS && !this.builds.includes(build)) this.builds.push(build);
  }

  failed(failure: BuildFailure): void {
    if (this.buildFailures.length < KEPT_BUILDS) this.buildFailures.push(failure);
  }

  enqueued(command: CommandRecord): void {
    this.timeUse.enqueued(command);
    if (this.commands.dropped === 0 && this.pending.size < this.limit) this.pending.add(command);
  }

  ended(command: CommandRecord): void {
    if (this.pending.size > 0) this.pending.delete(command);
    this.endedCommands++;
    this.timeUse.stopped(command, command.endNs);
    if (command.launch) this.tally(command, command.launch);
    if (!this.commands.admits()) return;
    const { queue, type, launch, status } = command;
    const example = launch && this.exampleOf(command);
    const key =
      example?.queue === queue && status === 0
        ? example
        : `${queue.id} ${type} ${launch?.name ?? bytesOf(command)} ${status} ${example?.id ?? this.numberOf(launch?.build)}`;
    this.commands.add(key, () => subjectOf(command, status < 0 ? 'failed' : 'complete', example), command);
    for (const { kind, startNs, endNs } of command.preparations) {
      const stamps = { queuedNs: startNs, submitNs: startNs, startNs, endNs };
      if (this.preparations.admits()) this.preparations.add(`${queue.id} ${kind}`, () => ({ kind, queue }), stamps);
    }
  }

  waited(call: string, startNs: number, endNs: number): void {
    if (endNs === startNs || !this.waits.admits()) return;
    this.waits.add(call, () => call, { queuedNs: startNs, submitNs: startNs, startNs, endNs });
  }

  /** Commands that have not ended run up to `nowNs`. */
  commandRows(nowNs: number): Stamped<Subject>[] {
    const orNow = (stamp: number): number => (stamp < 0 ? nowNs : stamp);
    const unfinished = [...this.pending].map((command) => ({
      what: subjectOf(command, 'unfinished'),
      queuedNs: command.queuedNs,
      submitNs: orNow(command.submitNs),
      startNs: orNow(command.startNs),
      endNs: Math.max(nowNs, command.startNs),
    }));
    return this.commands.rows().concat(unfinished);
  }

  launchCounts(name: string, build: BuildRecord | undefined): KernelTally & { unfinished: number } {
    const isOwn = (other: Pick<KernelTally, 'name' | 'build'> | undefined): boolean =>
      other?.name === name && other.build === build;
    const unfinished = [...this.pending].filter(({ launch }) => isOwn(launch)).length;
    return { ...([...this.kernels.values()].find(isOwn) ?? emptyTally(name, build)), unfinished };
  }

  /** A kernel's name, with the number of its program if another program has a kernel of that name. */
  kernelLabel(name: string, build: BuildRecord | undefined): string {
    const isShared = this.builds.some(
      (other) => other !== build && other.program.kernels.some((kernel) => kernel.name === name),
    );
    if (!isShared) return name;
    return `${name} (${build ? `program ${this.numberOf(build) || 'not kept'}` : 'stand-in'})`;
  }

  /** From 1, in the order in which they were built. */
  private numberOf(build: BuildRecord | undefined): number {
    return build ? this.builds.indexOf(build) + 1 : 0;
  }

  private exampleOf(command: CommandRecord): CommandRecord | undefined {
    const { demand } = command;
    if (demand && !this.examples.has(demand) && this.examples.size < DETAILED_LAUNCHES) {
      this.examples.set(demand, command);
    }
    return this.examples.get(demand);
  }

  private tally(command: CommandRecord, { name, build, design }: LaunchRecord): void {
    let tally = this.kernels.get(design ?? name);
    if (!tally) {
      tally = emptyTally(name, build);
      this.kernels.set(design ?? name, tally);
    }
    if (command.status < 0) {
      tally.failures++;
      return;
    }
    const durationNs = command.endNs - command.startNs;
    tally.launches++;
    tally.totalNs += durationNs;
    if (!tally.longest || durationNs > tally.longest.endNs - tally.longest.startNs) tally.longest = command;
  }
}
