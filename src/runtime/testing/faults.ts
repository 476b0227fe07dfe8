import { CLError } from '../error.js';
import type { CommandRecord } from '../observer.js';
import type { CallFault, CommandFault, Fault } from '../options.js';

/** What the injected faults do to one command. */
export interface Effects {
  readonly failure: CLError | undefined;
  readonly hang: boolean;
  readonly slowdown: number;
  readonly reverseStamps: boolean;
}

export const NO_EFFECTS: Effects = { failure: undefined, hang: false, slowdown: 1, reverseStamps: false };

const INJECTED = 'an injected fault';

class Armed<Kind extends Fault> {
  matches = 0;

  constructor(readonly fault: Kind) {}

  get hasStruck(): boolean {
    return this.matches >= (this.fault.nth ?? 1);
  }

  /** Counts one more match, and says whether the fault strikes it. */
  strikes(): boolean {
    const { nth, times = nth === undefined ? Infinity : 1 } = this.fault;
    const position = ++this.matches - (nth ?? 1);
    return position >= 0 && position < times;
  }
}

export class Faults {
  private onCalls: Armed<CallFault>[] = [];
  private onCommands: Armed<CommandFault>[] = [];
  private readonly all = new Set<Armed<Fault>>();

  get strikeCalls(): boolean {
    return this.onCalls.length > 0;
  }

  /** Gives a function that takes the fault away again. */
  add(fault: Fault): () => void {
    const armed = new Armed({ ...fault });
    this.all.add(armed);
    if ('call' in fault) this.onCalls.push(armed as Armed<CallFault>);
    else this.onCommands.push(armed as Armed<CommandFault>);
    return () => {
      this.onCalls = this.onCalls.filter((other) => other !== armed);
      this.onCommands = this.onCommands.filter((other) => other !== armed);
      if (armed.hasStruck) this.all.delete(armed);
    };
  }

  /** Those that have struck nothing, whether or not they have been taken away. */
  unused(): { fault: Fault; matches: number }[] {
    return [...this.all].filter(({ hasStruck }) => !hasStruck);
  }

  /** Throws if a fault strikes this call. */
  checkCall(call: string, kernel: string | undefined): void {
    const struck = this.onCalls
      .filter(({ fault }) => fault.call === call && (fault.kernel ?? kernel) === kernel)
      .filter((armed) => armed.strikes());
    if (struck.length > 0) throw new CLError(struck[0].fault.error, `${INJECTED} in ${call}`);
  }

  effectsOn({ type, launch }: CommandRecord): Effects {
    let effects = NO_EFFECTS;
    for (const armed of this.onCommands) {
      const { command = type, kernel = launch?.name, fail, hang, slowdown = 1, reverseStamps } = armed.fault;
      if (command !== type || kernel !== launch?.name || !armed.strikes()) continue;
      effects = {
        failure: effects.failure ?? (fail && new CLError(fail, INJECTED)),
        hang: effects.hang || hang === true,
        slowdown: effects.slowdown * slowdown,
        reverseStamps: effects.reverseStamps || reverseStamps === true,
      };
    }
    return effects;
  }
}
