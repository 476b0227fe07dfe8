import type { KernelDesign } from '../model/design/types.js';
import type { BuildFailure, BuildRecord, CommandRecord, QueueRecord } from '../runtime/observer.js';
import type { CommandType } from '../runtime/options.js';
import { rectangleBytes } from '../runtime/rectangle.js';

export const DEFAULT_HISTORY = 131_072;
/** A kept launch holds its address samples, so only this many different ones are kept. */
const DETAILED_LAUNCHES = 256;
const KEPT_BUILDS = 64;
const FIELDS = 5;

/** What repeated commands have in common. */
export interface Subject {
  name: string;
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
  launches: number;
  totalNs: number;
  longest: CommandRecord;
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
  return { name: launch?.name ?? type, type, queue, bytes: bytesOf(command), outcome, example };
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
    if (this.commands.dropped === 0 && this.pending.size < this.limit) this.pending.add(command);
  }

  ended(command: CommandRecord): void {
    if (this.pending.size > 0) this.pending.delete(command);
    this.endedCommands++;
    if (command.launch && command.status === 0) this.tally(command, command.launch.design ?? command.launch.name);
    if (!this.commands.admits()) return;
    const { queue, type, launch, status } = command;
    const example = launch && this.exampleOf(command);
    const key =
      example?.queue === queue && status === 0
        ? example
        : `${queue.id} ${type} ${launch?.name ?? bytesOf(command)} ${status} ${example?.id}`;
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

  private exampleOf(command: CommandRecord): CommandRecord | undefined {
    const { demand } = command;
    if (demand && !this.examples.has(demand) && this.examples.size < DETAILED_LAUNCHES) {
      this.examples.set(demand, command);
    }
    return this.examples.get(demand);
  }

  private tally(command: CommandRecord, key: KernelDesign | string): void {
    const tally = this.kernels.get(key) ?? { launches: 0, totalNs: 0, longest: command };
    if (tally.launches++ === 0) this.kernels.set(key, tally);
    const durationNs = command.endNs - command.startNs;
    tally.totalNs += durationNs;
    if (durationNs > tally.longest.endNs - tally.longest.startNs) tally.longest = command;
  }
}
