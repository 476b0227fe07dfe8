import { LinkError } from '../api/foreign-host.js';
import cl from '../index.js';
import { CLError } from '../runtime/error.js';
import type { Handle } from '../runtime/handles.js';
import { bufferHandlers } from './handlers/buffers.js';
import { commandHandlers } from './handlers/commands.js';
import { pipeHandlers } from './handlers/pipes.js';
import { platformHandlers } from './handlers/platforms.js';
import { programHandlers } from './handlers/programs.js';
import { queryHandlers } from './handlers/queries.js';
import { type Handlers, Wait } from './handlers/types.js';
import type { Host } from './host.js';
import {
  CALL_NAMES,
  CALLS,
  type Call,
  type CallName,
  cParametersOf,
  type RefusedCall,
  refusalOf,
} from './protocol/calls.js';
import type { Request } from './protocol/request.js';
import { ProtocolError } from './protocol/wire.js';

interface Entry {
  name: CallName;
  call: Call | RefusedCall;
  wordCount: number;
}

const ENTRIES: Entry[] = CALL_NAMES.map((name) => ({
  name,
  call: CALLS[name],
  wordCount: cParametersOf(CALLS[name]).flatMap(({ types }) => types).length,
}));

/** Turns requests into API calls, and their results and errors into what the C functions give. */
export class Dispatcher {
  private readonly handlers: Handlers;

  constructor(private readonly host: Host) {
    // Where a call's decoded parameters are the API's own, the API's function serves as it is.
    this.handlers = {
      ...cl,
      ...platformHandlers(host),
      ...queryHandlers(host),
      ...programHandlers(host),
      ...bufferHandlers(host),
      ...pipeHandlers(host),
      ...commandHandlers(host),
    };
  }

  /** Gives the C function's return value, or the wait that leads to it. */
  start(request: Request): number | Wait<number> {
    const entry = ENTRIES[request.kind];
    if (!entry) throw new ProtocolError(`there is no call ${request.kind}`);
    request.open(entry.wordCount);
    const { result } = entry.call;
    const output = result === 'event' || result === 'object' ? request.lastWord() : 0;
    try {
      const outcome = this.handle(entry, request);
      return outcome instanceof Wait ? this.guarded(entry, outcome, output) : this.succeed(entry, outcome, output);
    } catch (error) {
      return this.fail(entry, error, output);
    }
  }

  /** The same wait, which throws nothing. What goes wrong while the board runs ends it, and fails its call. */
  private guarded(entry: Entry, wait: Wait<unknown>, output: number): Wait<number> {
    let failure: unknown;
    const tryToEnd = (): boolean => {
      try {
        return wait.tryToEnd();
      } catch (error) {
        failure = error;
        return true;
      }
    };
    return new Wait(tryToEnd, () => {
      try {
        return failure ? this.fail(entry, failure, output) : this.succeed(entry, wait.finish(), output);
      } catch (error) {
        return this.fail(entry, error, output);
      }
    });
  }

  private handle({ name, call }: Entry, request: Request): unknown {
    if ('feature' in call) throw refusalOf(call);
    const handler = this.handlers[name as keyof Handlers] as (...values: unknown[]) => unknown;
    return handler(...call.parameters.map((parameter) => parameter.decode(request, this.host)));
  }

  private succeed({ call }: Entry, outcome: unknown, output: number): number {
    if (call.result === 'event') this.host.handOver(outcome as Handle, output);
    if (call.result !== 'object') return typeof outcome === 'number' ? outcome : cl.CL_SUCCESS;
    const address = typeof outcome === 'number' ? outcome : this.host.handles.addressOf(outcome as Handle);
    this.host.connection.storeInt(output, cl.CL_SUCCESS);
    return address;
  }

  private fail({ name, call }: Entry, thrown: unknown, output: number): number {
    if (thrown instanceof ProtocolError) throw thrown;
    const error = thrown instanceof CLError ? thrown : this.internalError(name, thrown);
    this.host.noteFailure(name, error);
    if (call.result === 'status' || call.result === 'event') return error.status;
    this.host.connection.storeInt(output, error.status);
    // A link that fails still gives a program, for the sake of its log.
    return error instanceof LinkError ? this.host.handles.addressOf(error.program) : 0;
  }

  /** A fault of fpgacl's own fails one call, and leaves the run's other hosts unharmed. */
  private internalError(name: CallName, thrown: unknown): CLError {
    this.host.warn(`fpgacl: internal error in ${name}: ${thrown instanceof Error ? thrown.stack : thrown}`);
    return new CLError('CL_OUT_OF_RESOURCES', String(thrown));
  }
}
